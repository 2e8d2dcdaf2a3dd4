//! The cases that are being verified, and what each pass changes in them.

use std::collections::{BTreeMap, BTreeSet};

use sbst_search::TargetId;

use super::verdict::Verdict;
use crate::model::{Outcome, Suite, TestCase};
use crate::suite::most_useful_first;

pub struct Pending {
    pub cases: Vec<TestCase>,
    /// For each case, whether it has ended as it should in a process of its own, as it is now.
    pub has_run_alone: Vec<bool>,
    /// The targets whose tests have to allow what is deprecated.
    pub deprecated: BTreeSet<TargetId>,
}

impl Pending {
    pub fn new(cases: Vec<TestCase>) -> Self {
        Self { has_run_alone: vec![false; cases.len()], cases, deprecated: BTreeSet::new() }
    }

    /// Postpones all but `count` cases.
    pub fn keep_most_useful(&mut self, count: usize, suite: &mut Suite) {
        if count < self.cases.len() {
            let rest = most_useful_first(self.cases.iter()).into_iter().skip(count);
            self.apply(rest.map(|at| (at, Verdict::Postpone)).collect(), suite);
        }
    }

    /// Changes the cases at these indices, or lists them in the `suite` as not to be written.
    pub fn apply(&mut self, verdicts: BTreeMap<usize, Verdict>, suite: &mut Suite) {
        for (at, verdict) in verdicts.into_iter().rev() {
            self.has_run_alone[at] &= verdict.is_about_a_lint();
            let case = &mut self.cases[at];
            match verdict {
                Verdict::Correct(failure) => case.outcome = Outcome::Failed(failure),
                Verdict::Uncheck(remark) => case.uncheck(remark),
                Verdict::DebugOnly => case.is_debug_only = true,
                Verdict::Allow(lints) => case.lints.extend(lints),
                Verdict::AllowDeprecated => drop(self.deprecated.insert(case.target)),
                Verdict::Retry(_) if !case.is_cautious => case.is_cautious = true,
                Verdict::Drop(reason) | Verdict::Retry(reason) => {
                    suite.left_out.push(self.remove(at).left_out(reason))
                }
                Verdict::Postpone => suite.postponed.add(&self.remove(at)),
            }
        }
    }

    fn remove(&mut self, at: usize) -> TestCase {
        self.has_run_alone.remove(at);
        self.cases.remove(at)
    }
}
