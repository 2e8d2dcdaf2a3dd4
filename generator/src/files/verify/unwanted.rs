//! The tests that would pass, or fail as they should, and that nobody would want to keep.

use std::collections::BTreeMap;

use super::Verifier;
use super::pending::Pending;
use super::verdict::{Verdict, Warning};
use crate::codegen::{self, render};
use crate::model::TestCase;

/// Most arithmetic overflows for some input, and one reproduction stands for the rest.
const MOST_AT_A_LIMIT: usize = 1;
const DEPRECATED: &str = "it needs something that is deprecated";

impl Verifier<'_> {
    pub(super) fn is_declined(&self, case: &TestCase) -> bool {
        let target = &self.layout.targets[case.target.0];
        let mut names = self.known.declined.get(&target.call.function).into_iter().flatten();
        names.any(|name| codegen::answers_to(target, case, name))
    }

    /// Adds a verdict for each reproduction that has been confirmed, and is to have no test.
    pub(super) fn withhold(&self, pending: &Pending, verdicts: &mut BTreeMap<usize, Verdict>) {
        let mut counts = BTreeMap::<_, usize>::new();
        let own = self.known.failures.iter().filter(|it| it.target.is_some());
        own.for_each(|known| *counts.entry(known.reason.clone()).or_default() += 1);
        let is_confirmed =
            |at: &usize| pending.cases[*at].is_reproduction() && pending.checks[*at].has_run_alone;
        let mut confirmed = Vec::from_iter((0..pending.cases.len()).filter(is_confirmed));
        confirmed.sort_by_key(|&at| pending.cases[at].input.size());
        for (at, case) in confirmed.into_iter().map(|at| (at, &pending.cases[at])) {
            let count = counts.entry(render::reason_to_ignore(case)).or_default();
            // A test of a size that no memory has would only test the allocator.
            let is_arithmetic =
                case.failure().is_some_and(|it| it.gist().ends_with("with overflow"));
            let most = if is_arithmetic { MOST_AT_A_LIMIT } else { 0 };
            match self.is_declined(case) || (case.is_at_a_limit() && *count >= most) {
                true => drop(verdicts.insert(at, Verdict::Withhold)),
                false => *count += 1,
            }
        }
    }

    /// Only the tests of a function that is deprecated itself may silence that warning.
    pub(super) fn drop_deprecated(
        &self,
        pending: &Pending,
        warnings: &[(usize, Warning)],
        verdicts: &mut BTreeMap<usize, Verdict>,
    ) {
        for (at, warning) in warnings {
            let case = &pending.cases[*at];
            let function = self.layout.targets[case.target.0].function;
            if let (Warning::Deprecated { is_in_a_test: true }, false) =
                (warning, function.is_undocumented)
            {
                verdicts.entry(*at).or_insert(match case.is_isolated {
                    true => Verdict::Drop(DEPRECATED.into()),
                    false => Verdict::Isolate,
                });
            }
        }
    }
}
