//! Runs the chosen cases again, and keeps what does not change.

use anyhow::Result;

use super::SuiteBuilder;
use crate::codegen::{Dialect, render};
use crate::model::{Suite, TestCase};
use crate::schedule::Stage;
use crate::suite::{parts, stability};

impl SuiteBuilder<'_, '_> {
    /// Returns the stable cases, and lists the rest in the `suite`. The last are postponed if time
    /// runs out. `others` are further inputs, whose effects the cases must not depend on.
    pub(super) fn stabilise(
        &self,
        cases: Vec<TestCase>,
        others: &[TestCase],
        suite: &mut Suite,
    ) -> Result<Vec<TestCase>> {
        let targets = self.targets;
        let uses_a_static =
            |case: &TestCase| targets[case.target.0].inventory.shares_state(&case.covered);
        let end = self.schedule.end_of(Stage::Rerunning, cases.len());
        let reruns = self.pool.rerun(&cases, uses_a_static, end)?;
        let done = cases.into_iter().zip(reruns).filter_map(|(case, reruns)| {
            if reruns.is_none() {
                suite.postponed.add(&case);
            }
            Some((case, reruns?))
        });
        let (cases, mut reruns): (Vec<_>, Vec<_>) = done.unzip();
        // Each passing case also runs after all the others, in both directions.
        let passing: Vec<_> =
            (0..cases.len()).filter(|&at| cases[at].failure().is_none()).collect();
        let order: Vec<_> = passing.iter().chain(passing.iter().rev()).copied().collect();
        let others = others.iter().filter(|other| other.failure().is_none() && !order.is_empty());
        let end = self.schedule.end_of(Stage::Disturbing, cases.len());
        let observed =
            self.pool.observe_in_sequence(others, order.iter().map(|&at| &cases[at]), end)?;
        for (&at, observation) in order.iter().rev().zip(observed.into_iter().rev()) {
            reruns[at].observations.extend(observation);
        }
        let checkout = self.invocation.folder.to_string_lossy();
        let mut stable = Vec::new();
        for (mut case, mut reruns) in cases.into_iter().zip(reruns) {
            let outcomes = reruns.observations.iter_mut().flat_map(|one| &mut one.outcome);
            outcomes.for_each(|outcome| self.hide_the_harness(outcome));
            // A test runs in a fresh process, where what is done only once has not yet been done.
            if let Some(first) = reruns.observations.first() {
                case.covered = first.run.covered(&self.pool.problem().graph);
                case.covered_by_call.retain(|branch| case.covered.binary_search(branch).is_ok());
            }
            let target = &self.targets[case.target.0];
            let stabilise = || {
                stability::stabilise(&mut case, target, &reruns, &checkout)?;
                // Later stages write all the cases at once, where a fault would cost them all.
                parts::paths(target, &case);
                render::render(target, std::slice::from_ref(&case), &Dialect::default());
                Ok(())
            };
            match self.faults.contain("writing", || target.entry.label(), stabilise) {
                Some(Ok(())) => stable.push(case),
                Some(Err(reason)) => suite.left_out.push(case.left_out(str::to_owned(reason))),
                None => {}
            }
        }
        Ok(stable)
    }
}
