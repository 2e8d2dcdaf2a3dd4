//! The parts of a test's name: the function, what comes of the call, and what decided that.

mod audience;
mod conditions;
pub mod documented;
mod phrase;
pub mod words;

use heck::ToSnakeCase;

pub use conditions::{Condition, conditions};

use super::literal;
use crate::model::{
    Basis, Constructor, FailureKind, Function, Observed, Outcome, Pointer, ResultShape, Target,
    TestCase, Type,
};
use crate::plan::words;
use crate::util;

/// The words for what a call does, such as returning `None` or panicking.
#[derive(Clone, Default, PartialEq)]
pub struct Effect {
    /// The words that the call shares with like cases, such as `returns_none` or
    /// `rejects_leading_zero`.
    pub kind: String,
    /// The words with the exact value, such as `returns_29`.
    pub exactly: String,
    /// Whether the kind alone says which behaviour this is.
    pub is_telling: bool,
}

impl Effect {
    fn of_kind(kind: impl Into<String>, is_telling: bool) -> Self {
        let kind = kind.into();
        Self { exactly: kind.clone(), kind, is_telling }
    }
}

pub fn function(target: &Target) -> String {
    let name = match (target.function.name.as_str(), &target.entry.of_trait) {
        ("fmt", Some(of)) => of.rsplit("::").next().unwrap_or(of),
        (name, _) => name,
    };
    Some(name.to_snake_case())
        .filter(|name| name.starts_with(char::is_alphabetic))
        .unwrap_or_else(|| "it".into())
}

/// The type that the function is a member of.
pub fn owner(target: &Target) -> Option<String> {
    let ty = target.function.self_type()?;
    match ty {
        Type::Parameter(_) => return None,
        Type::Array(..) | Type::GenericArray(..) => return Some("array".into()),
        Type::Slice(_) => return Some("slice".into()),
        _ => {}
    }
    Some(if let Type::Named { name, .. } = ty {
        name.rsplit("::").next()?.to_snake_case()
    } else {
        noun(ty)
    })
}

/// What the methods of the standard traits do.
const MEANINGS: [(&str, &str); 17] = [
    ("add", "returns_the_sum"),
    ("sub", "returns_the_difference"),
    ("mul", "returns_the_product"),
    ("div", "returns_the_quotient"),
    ("rem", "returns_the_remainder"),
    ("neg", "flips_the_sign"),
    ("sum", "adds_the_items"),
    ("clone", "keeps_the_contents"),
    ("from_iter", "collects_the_items"),
    ("extend", "adds_the_items"),
    ("into_iter", "yields_the_items"),
    ("size_hint", "bounds_the_remaining_items"),
    ("len", "counts_the_items"),
    ("index", "returns_the_item"),
    ("default", "has_the_initial_values"),
    ("deref", "exposes_the_contents"),
    ("as_ref", "exposes_the_contents"),
];

/// What the usual methods of a collection do, by the kind of their outcome.
const CONVENTIONS: [(&str, &str, &str); 14] = [
    ("clear", "", "removes_every_item"),
    ("first", "returns_some", "returns_the_first_item"),
    ("get", "returns_none", "returns_none_for_a_missing_item"),
    ("get", "returns_some", "finds_the_item"),
    ("get_mut", "returns_none", "returns_none_for_a_missing_item"),
    ("get_mut", "returns_some", "finds_the_item"),
    ("last", "returns_some", "returns_the_last_item"),
    ("len", "", "counts_the_items"),
    ("pop", "returns_some", "returns_the_removed_item"),
    ("remove", "returns_none", "returns_none_for_a_missing_item"),
    ("remove", "returns_some", "returns_the_removed_item"),
    ("reserve", "", "keeps_the_contents"),
    ("reserve_exact", "", "keeps_the_contents"),
    ("shrink_to_fit", "", "keeps_the_contents"),
];

pub fn convention(function: &Function, kind: &str) -> Option<&'static str> {
    let is_a_method = function.parameter_names().any(|it| it == "self");
    let found = CONVENTIONS.iter().find(|it| (it.0, it.1) == (&function.name, kind));
    found.filter(|_| is_a_method).map(|it| it.2)
}

/// The purposes that could be any function's.
pub const VAGUE: [&str; 4] =
    ["returns_the_number", "returns_the_value", "returns_the_flag", "returns_the_string"];

/// What a function is for, as far as its signature tells, for a name that has nothing better to say.
pub fn purpose(function: &Function, is_an_iterator: bool) -> String {
    let meaning = MEANINGS.iter().find(|(name, _)| *name == function.name);
    match (&function.parameters[..], meaning) {
        (_, Some((_, meaning))) if function.of_trait().is_some() => (*meaning).into(),
        ([source], _) if function.implements("From", "from") => {
            format!("{}_converts_to_{}", in_detail(&source.ty), noun(&function.output))
        }
        (parameters, _)
            if function.self_type() == Some(&function.output)
                && parameters.first().is_none_or(|it| it.name != "self") =>
        {
            let noun = noun(&function.output);
            format!(
                "creates_{}_{noun}",
                if noun.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" }
            )
        }
        _ if function.output == Type::UNIT => "runs".into(),
        _ if is_an_iterator => "yields_the_items".into(),
        _ if matches!(function.output.peeled(), Type::Int(_) | Type::Float { .. }) => {
            "returns_the_number".into()
        }
        _ => format!("returns_the_{}", noun(&function.output)),
    }
}

pub const BOTH_ANSWERS: &str = "returns_true_and_false";

/// The effect of cases that return different variants.
pub fn each_variant(target: &Target) -> Effect {
    match target.function.output {
        Type::Bool => Effect::of_kind(BOTH_ANSWERS, true),
        _ => Effect::of_kind(format!("returns_each_{}", noun(&target.function.output)), true),
    }
}

/// A noun that tells arrays and tuples apart, as a type may be made from several.
fn in_detail(ty: &Type) -> String {
    match ty.peeled() {
        Type::Array(item, len) => format!("array_of_{len}_{}", noun(item)),
        Type::Tuple(fields) if fields.len() > 1 && fields.iter().all(|it| *it == fields[0]) => {
            format!("tuple_of_{}_{}", fields.len(), noun(&fields[0]))
        }
        _ => noun(ty),
    }
}

pub fn noun(ty: &Type) -> String {
    match (ty.peeled(), ty.standard()) {
        (_, Some(("Option" | "Result", [inner, ..]))) => noun(inner),
        (number @ (Type::Int(_) | Type::Float { .. }), _) => number.to_string(),
        (Type::Bool, _) => "flag".into(),
        (Type::Char, _) => "character".into(),
        (Type::Str, _) => "string".into(),
        (Type::Slice(_) | Type::Array(..) | Type::GenericArray(..), _) | (_, Some(("Vec", _))) => {
            "items".into()
        }
        (Type::Tuple(fields), _) if fields.len() > 1 => "parts".into(),
        (Type::Named { name, .. }, _) => name
            .rsplit("::")
            .next()
            .and_then(words::of_text)
            .map_or("value".into(), |it| it.replace("b_tree", "btree")),
        _ => "value".into(),
    }
}

pub fn effect(target: &Target, case: &TestCase) -> Effect {
    if let Some(law) = target
        .variation(&case.input)
        .0
        .law
        .as_ref()
        .filter(|it| it.basis != Basis::Property || case.failure().is_none())
    {
        return Effect::of_kind(&law.name, true);
    }
    let failure = match &case.outcome {
        Outcome::Returned(values) => {
            let (variation, _) = target.variation(&case.input);
            let shape = &variation.result;
            let is_cramped = target.function.name == "fmt" && matches!(shape, ResultShape::Bool);
            return match values.first() {
                Some(Observed::Bool(true)) if is_cramped => {
                    Effect::of_kind("fails_on_a_full_writer", true)
                }
                Some(Observed::Bool(is_same)) if target.function.implements("Hash", "hash") => {
                    Effect::of_kind(if *is_same { "is_the_same" } else { "differs" }, true)
                }
                Some(observed) => {
                    let is_fixed =
                        |ty: &Type| matches!(ty, Type::Reference { is_static: true, .. });
                    returned(shape, observed, variation.output.any(is_fixed)).unwrap_or_default()
                }
                None => Effect::default(),
            };
        }
        Outcome::Failed(failure) => failure,
    };
    let verb = match failure.kind {
        FailureKind::Panic => "panics",
        FailureKind::Hang => "hangs",
        FailureKind::StackOverflow => "overflows_the_stack",
        FailureKind::Exit => "exits",
        FailureKind::Abort => "aborts",
        FailureKind::Crash => "crashes",
        FailureKind::OutOfMemory => "runs_out_of_memory",
        FailureKind::Law => "holds_for_a_counterexample",
        FailureKind::DeadEnd => "leads_to_a_dead_end",
        FailureKind::Invariant => {
            let said = failure.message.as_deref().unwrap_or_default().trim_start_matches("it ");
            return Effect::of_kind(said.to_snake_case(), true);
        }
    };
    let message = failure
        .message
        .as_deref()
        .filter(|_| failure.kind == FailureKind::Panic)
        .unwrap_or_default();
    let said = match message {
        _ if message.ends_with("with overflow") => Some("overflow".into()),
        _ if message.starts_with("assertion") || message.starts_with("called `") => None,
        _ => words::of_message(
            message.trim_start_matches("attempt to ").split(": ").next().unwrap_or_default(),
        ),
    };
    Effect::of_kind(
        said.as_ref().map_or(verb.into(), |said| format!("{verb}_on_{said}")),
        said.is_some() || failure.kind != FailureKind::Panic,
    )
}

/// With `has_labels`, a text in the result is one of a few that the source has, and no part of the input.
fn returned(shape: &ResultShape, observed: &Observed, has_labels: bool) -> Option<Effect> {
    // An iterator of results mostly ends at its first error.
    if let (ResultShape::List(item, _), Observed::List { items, .. }) = (shape, observed)
        && let Some(last) = items.last().and_then(|last| returned(item, last, has_labels))
        && ["rejects_", "fails_"].iter().any(|start| last.kind.starts_with(start))
    {
        return Some(last);
    }
    if let Some(label) =
        label(shape, observed).filter(|_| has_labels || observed.length().is_none())
    {
        return Some(Effect::of_kind(
            format!("returns_{label}"),
            !matches!(shape, ResultShape::Bool),
        ));
    }
    let Some((variant, values)) = observed.variant(shape) else {
        return Some(Effect {
            exactly: format!("returns_{}", value(shape, observed)?),
            ..Effect::default()
        });
    };
    let inner = variant.fields.first().map(|(_, shape)| shape).zip(values.first());
    Some(match (&variant.constructor, inner) {
        (Constructor::Prelude("Err"), Some((shape, observed))) => {
            match complaint(shape, observed) {
                // An error that comes from the receiver's state does not reject the input.
                Some(said)
                    if ["full", "empty", "closed", "busy", "locked"].contains(&said.as_str()) =>
                {
                    Effect::of_kind(format!("returns_{said}"), false)
                }
                // Nor is an error that is only passed on, such as a writer's.
                Some(said) if matches!(shape, ResultShape::Displayed) => {
                    Effect::of_kind(format!("reports_{said}"), true)
                }
                Some(said) if words::is_a_thing(&said) => {
                    Effect::of_kind(format!("rejects_{said}"), true)
                }
                Some(said) if words::is_an_action(&said) => {
                    Effect::of_kind(format!("fails_{said}"), true)
                }
                Some(said) => Effect::of_kind(format!("fails_with_{said}"), true),
                None => Effect::of_kind("fails", false),
            }
        }
        (Constructor::Prelude("None"), _) => Effect::of_kind("returns_none", false),
        (Constructor::Prelude(name), Some((shape, observed))) => {
            let plain = if *name == "Ok" { "succeeds" } else { "returns_some" };
            match returned(shape, observed, has_labels) {
                Some(effect) if !effect.kind.is_empty() && effect.kind != "returns_none" => effect,
                Some(effect) if effect.kind.is_empty() => Effect { kind: plain.into(), ..effect },
                _ => Effect::of_kind(plain, false),
            }
        }
        _ => return None,
    })
}

/// The word for a value that has a name, such as a `bool` or a variant.
fn label(shape: &ResultShape, observed: &Observed) -> Option<String> {
    match (shape, observed, observed.variant(shape)) {
        (ResultShape::Bool, Observed::Bool(truth), _) => Some(truth.to_string()),
        (ResultShape::Pointer(to, Pointer::Shared), ..) => match observed {
            Observed::Text { len: 3.., start: Some(text) }
                if text.chars().all(|c| c.is_ascii_alphabetic() || " -_".contains(c)) =>
            {
                words::of_text(text)
            }
            _ => label(to, observed),
        },
        (_, _, Some((variant, _))) => match &variant.constructor {
            Constructor::Variant(_, name) => words::of_text(name),
            Constructor::Ordering(name) => words::of_text(name),
            _ => None,
        },
        _ => None,
    }
}

/// The words for what an error says is wrong.
fn complaint(shape: &ResultShape, observed: &Observed) -> Option<String> {
    match (shape, observed, observed.variant(shape)) {
        (ResultShape::Pointer(to, _), ..) => complaint(to, observed),
        (ResultShape::Sealed(inspectors), ..) => inspectors
            .iter()
            .zip(observed.fields())
            .find_map(|((_, shape), observed)| complaint(shape, observed)),
        (ResultShape::Opaque, Observed::Printed(text), _) => words::of_message(
            text.rsplit(": ")
                .next()
                .filter(|last| last.starts_with(char::is_uppercase))
                .unwrap_or(text),
        ),
        (_, Observed::Printed(text) | Observed::Text { start: Some(text), .. }, _) => {
            words::of_message(text)
        }
        (.., Some((variant, _))) => match &variant.constructor {
            Constructor::Variant(_, name) => words::of_message(name),
            _ => None,
        },
        _ => None,
    }
}

/// The words for a value, if it is short enough to go in a name.
fn value(shape: &ResultShape, observed: &Observed) -> Option<String> {
    let number = |spelled: String| match spelled.split_once("::") {
        Some((_, limit)) => words::of_text(limit),
        None => words::of_value(&spelled).filter(|_| spelled.len() < 6),
    };
    match (shape, observed) {
        (ResultShape::Pointer(to, _), _) => value(to, observed),
        (_, Observed::Char(character)) => Some(words::of_character(*character)),
        (ResultShape::Int(ty), Observed::Int(n)) => number(literal::integer(*n, *ty)),
        (ResultShape::Float { single }, Observed::Float(x))
            if x.fract() == 0.0 || !x.is_finite() =>
        {
            number(literal::float(*x, *single))
        }
        (_, Observed::Text { len: 0, .. } | Observed::List { len: 0, .. }) => Some("empty".into()),
        (_, Observed::Text { len: 3..=20, start: Some(text) })
            if text.chars().all(|c| c.is_ascii_alphabetic() || c == ' ') =>
        {
            words::of_text(text)
        }
        (_, Observed::List { len, .. }) => words::of_text(&util::counted(*len, "item")),
        _ => None,
    }
}
