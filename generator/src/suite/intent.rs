//! Tells a panic that the author meant from a likely bug, which must never be recorded as the
//! expected behaviour.

use crate::instrument::ProbedCrate;
use crate::model::{Basis, Failure, FailureKind, Function, Intent, Law, Place};

/// What the compiler's and the standard library's checks say of an item that is not there.
const MISSING_ITEMS: [&str; 3] = ["index out of bounds", "range ", "called `Option::unwrap()`"];
/// What their other checks say.
const OTHER_ACCIDENTS: [&str; 6] = [
    "attempt to ",
    "called `Result::unwrap()`",
    "internal error: entered unreachable code",
    "not yet implemented",
    "not implemented",
    "capacity overflow",
];

pub fn of(
    failure: &Failure,
    law: Option<&Law>,
    function: &Function,
    probed: &ProbedCrate,
) -> Intent {
    if law.is_some_and(|law| law.basis == Basis::Property) {
        return Intent::Accident;
    }
    let (build, invocation) = (&probed.build, &probed.unit.invocation);
    let code = failure.place.as_ref().and_then(|place| {
        build.code_at(
            &Place { file: invocation.resolve(&place.file), line: place.line },
            place.column,
        )
    });
    let message = failure.message.as_deref().unwrap_or_default();
    // A section about an empty slice must not excuse an overflow elsewhere in the function.
    let is_documented =
        |section: &String| !message.ends_with("with overflow") || speaks_of_overflow(section);
    // The traits document a panic for an index that is out of bounds.
    let is_indexing =
        function.implements("Index", "index") || function.implements("IndexMut", "index_mut");
    let is_meant = function.documented_panics.as_ref().is_some_and(is_documented)
        || (is_indexing && !is_one_of(&OTHER_ACCIDENTS, message))
        || code.is_some_and(|code| raises(code, message));
    let is_its_own_fault = function.documented_panics.is_none()
        && matches!(function.output.standard(), Some(("Result", _)))
        && code.is_some_and(|code| code.starts_with("debug_assert"))
        && states_an_invariant(message, function.parameter_names());
    if failure.kind != FailureKind::Panic || !is_meant || is_its_own_fault {
        Intent::Accident
    } else if message.ends_with("with overflow")
        || code.is_some_and(|code| code.starts_with("debug_"))
    {
        Intent::DebugOnly
    } else {
        Intent::Deliberate
    }
}

/// Whether the code at a panic's place is there to panic. For a macro of the crate's own, the
/// place is that of its call, so only the message tells what went wrong inside.
fn raises(code: &str, message: &str) -> bool {
    let end =
        code.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':')).unwrap_or(code.len());
    let name = code[..end].rsplit("::").next().unwrap_or_default();
    let rest = &code[end..];
    let is_macro = rest.starts_with('!') && !rest.starts_with("!=");
    let is_standard = name == "panic" || name.trim_start_matches("debug_").starts_with("assert");
    let is_a_check = is_one_of(&MISSING_ITEMS, message) || is_one_of(&OTHER_ACCIDENTS, message);
    name == "panic_any" || (is_macro && (is_standard || !is_a_check))
}

/// Whether a failed assertion says that two things about the receiver alone are equal. A function
/// that can return an error would do so for its caller's mistake.
fn states_an_invariant<'a>(message: &str, mut parameters: impl Iterator<Item = &'a str>) -> bool {
    let words = Vec::from_iter(message.split(|it: char| !it.is_alphanumeric() && it != '_'));
    message.starts_with("assertion failed: self.")
        && message.contains(" == ")
        && !parameters.any(|name| name != "self" && words.contains(&name))
}

fn speaks_of_overflow(section: &str) -> bool {
    section.contains("overflow") || section.contains("underflow")
}

fn is_one_of(starts: &[&str], message: &str) -> bool {
    starts.iter().any(|start| message.starts_with(start))
}

#[test]
fn only_code_that_is_there_to_panic_is_deliberate() {
    assert!(raises("core::panic!(\"attempt to pop\")", "attempt to pop"));
    assert!(raises("debug_assert_ne!(n, 4)", "assertion `left != right` failed"));
    assert!(raises("std::panic::panic_any(9)", ""));
    assert!(raises("check_range!(n)", "n is too large"));
    assert!(!raises("double!(n)", "attempt to multiply with overflow"));
    assert!(!raises("unreachable!()", "internal error: entered unreachable code"));
    assert!(!raises("expect(\"a digit\")", "a digit"));
    assert!(!raises("total!=1", "attempt to add with overflow"));
}

#[test]
fn an_equality_of_the_receivers_parts_is_an_invariant() {
    let is_one = |condition| {
        states_an_invariant(&format!("assertion failed: {condition}"), ["self", "at"].into_iter())
    };
    assert!(is_one("self.byte(self.start) == b'/'"));
    assert!(!is_one("self.len() == at"));
    assert!(!is_one("self.is_open"));
}
