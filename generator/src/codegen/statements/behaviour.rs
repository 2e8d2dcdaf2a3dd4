//! Says what a call does in each of two versions, for reports.

use sbst::abi::FIRST_CHARACTERS;

use super::arguments::{self, Borrowed, Manner, Written};
use super::{expected, inference, width};
use crate::codegen::literal;
use crate::codegen::names::{Dialect, Names};
use crate::model::{
    Constructor, Failure, FailureKind, Inspector, ListKind, Observed, Outcome, ResultShape, Sides,
    Spelling, Style, Target, TestCase, VariantShape,
};

/// A part of a value: the code that leads to it, such as `.len()`, and what it is.
type Part = (String, String);

/// The lines that make the call, and what comes of it in each version.
pub fn behaviours(target: &Target, cases: &Sides<TestCase>) -> (Vec<String>, Sides<String>) {
    let first_known = |case: &TestCase| match &case.outcome {
        Outcome::Returned(values) => values.iter().position(Observed::is_known),
        Outcome::Failed(_) => None,
    };
    let both_return = cases.baseline.failure().or(cases.current.failure()).is_none();
    let at = first_known(&cases.baseline)
        .or(first_known(&cases.current))
        .filter(|_| both_return)
        .unwrap_or(0);
    let dialect = Dialect::of_reports();
    let names = &mut Names::new(&dialect);
    let manner = Manner {
        borrowed: if at == 0 { Borrowed::Inline } else { Borrowed::ChangedInVariables },
        spelling: Spelling::Terse,
        names_arguments: false,
        asserted: 1u64.unbounded_shl(at as u32) >> 1,
    };
    let input = &cases.current.input;
    let Written { statements, call, lent, .. } = arguments::write(target, input, manner, names);
    let variable = at.checked_sub(1).and_then(|at| lent.get(at)).map(|(name, _)| name.as_str());
    let shapes = target.observed_shapes(input);
    let behaviour = Sides::each(|side| match &cases[side].outcome {
        Outcome::Failed(failure) => of_failure(failure),
        Outcome::Returned(_) if target.is_law => "passes".into(),
        Outcome::Returned(values) => {
            match (values.get(at).and_then(|it| part(shapes[at], it, names)), variable) {
                (None, _) if !both_return => "returns".into(),
                (None, _) if matches!(shapes[at], ResultShape::Enum(_)) => {
                    "a variant that the other version lacks".into()
                }
                (None, _) => "something else, or a panic".into(),
                (Some((path, value)), None) if path.is_empty() => value,
                (Some((path, value)), name) => {
                    format!("{}{path} is {value}", name.unwrap_or("result"))
                }
            }
        }
    });
    let lines = statements
        .into_iter()
        .chain(each_statement(&call))
        .map(|it| inference::without_type_arguments(&it));
    (lines.collect(), behaviour)
}

/// The call of a law is several statements.
fn each_statement(mut code: &str) -> Vec<String> {
    let mut statements = Vec::new();
    while !code.is_empty() {
        let (first, rest) =
            code.split_at(width::top_level(code, ';').map_or(code.len(), |at| at + 1));
        statements.push(first.into());
        code = rest.trim_start();
    }
    statements
}

fn of_failure(Failure { kind, message, .. }: &Failure) -> String {
    match (kind, message) {
        (FailureKind::Panic, None) => "panics".into(),
        (FailureKind::Panic, Some(message)) => format!("panics: {message}"),
        (FailureKind::Law, Some(message)) => {
            format!("fails: {}", message.lines().next().unwrap_or_default())
        }
        (_, Some(message)) => message.trim_start_matches("it ").into(),
        (&kind, None) => <&str>::from(kind).into(),
    }
}

/// The first part of a value that is known.
fn part(shape: &ResultShape, value: &Observed, names: &mut Names) -> Option<Part> {
    if let Some(whole) = expected::comparable(shape, value, names) {
        return Some((String::new(), whole));
    }
    let whole = |text: String| Some((String::new(), text));
    let mut first = |parts: Vec<(String, &ResultShape)>, values: &[Observed]| {
        let mut each = parts.into_iter().zip(values);
        each.find_map(|((step, shape), value)| {
            part(shape, value, names).map(|(path, text)| (step + &path, text))
        })
    };
    match (shape, value) {
        (_, Observed::Unknown) => None,
        (ResultShape::Pointer(to, _), _) => part(to, value, names),
        (
            &ResultShape::Float { single },
            &(Observed::Float(x) | Observed::Approximate { value: x, .. }),
        ) => whole(literal::float(x, single)),
        (ResultShape::Displayed, Observed::Printed(text)) => {
            Some((".to_string()".into(), literal::string(text)))
        }
        (_, Observed::Printed(text)) => whole(text.clone()),
        (_, Observed::Text { len, start: Some(start) }) => {
            // Two versions of a text differ where its known start ends.
            let cut = start.char_indices().nth_back(FIRST_CHARACTERS - 1).map_or(0, |(at, _)| at);
            let before = if cut > 0 { "…" } else { "" };
            whole(format!("{before}{}… ({len} bytes)", literal::string(&start[cut..])))
        }
        (ResultShape::List(item, _), Observed::List { len, items, is_sorted: true }) => {
            let sorted = Observed::List { len: *len, items: items.clone(), is_sorted: false };
            let (path, text) =
                part(&ResultShape::List(item.clone(), ListKind::Vec), &sorted, names)?;
            Some((path, text + " in some order"))
        }
        (ResultShape::List(item, _), Observed::List { len, items, .. }) => {
            let steps = (0..items.len()).map(|at| (format!("[{at}]"), &**item));
            first(steps.collect(), items).or(Some((".len()".into(), len.to_string())))
        }
        (ResultShape::Unordered(shapes), Observed::Unordered { len, entries })
            if !entries.is_empty() =>
        {
            let mut entry = |values: &Vec<Observed>| {
                let each = shapes
                    .iter()
                    .zip(values)
                    .map(|(shape, it)| part(shape, it, names).map_or("_".into(), inline));
                Vec::from_iter(each).join(": ")
            };
            let rest = (*len > entries.len()).then(|| format!("and {} more", len - entries.len()));
            whole(format!(
                "{{{}}}",
                Vec::from_iter(entries.iter().map(&mut entry).chain(rest)).join(", ")
            ))
        }
        (_, Observed::Text { len, .. } | Observed::Unordered { len, .. }) => {
            Some((".len()".into(), len.to_string()))
        }
        (ResultShape::Tuple(fields), _) => {
            first((0..).map(|at| format!(".{at}")).zip(fields).collect(), value.fields())
        }
        (ResultShape::Struct(only), _) => first(
            only.fields.iter().map(|(name, shape)| (format!(".{name}"), shape)).collect(),
            value.fields(),
        ),
        (ResultShape::Sealed(inspectors), _) => first(
            inspectors.iter().map(|(inspector, shape)| (step(inspector), shape)).collect(),
            value.fields(),
        ),
        _ => value.variant(shape).map(|(variant, values)| of_variant(variant, values, names)),
    }
}

fn step(inspector: &Inspector) -> String {
    match inspector {
        Inspector::Getter(name) => format!(".{name}()"),
        Inspector::Items => ".iter()".into(),
        Inspector::SinceEpoch => ".duration_since(UNIX_EPOCH)".into(),
        Inspector::Display | Inspector::Debug | Inspector::State => String::new(),
    }
}

fn inline((path, text): Part) -> String {
    if path.is_empty() { text } else { format!("_{path} is {text}") }
}

fn of_variant(variant: &VariantShape, values: &[Observed], names: &mut Names) -> Part {
    let parts =
        Vec::from_iter(variant.shapes().zip(values).map(|(shape, it)| part(shape, it, names)));
    if let (Constructor::Prelude(name), [Some((path, text))]) = (&variant.constructor, &parts[..])
        && !path.is_empty()
    {
        let unwrapping = if *name == "Err" { ".unwrap_err()" } else { ".unwrap()" };
        return (format!("{unwrapping}{path}"), text.clone());
    }
    let name = expected::constructor(&variant.constructor, names).unwrap_or_default();
    let fields = Vec::from_iter(parts.into_iter().map(|it| it.map_or("_".into(), inline)));
    let text = if variant.style == Style::Unit {
        name
    } else {
        expected::destructured(name, variant, &fields)
    };
    (String::new(), text)
}
