//! Names the cause of a likely bug, so that it is reported once and can be dismissed.

use crate::model::{Failure, FailureKind, Target, TestCase};
use crate::util;

/// Where a failure is, as far as that stays the same when lines move.
pub struct Origin<'a> {
    /// The name of the function that has the failure's place, or else of the one that was called.
    pub function: &'a str,
    /// The source from that place to the end of its line.
    pub code: &'a str,
}

/// The function's name, and a few digits for the failure.
pub fn id(failure: &Failure, Origin { function, code }: Origin) -> String {
    // A panic in a macro has the place of the macro's call, of which there may be one for each type.
    let name = code.split_once('!').map(|(name, _)| name).filter(|name| is_an_own_macro(name));
    let (function, code) = match name {
        Some(name) => (function.rsplit("::").next().unwrap_or(function), name),
        None => (function, code.split("//").next().unwrap_or(code)),
    };
    let code: String = code.split_whitespace().collect();
    let kind: &str = failure.kind.into();
    // A function that breaks several laws mostly does so for one reason.
    let gist = if failure.kind == FailureKind::Law { String::new() } else { failure.gist() };
    let digits = util::stable_hash(format!("{kind} {gist} {code}")) & 0xff_ffff;
    format!("{function}#{digits:06x}")
}

fn is_an_own_macro(name: &str) -> bool {
    let is_standard = ["unreachable", "todo", "unimplemented", "panic"].contains(&name)
        || name.contains("assert");
    !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || it == '_') && !is_standard
}

/// A failure with no place in the crate shows in each caller too. Gives those the callee's cause.
pub fn blame_callees(cases: &mut [TestCase], targets: &[Target]) {
    let is_placeless = |at: &usize| {
        let failure = cases[*at].failure().filter(|_| cases[*at].triage.is_some());
        failure.is_some_and(|it| !it.has_own_place() && it.kind != FailureKind::Invariant)
    };
    let placeless: Vec<_> = (0..cases.len()).filter(is_placeless).collect();
    let enters = |caller: &TestCase, callee: &TestCase| {
        let Target { entry, inventory, .. } = &targets[callee.target.0];
        entry
            .probes
            .first()
            .is_some_and(|&own| caller.covered.contains(&inventory.graph.entry(own)))
    };
    let key = |case: &TestCase| case.failure().map(|it| (it.kind, it.place.clone(), it.gist()));
    let ids: Vec<_> = placeless
        .iter()
        .map(|&at| {
            let case = &cases[at];
            let others = placeless.iter().map(|&other| &cases[other]);
            let callees = others.filter(|it| key(it) == key(case) && enters(case, it));
            let innermost = callees.min_by_key(|it| (it.covered.len(), it.target));
            innermost.and_then(|it| it.triage.as_ref()).map(|triage| triage.id.clone())
        })
        .collect();
    for (at, id) in placeless.into_iter().zip(ids) {
        if let (Some(triage), Some(id)) = (&mut cases[at].triage, id) {
            triage.id = id;
        }
    }
}

#[test]
fn the_expansions_of_a_macro_have_one_cause() {
    let failure = Failure {
        message: Some("attempt to add with overflow".into()),
        ..Failure::of(FailureKind::Panic)
    };
    let id = |function, code| id(&failure, Origin { function, code });
    assert_eq!(id("u8::mean", "impl_mean!(u8);"), id("i64::mean", "impl_mean!(i64);"));
    assert_eq!(id("mean", "a + b;"), id("mean", "a+b; // the sum"));
    assert_ne!(id("mean", "a + b;"), id("mean", "a + c;"));
    assert_ne!(id("A::mean", "unreachable!()"), id("B::mean", "unreachable!()"));
}
