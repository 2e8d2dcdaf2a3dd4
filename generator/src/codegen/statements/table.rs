//! Writes cases that differ only in their values as a table: a closure for what they share, and an
//! assertion on each line. A failure then names its row, as it would not in a loop.

use super::width;
use crate::analysis::{Token, tokens};
use crate::codegen::names::Names;
use crate::model::ItemPath;

const FEWEST_ROWS: usize = 3;
const MOST_COLUMNS: usize = 4;

/// A case as it is written on its own, and as it could be in a table.
pub struct Body {
    pub statements: Vec<String>,
    pub row: Option<Row>,
}

/// A case with one assertion, taken apart.
pub struct Row {
    /// The statements and the checked expression, in the pieces between their values. Each piece
    /// but the last comes with the kind of the value that follows it.
    pub frame: Vec<(String, String)>,
    values: Vec<String>,
    /// The parameter that each value is for, if that is known.
    parameters: Vec<Option<String>>,
    /// The assertion, before and after the checked expression.
    around: [String; 2],
}

impl Row {
    /// `literals` has the values that the `code` is known to have, each with its parameter.
    pub fn new(code: &str, around: [String; 2], literals: &[(String, &str)]) -> Option<Self> {
        let all = tokens(code)?;
        let (mut frame, mut values, mut end, mut at) = (Vec::new(), Vec::new(), 0, 0);
        while at < all.len() {
            let Some((count, kind)) = value_at(&all, at, code) else {
                at += 1;
                continue;
            };
            let extent = all[at].extent.start..all[at + count - 1].extent.end;
            frame.push((code[end..extent.start].to_owned(), kind));
            values.push(code[extent.clone()].to_owned());
            (end, at) = (extent.end, at + count);
        }
        frame.push((code[end..].into(), String::new()));
        let parameter = |value: &String| {
            let mut owners = literals.iter().filter(|(it, _)| {
                value.starts_with(it.as_str()) && !value[it.len()..].starts_with(char::is_numeric)
            });
            let (_, first) = owners.next()?;
            owners.all(|(_, other)| other == first).then(|| (*first).to_owned())
        };
        Some(Self { frame, parameters: values.iter().map(parameter).collect(), values, around })
    }
}

/// How many tokens a value that starts here has, and what another in its place must be.
fn value_at(all: &[Token], at: usize, code: &str) -> Option<(usize, String)> {
    let word = |at: usize| all.get(at).map_or("", |it| &code[it.extent.clone()]);
    let [before, earlier] = [1, 2].map(|back| at.checked_sub(back).map_or("", word));
    // A const argument, the number of a field, a part of a path, a length and a format are fixed.
    let is_in_a_path = before == ":" && earlier == ":";
    if is_in_a_path || before == "<" || (before == "." && earlier != ".") {
        return None;
    }
    if let Some(list) = list_at(all, at, code) {
        return Some(list);
    }
    let is_negative = word(at) == "-" && ["(", "[", ",", "=", ":", "."].contains(&before);
    let count = 1 + usize::from(is_negative);
    let kind = match syn::parse_str(word(at + count - 1)) {
        _ if before == ";" && word(at + 1) == "]" => return None,
        Ok(syn::Lit::Str(text))
            if text.value().starts_with('{') && ["!", "]"].contains(&earlier) =>
        {
            return None;
        }
        Ok(syn::Lit::Str(_)) => "text".into(),
        Ok(syn::Lit::Int(number)) => format!("integer {}", number.suffix()),
        Ok(syn::Lit::Float(number)) => format!("float {}", number.suffix()),
        Ok(syn::Lit::Char(_)) => "character".into(),
        Ok(syn::Lit::Bool(_)) => "flag".into(),
        _ => {
            let is_named = word(at + 1) == ":" && word(at + 2) == ":";
            let is_whole = is_named && [")", ",", "]", "}", ";", "."].contains(&word(at + 4));
            let is_a_limit = ["MAX", "MIN"].contains(&word(at + 3));
            let is_a_variant =
                [at, at + 3].iter().all(|it| word(*it).starts_with(char::is_uppercase))
                    && word(at + 3).contains(char::is_lowercase);
            return match word(at) {
                _ if !is_whole => None,
                integer if is_a_limit && integer.starts_with(['i', 'u']) => {
                    Some((4, "integer ".into()))
                }
                owner => is_a_variant.then(|| (4, owner.into())),
            };
        }
    };
    Some((count, kind))
}

/// A byte string, a vector or a borrowed array that has only literals in it, with any `[..]` after it.
fn list_at(all: &[Token], at: usize, code: &str) -> Option<(usize, String)> {
    let words = Vec::from_iter(all[at..].iter().map(|it| &code[it.extent.clone()]));
    let (start, kind) = match words[..] {
        [bytes, ..] if bytes.starts_with("b\"") => return Some((1, "list".into())),
        ["&", bytes, "[", ".", ".", "]", ..] if bytes.starts_with("b\"") => {
            return Some((6, "list".into()));
        }
        ["&", "[", ..] => (2, "list"),
        ["vec", "!", "[", ..] => (3, "items"),
        _ => return None,
    };
    let is_a_value = |it: &&&str| [",", "-"].contains(it) || syn::parse_str::<syn::Lit>(it).is_ok();
    let end = start + words[start..].iter().take_while(is_a_value).count();
    let whole = if words[end..].starts_with(&["]", "[", ".", ".", "]"]) { 4 } else { 0 };
    (words.get(end) == Some(&"]")).then(|| (end + 1 + whole, kind.into()))
}

/// Some items, with those that have one key together, in the order of the first of each.
pub fn classes<K: PartialEq>(
    items: impl IntoIterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<Vec<usize>> {
    let mut classes = Vec::<(K, Vec<usize>)>::new();
    for (item, key) in items.into_iter().map(|it| (it, key(it))) {
        match classes.iter_mut().find(|(known, _)| *known == key) {
            Some((_, class)) => class.push(item),
            None => classes.push((key, vec![item])),
        }
    }
    classes.into_iter().map(|(_, class)| class).collect()
}

/// The statements of a test of this `function`, in paragraphs.
pub fn laid_out(bodies: &[&Body], function: &str, names: &Names) -> Vec<Vec<String>> {
    let mut paragraphs = Vec::<Vec<String>>::new();
    let is_a_list = |statements: &[String]| statements.iter().all(|it| it.starts_with("assert"));
    let frame = |at: usize| bodies[at].row.as_ref().map(|it| &it.frame).ok_or(at);
    let code: String = bodies.iter().flat_map(|it| &it.statements).map(String::as_str).collect();
    let hides_a_name = code.replace(&format!(".{function}("), "").contains(&format!("{function}("))
        || names.is_taken(function)
        || ItemPath::identifier(function) != function;
    let closure = if hides_a_name { "result_of" } else { function };
    for class in classes(0..bodies.len(), frame) {
        let rows = Vec::from_iter(class.iter().filter_map(|&at| bodies[at].row.as_ref()));
        let plain = Vec::from_iter(class.iter().map(|&at| bodies[at].statements.clone()));
        let table = table(&rows, closure);
        let gaps = plain.iter().filter(|it| !is_a_list(it)).count();
        let is_shorter =
            |it: &Vec<String>| width::lines(it) + 1 < width::lines(&plain.concat()) + gaps;
        for statements in table.filter(is_shorter).map_or(plain.clone(), |it| vec![it]) {
            match paragraphs.last_mut() {
                Some(last) if is_a_list(last) && is_a_list(&statements) => last.extend(statements),
                _ => paragraphs.push(statements),
            }
        }
    }
    paragraphs
}

fn table(rows: &[&Row], closure: &str) -> Option<Vec<String>> {
    let first = rows.first().filter(|_| rows.len() >= FEWEST_ROWS)?;
    let differs = |at: &usize| rows.iter().any(|row| row.values[*at] != first.values[*at]);
    let columns = Vec::from_iter((0..first.values.len()).filter(differs));
    (1..=MOST_COLUMNS).contains(&columns.len()).then_some(())?;
    let words = first
        .frame
        .iter()
        .flat_map(|(it, _)| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let mut taken = Vec::from_iter(words.chain([closure]).map(String::from));
    let (mut code, mut parameters) = (String::new(), Vec::new());
    for (at, (piece, kind)) in first.frame.iter().enumerate() {
        code += piece;
        if !columns.contains(&at) {
            code += first.values.get(at).map_or("", String::as_str);
            continue;
        }
        let name =
            column_name(rows.iter().find_map(|row| row.parameters[at].as_deref()), kind, &taken)?;
        // The type of a method's receiver has to be known at once.
        let is_a_receiver =
            first.frame[at + 1].0.starts_with('.') && !first.frame[at + 1].0.starts_with("..");
        parameters.push(match kind.trim_start_matches("integer ").trim_start_matches("float ") {
            _ if !is_a_receiver => name.clone(),
            "text" => format!("{name}: &str"),
            "list" | "items" => return None,
            "character" => format!("{name}: char"),
            ty => format!("{name}: {ty}"),
        });
        code += &name;
        taken.push(name);
    }
    let body = if width::top_level(&code, ';').is_some() { format!("{{ {code} }}") } else { code };
    let assertions = rows.iter().map(|Row { values, around: [before, after], .. }| {
        let arguments = Vec::from_iter(columns.iter().map(|at| values[*at].as_str()));
        format!("{before}{closure}({}){after}", arguments.join(", "))
    });
    Some(
        [format!("let {closure} = |{}| {body};", parameters.join(", "))]
            .into_iter()
            .chain(assertions)
            .collect(),
    )
}

fn column_name(parameter: Option<&str>, kind: &str, taken: &[String]) -> Option<String> {
    let noun = match kind.split(' ').next() {
        Some("integer" | "float") => "number".into(),
        _ => heck::ToSnakeCase::to_snake_case(kind),
    };
    let is_plain = |it: &&str| {
        it.starts_with(char::is_lowercase)
            && it.chars().all(|it| it.is_alphanumeric() || it == '_')
            && !["self", "items"].contains(it)
    };
    let base = parameter.filter(is_plain).map_or(noun.clone(), String::from);
    let names = [base.clone(), noun, format!("other_{base}"), format!("third_{base}")];
    names.into_iter().find(|it| !taken.contains(it) && ItemPath::identifier(it) == *it)
}

#[test]
fn only_the_values_that_differ_are_columns() {
    let row = |code: &str, expected: &str| {
        let around = ["assert_eq!(".into(), format!(", {expected});")];
        Row::new(code, around, &[("-3".into(), "low")]).unwrap()
    };
    let rows = [
        row(r#"let x = [0; 4]; "a".parse::<T>().f(-3, 7, Zone::Home).0"#, "1"),
        row(r#"let x = [0; 4]; "b".parse::<T>().f(5, 7, Zone::Far).0"#, "2"),
        row(r#"let x = [0; 4]; "c".parse::<T>().f(i8::MAX, 7, Zone::Far).0"#, "3"),
    ];
    assert!(rows.iter().all(|it| it.frame == rows[0].frame));
    assert_eq!(
        table(&rows.each_ref(), "f_of").unwrap()[..2],
        [
            "let f_of = |text: &str, low, zone| { let x = [0; 4]; text.parse::<T>().f(low, 7, zone).0 };",
            r#"assert_eq!(f_of("a", -3, Zone::Home), 1);"#
        ]
    );
    let format = |spec| row(&format!("format!({spec:?}, x)"), "1").frame;
    assert_ne!(format("{:#}"), format("{:>12}"));
}
