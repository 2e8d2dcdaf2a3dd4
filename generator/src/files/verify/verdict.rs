//! What must happen to a case whose test does not compile, or does not end as expected.

use std::collections::BTreeMap;

use crate::execute::Ran;
use crate::files::layout::Draft;
use crate::model::{Failure, FailureKind, TestCase};

/// What must happen to a case that is not yet right.
pub enum Verdict {
    Drop(String),
    /// There is no time to verify the case.
    Postpone,
    /// The case is written again in a more cautious way. If there is none, it is dropped for this
    /// reason.
    Retry(String),
    /// The case shares a test that fails, and is tried in one of its own.
    Isolate,
    /// The case has passed on its own, and may share a test again.
    Rejoin,
    /// The case holds only where this predicate of `cfg` does.
    Gate(String),
    /// The case's failure is reported with no test.
    Withhold,
    /// On the real build the case fails in another way than it did with probes.
    Correct(Failure),
    DebugOnly,
    /// The case makes its call and asserts nothing, with this remark.
    Uncheck(&'static str),
}

/// A warning that a case's test has to allow. That leaves its statements as they are.
pub enum Warning {
    Lint(String),
    /// An import may be there for another of the function's tests.
    Deprecated {
        is_in_a_test: bool,
    },
}

/// The indices of the cases in each test, by its path.
pub fn tests_of(draft: &Draft) -> BTreeMap<&str, Vec<usize>> {
    let mut tests: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (at, path) in draft.files.iter().flat_map(|file| &file.test_paths).enumerate() {
        tests.entry(path).or_default().push(at);
    }
    tests
}

/// Gives a verdict to a test's only case. Several cases are first retried apart, to show which is
/// at fault.
pub fn blame(members: &[usize], verdict: Verdict, verdicts: &mut BTreeMap<usize, Verdict>) {
    match members {
        [only] => drop(verdicts.insert(*only, verdict)),
        _ => verdicts.extend(members.iter().map(|&at| (at, Verdict::Isolate))),
    }
}

/// A reproduction must fail as it was found to, and any other test must pass.
pub fn judge(case: &TestCase, ran: Ran) -> Option<Verdict> {
    let drop = |reason: &str| Some(Verdict::Drop(reason.into()));
    match (case.failure(), ran) {
        (_, Ran::Refused) => drop("as a test, it tries something that the sandbox forbids"),
        (_, Ran::Passed) if !case.is_reproduction() => None,
        (Some(Failure { kind: FailureKind::Hang, .. }), Ran::Passed) => {
            drop("it returns, but needs more than --max-steps or --timeout allow")
        }
        (_, Ran::Passed) => drop("it fails only with probes"),
        (Some(expected), Ran::Failed(real)) if case.is_reproduction() => match real.kind {
            kind if kind == expected.kind.as_a_test() => None,
            FailureKind::Panic => drop("it fails in another way without probes"),
            _ => Some(Verdict::Correct(real)),
        },
        (Some(expected), Ran::Failed(real))
            if expected.message.is_some() && real.kind == FailureKind::Panic =>
        {
            Some(Verdict::Correct(Failure { message: None, ..expected.clone() }))
        }
        (_, Ran::Failed(real)) if real.kind == FailureKind::Panic => {
            drop("its result is different in a real test")
        }
        (_, Ran::Failed(real)) => drop(&format!("as a test, {}", real.message.unwrap_or_default())),
    }
}
