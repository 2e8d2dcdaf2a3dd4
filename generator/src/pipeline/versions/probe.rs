//! Plans the calls once, and builds both versions of a crate with probes and that one harness.

use anyhow::{Result, ensure};

use super::Versions;
use crate::instrument::{self, NoExtension, ProbedCrate};
use crate::model::{Side, Sides};
use crate::pipeline::probe::{Purpose, SHARE};
use crate::pipeline::select::SelectedCrate;
use crate::plan::TestPlan;
use crate::project::Api;

/// Each build can only weaken the plan, and nearly always one more makes the versions agree.
const MOST_BUILDS: usize = 8;

impl Versions<'_> {
    /// The two crates have the same targets, in the same order.
    pub fn add_probes<'s>(
        &self,
        selected: &'s Sides<SelectedCrate>,
    ) -> Result<Sides<ProbedCrate<'s>>> {
        let versions = self.with_share(SHARE);
        let plan = self.plan(selected)?;
        let purpose = if self.writes.is_some() { Purpose::Tests } else { Purpose::Comparison };
        let build = |side: Side, mut plan: TestPlan, skipped: &_| -> Result<_> {
            // A function that is derived, or is left to its trait, has no probes and can still be called.
            plan.skipped.clone_from(skipped);
            let built =
                versions.pipelines[side].build(&selected[side], plan, &mut NoExtension, purpose);
            built.map_err(|error| {
                if side == Side::Baseline {
                    error.context("cannot build the baseline")
                } else {
                    error
                }
            })
        };
        let mut probed =
            Sides::at_once(|side| build(side, plan.clone(), &plan.skipped)).transpose()?;
        let mut skipped = plan.skipped.clone();
        let mut note_rejections = |probed: &ProbedCrate| {
            let calls = probed.plan.selected_calls();
            for (call, said) in
                probed.build.rejected.iter().filter_map(|(at, said)| Some((calls.get(*at)?, said)))
            {
                skipped.entry(call.function).or_insert_with(|| {
                    format!("a call of it does not compile in both versions: {said}")
                });
            }
        };
        [&probed.current, &probed.baseline].into_iter().for_each(&mut note_rejections);
        let agree = |probed: &Sides<ProbedCrate>| {
            instrument::have_one_harness(
                probed.current.unit,
                [&probed.baseline.plan, &probed.current.plan],
            )
        };
        for side in [Side::Current, Side::Baseline].into_iter().cycle().take(MOST_BUILDS) {
            if !agree(&probed) {
                probed[side] = build(side, probed[side.other()].plan.clone(), &plan.skipped)?;
                note_rejections(&probed[side]);
            }
        }
        ensure!(agree(&probed), "no harness compiles against both versions");

        let callable = &probed.baseline.inventory.callable & &probed.current.inventory.callable;
        let mut plan = probed.current.plan.clone();
        let is_available =
            Vec::from_iter(plan.calls.iter().map(|call| !call.variations.is_empty()));
        let is_available =
            |at: usize| callable.contains(&at) && is_available.get(at).is_none_or(|&it| it);
        for (at, call) in
            plan.selected_calls().iter().enumerate().filter(|(at, _)| !is_available(*at))
        {
            let postponed = plan.skipped.get(&call.function).filter(|_| plan.unbuilt.contains(&at));
            let reason =
                postponed.map_or("no call of it compiles in both versions", String::as_str);
            skipped.entry(call.function).or_insert_with(|| reason.into());
        }
        plan.skipped = skipped;
        for side in [Side::Baseline, Side::Current] {
            probed[side].inventory.callable.retain(|&at| is_available(at));
        }
        probed.current.planner.plan_scenarios(&mut plan, is_available);
        (probed.baseline.plan, probed.current.plan) = (plan.clone(), plan);
        Ok(probed)
    }

    fn plan(&self, selected: &Sides<SelectedCrate>) -> Result<TestPlan> {
        let pipeline = self.pipelines.current;
        pipeline.progress.stage("planning");
        let (planner, unit) = (pipeline.planner(&selected.current), &selected.current.parsed.unit);
        let is_whole = pipeline.scope.selection.all && !self.follows_changes;
        let mut plan = planner.plan_calls(
            &selected.current.functions,
            unit.api == Api::None,
            is_whole,
            Some(&[]),
        )?;
        if let Some(reason) = unit.why_no_tests_inside() {
            let inside = plan
                .selected_calls()
                .iter()
                .filter(|it| it.test_module(unit.api == Api::Inside).is_some());
            let skipped = Vec::from_iter(inside.map(|call| (call.function, reason.clone())));
            plan.skipped.extend(skipped);
        }
        planner.plan_scenarios(&mut plan, |_| true);
        planner.keep_what_is_needed(&mut plan);
        Ok(plan)
    }
}
