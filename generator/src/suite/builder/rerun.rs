//! Runs the chosen cases again, and keeps what does not change.

use std::time::Instant;

use anyhow::Result;
use sbst::abi::SideEffect;

use super::{SuiteBuilder, laws};
use crate::codegen::{Dialect, render};
use crate::execute::{RawOutcome, Reruns, is_steady_on_one_machine};
use crate::model::{Apart, Suite, TestCase};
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
        let (mut cases, mut reruns): (Vec<_>, Vec<_>) = done.unzip();
        for (case, reruns) in cases.iter_mut().zip(&mut reruns) {
            if uses_a_static(case) {
                self.start_afresh(case, reruns, end)?;
            }
            if reruns.effects.has(SideEffect::Variables) {
                case.apart = Some(Apart::Variables);
                // A static that is filled from a variable keeps what an earlier input gave it.
                self.adopt_the_first(case, reruns);
            }
        }
        // Each passing case also runs after all the others, in both directions.
        let passing: Vec<_> = (0..cases.len())
            .filter(|&at| cases[at].failure().is_none() && cases[at].apart.is_none())
            .collect();
        let order: Vec<_> = passing.iter().chain(passing.iter().rev()).copied().collect();
        let others = others.iter().filter(|other| other.failure().is_none() && !order.is_empty());
        let end = self.schedule.end_of(Stage::Disturbing, cases.len());
        let observed =
            self.pool.observe_in_sequence(others, order.iter().map(|&at| &cases[at]), end)?;
        for (&at, observation) in order.iter().rev().zip(observed.into_iter().rev()) {
            let first = reruns[at].observations.first().map(|one| &one.outcome);
            // What other calls leave in a static cannot reach a test that has its own process.
            match uses_a_static(&cases[at]) && observation.as_ref().map(|one| &one.outcome) != first
            {
                true => cases[at].apart = Some(Apart::Statics),
                false => reruns[at].observations.extend(observation),
            }
        }
        let checkout = self.probed.unit.invocation.folder.to_string_lossy();
        let counts_time = self.probed.planner.sources.count_time();
        let mut stable = Vec::new();
        for (mut case, mut reruns) in cases.into_iter().zip(reruns) {
            let outcomes = reruns.observations.iter_mut().flat_map(|one| &mut one.outcome);
            outcomes.for_each(|outcome| self.hide_the_harness(outcome));
            // A test runs in a fresh process, where what is done only once has not yet been done.
            if let Some(first) = reruns.observations.first() {
                case.covered = first.run.covered(&self.pool.problem().graph);
                case.covered_by_call.retain(|branch| case.covered.binary_search(branch).is_ok());
            }
            let has_only_maths = reruns.effects.0 != 0 && is_steady_on_one_machine(reruns.effects);
            if has_only_maths && self.probed.planner.catalogue.is_compared {
                // The first run is the one with this machine's own maths.
                reruns.observations.truncate(1);
            }
            let target = &self.targets[case.target.0];
            let law = target.variation(&case.input).0.law.as_ref();
            if law.is_some_and(|law| law.builds_twice)
                && laws::may_differ(|it| reruns.effects.has(it))
            {
                continue;
            }
            let stabilise = || {
                stability::stabilise(&mut case, target, &reruns, &checkout, counts_time)?;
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

    /// Gives a case a process of its own if earlier calls have decided its outcome through a static,
    /// or if its own earlier runs do.
    fn start_afresh(
        &self,
        case: &mut TestCase,
        reruns: &mut Reruns,
        end: Option<Instant>,
    ) -> Result<()> {
        let shapes = self.targets[case.target.0].observed_shapes(&case.input);
        let mut outcomes = reruns.observations.iter().map(|one| &one.outcome);
        let Some(first @ Ok(returned @ RawOutcome::Returned(_))) = outcomes.next() else {
            return Ok(());
        };
        if (returned.typed(&shapes) != case.outcome || outcomes.any(|later| later != first))
            && let Some(apart) = self.pool.rerun_apart(case, end)?
        {
            (*reruns, case.apart) = (apart, Some(Apart::Statics));
            self.adopt_the_first(case, reruns);
        }
        Ok(())
    }

    /// Makes a case expect what its first rerun returned, which had a fresh process.
    fn adopt_the_first(&self, case: &mut TestCase, reruns: &Reruns) {
        if let Some(Ok(first @ RawOutcome::Returned(_))) =
            reruns.observations.first().map(|it| &it.outcome)
            && (case.failure().is_none() || case.apart == Some(Apart::Statics))
        {
            case.outcome = first.typed(&self.targets[case.target.0].observed_shapes(&case.input));
            (case.intent, case.failure_id) = (None, None);
        }
    }
}
