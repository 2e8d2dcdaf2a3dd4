//! Makes an assertion that fails expect what the code does now.

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, Stmt, UnOp};

use super::edit;
use super::generated::{Contents, Fingerprint};
use crate::analysis::{TestItem, Token, extent, tokens};
use crate::codegen::naming::words;
use crate::util::{self, Edit};

/// A check that ends so has no opposite that is worth asserting.
const VAGUE: [&str; 7] =
    ["is_some()", "is_none()", "is_ok()", "is_err()", "is_nan()", "is_finite()", "is_empty()"];

/// The old and the new value of a failed assertion, and how to update it.
#[derive(Default)]
pub struct Difference {
    pub expression: String,
    pub old: String,
    pub new: String,
    /// The edits that update the assertion. There are none if the test has to be made anew.
    pub edits: Vec<Edit>,
    /// The test's new name, if its name said the old value.
    pub name: Option<String>,
    /// The fingerprints of the updated assertion and the new name.
    pub fingerprints: Vec<Fingerprint>,
}

/// The difference that the assertion on this line of a test shows, given that it failed with
/// `message`.
pub fn difference(
    contents: &Contents,
    test: &TestItem,
    is_taken: impl Fn(&str) -> bool,
    line: usize,
    message: &str,
) -> Option<Difference> {
    let text = &contents.text;
    let (statement, assertion) =
        test.function.block.stmts.iter().find_map(|statement| match statement {
            Stmt::Macro(call) if call.span().start().line == line => {
                Some((extent(statement), &call.mac))
            }
            _ => None,
        })?;
    let arguments = arguments_of(assertion)?;
    let source = |expr: &Expr| text[extent(expr)].to_owned();
    let first = arguments.first()?;
    let sides =
        message.split_once("\n  left: ").and_then(|(_, sides)| sides.split_once("\n right: "));
    let mut difference = match sides.filter(|_| message.contains("left == right")) {
        Some((left, right)) => {
            let mut actual = (first, left);
            let mut expected = (arguments.get(1)?, right.lines().next()?);
            if is_literal(actual.0) && !is_literal(expected.0) {
                std::mem::swap(&mut actual, &mut expected);
            }
            let old = expected.1;
            let new = actual.1;
            let spelled = respelled(&source(expected.0), old, new).unwrap_or_else(|| new.into());
            let edits =
                Vec::from_iter(is_literal(expected.0).then(|| (extent(expected.0), spelled)));
            Difference {
                expression: source(actual.0),
                old: old.into(),
                new: new.into(),
                edits,
                ..Difference::default()
            }
        }
        None if message.starts_with("assertion failed") => {
            let (checked, was) = match first {
                Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => (&*not.expr, false),
                plain => (plain, true),
            };
            let expression = source(checked);
            let is_plain = !matches!(checked, Expr::Macro(_) | Expr::Binary(_))
                && !VAGUE.iter().any(|end| expression.ends_with(end));
            let edits =
                Vec::from_iter(is_plain.then(|| {
                    (extent(first), format!("{}{expression}", if was { "!" } else { "" }))
                }));
            Difference {
                expression,
                old: was.to_string(),
                new: (!was).to_string(),
                edits,
                ..Difference::default()
            }
        }
        None => return None,
    };
    if difference.edits.is_empty() {
        return Some(difference);
    }
    let is_own_value = contents.wrote_statement(test, &statement);
    let is_own_name = contents.wrote_name(test);
    let names = renamed(&test.name, &difference.old, &difference.new);
    let mut names = names.filter(|_| is_own_name || !is_own_value).into_iter().flatten();
    difference.name = names.find(|name| !is_taken(name));
    let updated = edit::apply_within(text, &statement, &difference.edits);
    if !is_own_value {
        let is_name_lost = difference.name.is_some() && !is_own_name;
        let comment = as_it_was(text, &statement, is_name_lost.then_some(&test.name));
        difference.edits = vec![(statement, comment + &updated)];
    }
    difference.fingerprints.push(Fingerprint::of(&updated));
    difference.fingerprints.extend(difference.name.as_deref().map(Fingerprint::of_name));
    let name = difference.name.clone();
    difference.edits.extend(name.map(|name| (extent(&test.function.sig.ident), name)));
    Some(difference)
}

/// A comment that keeps an assertion which may be the user's, to go before the updated one.
fn as_it_was(text: &str, statement: &std::ops::Range<usize>, name: Option<&str>) -> String {
    let line = text[..statement.start].rsplit('\n').next().unwrap_or_default();
    let indent = &line[..line.len() - line.trim_start().len()];
    let place = name.map(|name| format!(", in {name}")).unwrap_or_default();
    let code = format!("Before --accept{place}: {}", &text[statement.clone()]);
    let lines = code.lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
    lines.map(|line| format!("// {line}{}{indent}", util::line_ending(text))).collect()
}

fn arguments_of(call: &syn::Macro) -> Option<Punctuated<Expr, syn::Token![,]>> {
    call.parse_body_with(Punctuated::parse_terminated).ok()
}

/// Whether an expression is a value that is written out, and no calculation or constant of the
/// user's.
fn is_literal(expr: &Expr) -> bool {
    let all = |parts: &Punctuated<Expr, syn::Token![,]>| parts.iter().all(is_literal);
    let last = |path: &syn::Path| {
        path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
    };
    match expr {
        Expr::Lit(_) => true,
        Expr::Path(name) => {
            let word = last(&name.path);
            word.starts_with(char::is_uppercase)
                && (name.path.segments.len() > 1 || word.contains(char::is_lowercase))
        }
        Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. }) => is_literal(expr),
        Expr::Index(whole) => is_literal(&whole.expr),
        Expr::MethodCall(call) => call.method == "into" && is_literal(&call.receiver),
        Expr::Array(list) => all(&list.elems),
        Expr::Repeat(list) => is_literal(&list.expr),
        Expr::Tuple(fields) => all(&fields.elems),
        Expr::Struct(value) => value.fields.iter().all(|field| is_literal(&field.expr)),
        Expr::Macro(call) => last(&call.mac.path) == "vec",
        Expr::Call(call) => {
            let Expr::Path(name) = &*call.func else { return false };
            let is_standard =
                ["String", "Box", "f32", "f64"].iter().any(|ty| name.path.segments[0].ident == ty);
            (is_standard || last(&name.path).starts_with(char::is_uppercase)) && all(&call.args)
        }
        _ => false,
    }
}

/// A test's new name and a second choice, if its name says the old value.
fn renamed(name: &str, old: &str, new: &str) -> Option<[String; 2]> {
    // The function's own name may have such a word too.
    let verbs = ["_returns_", "_rejects_", "_reports_"].map(|verb| name.rsplit_once(verb));
    let (head, rest) = verbs.into_iter().flatten().max_by_key(|(head, _)| head.len())?;
    let (said, tail) = rest.split_at(rest.find("_when_").unwrap_or(rest.len()));
    let words = |value: &str| {
        let inside = ["Ok(", "Some(", "Err("]
            .iter()
            .fold(value, |value, wrapper| value.trim_start_matches(wrapper));
        match inside.starts_with('[') && !inside.starts_with("[]") {
            true => Some("the_items".into()),
            false => words::of_value(inside),
        }
    };
    let says = |value: &str| match said {
        "some" => value.starts_with("Some("),
        _ if said.ends_with("item") || said.ends_with("items") => value == old,
        _ => words(value).is_some_and(|words| {
            said.split('_').all(|word| words.split('_').any(|one| one == word))
        }),
    };
    let is_error = new.starts_with("Err(")
        || (!name[head.len()..].starts_with("_returns_") && !old.starts_with("Err("));
    let verb = if is_error { "rejects" } else { "returns" };
    let value = words(new).unwrap_or("the_value".into());
    (says(old) && !says(new))
        .then(|| ["", "_also"].map(|also| format!("{head}{also}_{verb}_{value}{tail}")))
}

/// The source of the old value, with just the part changed in which the two `Debug` texts differ.
/// So it keeps its paths, and its `vec!` and `String::from`.
fn respelled(source: &str, old: &str, new: &str) -> Option<String> {
    let spelled = tokens(source)?;
    let before = tokens(old)?;
    let after = tokens(new)?;
    let same = |(a, b): &(&Token, &Token)| a.meaning == b.meaning;
    let shortest = before.len().min(after.len());
    let start = before.iter().zip(&after).take_while(same).count().min(shortest.checked_sub(1)?);
    let end = before
        .iter()
        .rev()
        .zip(after.iter().rev())
        .take_while(same)
        .count()
        .min(shortest - start - 1);
    let gone = &before[start..before.len() - end];
    let come = &after[start..after.len() - end];
    let is_gone = |window: &&[Token]| window.iter().zip(gone).all(|pair| same(&pair));
    let earlier = before[..start + gone.len() - 1].windows(gone.len()).filter(is_gone).count();
    let place = spelled.windows(gone.len()).filter(is_gone).nth(earlier)?;
    let span = |tokens: &[Token]| tokens[0].extent.start..tokens[tokens.len() - 1].extent.end;
    Some(format!(
        "{}{}{}",
        &source[..span(place).start],
        &new[span(come)],
        &source[span(place).end..]
    ))
}

#[test]
fn only_what_differs_is_respelled() {
    for (source, old, new, wanted) in [
        ("Err(Fault::Low)", "Err(Low)", "Err(High)", "Err(Fault::High)"),
        (
            "Some(vec![1_000, 7, 7])",
            "Some([1000, 7, 7])",
            "Some([1000, 7, 8])",
            "Some(vec![1_000, 7, 8])",
        ),
        ("Ok(vec![1])", "Ok([1])", "Ok([1, 2])", "Ok(vec![1, 2])"),
        (
            "Some(String::from(r\"\\\"))",
            "Some(\"\\\\\")",
            "Some(\"b\")",
            "Some(String::from(\"b\"))",
        ),
        ("Some(3)", "Some(3)", "None", "None"),
    ] {
        assert_eq!(respelled(source, old, new).as_deref(), Some(wanted));
    }
    assert_eq!(
        renamed("is_ready_reports_returns_30", "Some(30)", "None").unwrap(),
        ["is_ready_reports_returns_none", "is_ready_reports_also_returns_none"]
    );
    assert_eq!(renamed("my_own_name", "30", "31"), None);
    assert_eq!(renamed("f_returns_some", "Some(1)", "Some(2)"), None);
    assert_eq!(renamed("f_returns_2_items", "[1, 2]", "[]").unwrap()[0], "f_returns_empty");
    assert_eq!(
        renamed("f_rejects_bad_token_when_x", "\"bad token\"", "\"no token\"").unwrap()[0],
        "f_rejects_no_token_when_x"
    );
}
