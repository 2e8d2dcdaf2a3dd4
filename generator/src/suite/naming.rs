//! Names a test after what its function does.

use heck::ToSnakeCase;
use sbst::abi::Datum;

use super::expected::{self, sized};
use super::literal;
use crate::execute::{FailureKind, Outcome};
use crate::plan::{Constructor, View};

const MOST_WORDS: usize = 5;

/// `name`, `name_2`, `name_3` and so on.
pub fn numbered(name: &str) -> impl Iterator<Item = String> {
    (1..).map(move |n| if n == 1 { name.to_owned() } else { format!("{name}_{n}") })
}

/// Such as `returns_target`, or `panics`.
pub fn behaviour(view: &View, outcome: &Outcome) -> String {
    match outcome {
        Outcome::Returned(data) => match data.first().and_then(|result| describe(view, result)) {
            Some(words) => format!("returns_{words}"),
            None => "returns".into(),
        },
        Outcome::Failed(failure) => match failure.kind {
            FailureKind::Panic => "panics",
            FailureKind::Hang => "hangs",
            FailureKind::StackOverflow => "overflows_the_stack",
            FailureKind::Exit => "exits",
            FailureKind::Abort => "aborts",
            FailureKind::Crash => "crashes",
            FailureKind::OutOfMemory => "runs_out_of_memory",
        }
        .into(),
    }
}

/// The arguments in a few words, to tell two tests of one behaviour apart.
pub fn circumstances(arguments: &[String]) -> Option<String> {
    let mut text = arguments.join(" ");
    let spoken = [
        ("String::new()", "empty"),
        ("\"\"", "empty"),
        ("[]", " empty"),
        ("String::from", ""),
        ("vec!", ""),
        ("&mut", ""),
    ];
    for (code, words) in spoken {
        text = text.replace(code, words);
    }
    words(&spoken_signs(&text))
}

/// A short number, or the name of a limit.
fn number(spelled: &str) -> Option<String> {
    match spelled.split_once("::") {
        Some((_, limit)) => words(limit),
        None => words(&spoken_signs(&spelled.replace('_', ""))).filter(|_| spelled.len() < 12),
    }
}

fn spoken_signs(text: &str) -> String {
    let mut pieces = text.split('-');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| {
        all + if piece.starts_with(|c: char| c.is_ascii_digit()) { " minus " } else { " " } + piece
    })
}

/// The first few ASCII words of a text, in snake case.
fn words(text: &str) -> Option<String> {
    let snake = text.replace(|c: char| !c.is_ascii_alphanumeric(), " ").to_snake_case();
    let words: Vec<_> =
        snake.split('_').filter(|word| (1..=20).contains(&word.len())).take(MOST_WORDS).collect();
    (!words.is_empty()).then(|| words.join("_"))
}

fn describe(view: &View, datum: &Datum) -> Option<String> {
    match (view, datum, sized(datum)) {
        (View::Pointer(to, _), ..) => describe(to, datum),
        (View::Bool, Datum::Unsigned(n), _) => Some((*n != 0).to_string()),
        (View::Char, Datum::Unsigned(code), _) => words(&literal::character(*code).to_string()),
        (View::Int(ty), Datum::Unsigned(n), _) => number(&literal::integer((*n).into(), *ty)),
        (View::Int(ty), Datum::Signed(n), _) => number(&literal::integer((*n).into(), *ty)),
        (View::Float { single }, Datum::Float(x), _) if x.fract() == 0.0 || !x.is_finite() => {
            number(literal::float(*x, *single).trim_end_matches(".0"))
        }
        (View::Text(_) | View::List(..), _, Some((0, _))) => Some("empty".into()),
        (View::Text(_), _, Some((_, Datum::Text(text)))) => words(text),
        (View::List(..), _, Some((len, _))) => words(&crate::util::counted(len, "item")),
        (View::Enum(_), ..) => {
            let (variant, data) = expected::variant(view, datum)?;
            let inner = variant
                .fields
                .first()
                .zip(data.first())
                .and_then(|((_, view), datum)| describe(view, datum));
            match (&variant.constructor, inner) {
                (Constructor::Prelude(name), Some(inner)) => words(&format!("{name} {inner}")),
                (Constructor::Prelude(name), None) => words(name),
                (Constructor::Variant(_, name), _) => words(name),
                _ => None,
            }
        }
        _ => None,
    }
}
