//! The cases that are being verified, and what each pass changes in them.

use std::collections::{BTreeMap, BTreeSet};

use sbst_search::TargetId;

use super::verdict::{Verdict, Warning};
use crate::model::{Confidence, Failure, FailureKind, Outcome, Spelling, Suite, TestCase};
use crate::suite::most_useful_first;

pub struct Pending {
    pub cases: Vec<TestCase>,
    /// What is known of each case, as it is now.
    pub checks: Vec<Checks>,
    /// The targets whose tests have to allow what is deprecated.
    pub deprecated: BTreeSet<TargetId>,
}

#[derive(Clone, Copy, Default)]
pub struct Checks {
    /// It has ended as it should in a process of its own.
    pub has_run_alone: bool,
    /// It has been tried on each variant of the crate.
    pub has_run_on_variants: bool,
    /// It has been in a test of its own before.
    pub has_rejoined: bool,
}

impl Pending {
    pub fn new(cases: Vec<TestCase>) -> Self {
        Self { checks: vec![Checks::default(); cases.len()], cases, deprecated: BTreeSet::new() }
    }

    /// Postpones all but `count` cases.
    pub fn keep_most_useful(&mut self, count: usize, suite: &mut Suite) {
        if count < self.cases.len() {
            let rest = most_useful_first(self.cases.iter()).into_iter().skip(count);
            self.apply(rest.map(|at| (at, Verdict::Postpone)).collect(), suite);
        }
    }

    /// A verdict for each case that was isolated for another's fault. That is believed only once.
    pub fn cleared(&self) -> BTreeMap<usize, Verdict> {
        let each = self.cases.iter().zip(&self.checks).enumerate();
        let cleared = each.filter(|(_, (case, checks))| case.is_isolated && !checks.has_rejoined);
        cleared.map(|(at, _)| (at, Verdict::Rejoin)).collect()
    }

    /// Allows the warnings of the cases that the `verdicts` will not have written in another way.
    pub fn allow(&mut self, warnings: Vec<(usize, Warning)>, verdicts: &BTreeMap<usize, Verdict>) {
        let stays = |at| matches!(verdicts.get(&at), None | Some(Verdict::DebugOnly));
        for (at, warning) in warnings.into_iter().filter(|(at, _)| stays(*at)) {
            let case = &mut self.cases[at];
            match warning {
                Warning::Lint(lint) => case.lints.extend([lint]),
                Warning::Deprecated { is_in_a_test: true } => {
                    self.deprecated.insert(case.target);
                }
                Warning::Deprecated { is_in_a_test: false } => {}
            }
        }
    }

    /// Changes the cases at these indices, or lists them in the `suite` as not to be written.
    pub fn apply(&mut self, verdicts: BTreeMap<usize, Verdict>, suite: &mut Suite) {
        for (at, verdict) in verdicts.into_iter().rev() {
            let checks = &mut self.checks[at];
            checks.has_run_alone = false;
            checks.has_run_on_variants &=
                matches!(verdict, Verdict::DebugOnly | Verdict::Rejoin | Verdict::Gate(_));
            checks.has_rejoined |= matches!(verdict, Verdict::Rejoin);
            let case = &mut self.cases[at];
            match verdict {
                Verdict::Correct(failure) => correct(case, failure),
                Verdict::Uncheck(remark) => case.uncheck(remark),
                Verdict::DebugOnly => case.is_debug_only = true,
                Verdict::Isolate => case.is_isolated = true,
                Verdict::Rejoin => case.is_isolated = false,
                Verdict::Gate(predicate) => case.gates.extend([predicate]),
                Verdict::Withhold => suite.unwritten.push(self.remove(at)),
                Verdict::Retry(_) if case.spelling == Spelling::Terse => {
                    case.spelling = Spelling::Explicit
                }
                Verdict::Retry(_) if case.spelling == Spelling::Explicit => {
                    case.spelling = Spelling::Cautious
                }
                Verdict::Drop(reason) | Verdict::Retry(reason) => {
                    suite.left_out.push(self.remove(at).left_out(reason))
                }
                Verdict::Postpone => suite.postponed.add(&self.remove(at)),
            }
        }
    }

    fn remove(&mut self, at: usize) -> TestCase {
        self.checks.remove(at);
        self.cases.remove(at)
    }
}

/// Gives a case the failure that it has in a real test.
fn correct(case: &mut TestCase, failure: Failure) {
    let was_a_crash = case.failure().is_some_and(|it| it.kind == FailureKind::Crash);
    if let Some(triage) = case.triage.as_mut().filter(|_| was_a_crash) {
        triage.confidence = Confidence::Low;
        triage.reason = "it crashed in the search, but fails in another way in a test".into();
    }
    case.outcome = Outcome::Failed(failure);
}
