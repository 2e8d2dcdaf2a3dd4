//! Plans the calls of the selected functions, and builds each crate with probes and a harness.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use sbst::abi::TEST_FOLDER;

use super::Pipeline;
use super::parse::ParsedCrate;
use super::select::{Selected, SelectedCrate};
use crate::existing::{self, Contents};
use crate::instrument::{self, HarnessExtension, Ingredients, NoExtension, ProbedCrate, Runtime};
use crate::model::{FunctionIndex, RunSetup};
use crate::plan::{Machine, Planner, Question, TestPlan};
use crate::project::{Api, BuildVariant, Project, Variants};
use crate::{execute, progress, util};

/// The share of the time that is left in which the crates are built with probes.
pub(super) const SHARE: f64 = 0.45;

/// What a crate is built for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Tests,
    /// To be compared with another version, where no test is written.
    Comparison,
    /// To list its functions or to measure their search, each with its own arguments alone.
    Study,
}

impl Pipeline<'_> {
    pub fn add_probes<'s>(
        &self,
        selected: &'s Selected,
        purpose: Purpose,
    ) -> Result<Vec<ProbedCrate<'s>>> {
        let for_all = self.with_share(SHARE);
        let count = selected.crates.len();
        let probe = |(at, one): (usize, &'s SelectedCrate)| {
            let probed = for_all.with_share(1.0 / (count - at) as f64).probe(one, purpose)?;
            Ok(ProbedCrate { prefix: (count > 1).then(|| one.parsed.unit.crate_name()), ..probed })
        };
        selected.crates.iter().enumerate().map(probe).collect()
    }

    /// Meanwhile another core compiles the tests that are there.
    pub fn add_probes_for_tests<'s>(&self, selected: &'s Selected) -> Result<Vec<ProbedCrate<'s>>> {
        let are_revised = self.scope.policy.starts_afresh || self.scope.shard.is_some();
        let crates = selected.crates.iter().filter(|_| !are_revised);
        let crates: Vec<_> = crates.map(|it| (&it.parsed.unit, &it.parsed.generated)).collect();
        let compile =
            || crates.iter().for_each(|(unit, tests)| existing::compile_ahead(unit, tests));
        util::both(compile, || self.add_probes(selected, Purpose::Tests)).1
    }

    fn probe<'s>(&self, selected: &'s SelectedCrate, purpose: Purpose) -> Result<ProbedCrate<'s>> {
        self.progress.stage("planning");
        let unit = &selected.parsed.unit;
        let has_no_api = unit.api == Api::None;
        let planner = self.planner(selected);
        let invariants = (purpose == Purpose::Tests).then_some(&self.scope.invariants[..]);
        let mut plan = planner.plan_calls(
            &selected.functions,
            has_no_api,
            self.scope.selection.all,
            invariants,
        )?;
        let is_api_inside = unit.api == Api::Inside;
        let writes_tests = purpose == Purpose::Tests && !self.scope.policy.is_check;
        if let Some(reason) = unit.why_no_tests_inside().filter(|_| writes_tests) {
            let inside =
                plan.selected_calls().iter().filter(|it| it.test_module(is_api_inside).is_some());
            let skipped: Vec<_> = inside.map(|call| (call.function, reason.clone())).collect();
            plan.skipped.extend(skipped);
        }
        let others = self.scope.shard.map(|shard| shard.others(&plan, planner, is_api_inside));
        plan.is_shard = others.is_some();
        plan.excluded.extend(others.into_iter().flatten());
        if self.scope.deadline.is_some() {
            plan.tested = tested_functions(&selected.parsed);
        }
        if purpose == Purpose::Tests {
            planner.plan_scenarios(&mut plan, |_| true);
        }
        planner.keep_what_is_needed(&mut plan);
        let mut probed = self.build(selected, plan, &mut NoExtension, purpose)?;
        if purpose == Purpose::Tests {
            // rustc may have rejected some of the calls.
            let ProbedCrate { plan, inventory, .. } = &mut probed;
            planner.plan_scenarios(plan, |harness| inventory.callable.contains(&harness));
        }
        Ok(probed)
    }

    /// Plans and builds the exploration of the type that the catalogue calls `name`.
    pub fn add_machine<'s>(
        &self,
        selected: &'s SelectedCrate,
        question: &Question,
        name: &str,
    ) -> Result<(ProbedCrate<'s>, Machine)> {
        self.progress.stage("planning");
        let (plan, mut machine) = self.planner(selected).exploration(question, name)?;
        Ok((self.build(selected, plan, &mut machine, Purpose::Tests)?, machine))
    }

    pub(super) fn runtime(&self) -> Result<Runtime> {
        let Project { toolchain, options, clock, .. } = self.project;
        let announce = || progress::note("building sbst's probes, once for this toolchain");
        clock.paused(|| Runtime::prepare(toolchain, options.offline, announce))
    }

    /// How a crate's code is run. Workers load the `library`.
    pub(super) fn run_setup(&self, parsed: &ParsedCrate, library: PathBuf) -> RunSetup {
        RunSetup {
            library,
            folder: parsed.unit.package_root(),
            environment: parsed.secrets.environment.clone(),
            hidden: parsed.secrets.hidden.clone(),
            limits: self.scope.limits,
            sandbox: self.scope.sandbox,
            has_scratch: parsed.has_scratch
                && parsed.generated.files.values().any(|it| it.original.contains(TEST_FOLDER)),
        }
    }

    pub(super) fn planner<'s>(&self, selected: &'s SelectedCrate) -> Planner<'s> {
        let ParsedCrate { catalogue, sources, .. } = &selected.parsed;
        Planner {
            catalogue,
            sources,
            user_rules: &selected.user_rules,
            max_length: self.scope.max_length,
        }
    }

    pub(super) fn build<'s>(
        &self,
        selected: &'s SelectedCrate,
        mut plan: TestPlan,
        extension: &mut dyn HarnessExtension,
        purpose: Purpose,
    ) -> Result<ProbedCrate<'s>> {
        let Self { scope, schedule, .. } = *self;
        let ParsedCrate { unit, secrets, generated, .. } = &selected.parsed;
        self.progress.stage("adding probes");
        let planner = self.planner(selected);
        let ingredients = Ingredients {
            unit,
            planner,
            runtime: self.runtime()?,
            is_linkable: scope.policy.counts_all_tests || !generated.files.is_empty(),
            masked: secrets.masked(unit)?,
            schedule,
        };
        // rustc checks a crate on one core, so another has time for the variants.
        let variants = || -> Result<Variants> {
            Ok(match purpose {
                Purpose::Tests => Variants {
                    elsewhere: secrets.elsewhere(unit)?,
                    release: BuildVariant::release(unit)?,
                    bare: BuildVariant::bare(unit)?,
                },
                Purpose::Comparison | Purpose::Study => Variants::default(),
            })
        };
        let (variants, build) = util::both(variants, || {
            instrument::build_with_probes(ingredients, &mut plan, extension)
        });
        let (build, variants) = (build?, variants?);
        let mut setup = self.run_setup(&selected.parsed, build.library.clone());
        setup.has_scratch |= plan.has_temp_paths;
        let inventory =
            instrument::read_inventory(&execute::describe(&setup)?, planner, &unit.invocation)?;
        plan.skipped.extend(instrument::uncallable(&inventory, &plan, &build));
        let diff = selected.diff.as_ref();
        Ok(ProbedCrate {
            unit,
            planner,
            plan,
            inventory,
            build,
            variants,
            setup,
            secrets,
            diff,
            prefix: None,
        })
    }
}

fn tested_functions(
    ParsedCrate { catalogue, generated, .. }: &ParsedCrate,
) -> BTreeSet<FunctionIndex> {
    let contents: Vec<_> =
        generated.files.values().map(|file| Contents::of(&file.original)).collect();
    let labels: BTreeSet<_> = contents.iter().flat_map(Contents::functions).collect();
    let is_tested =
        |at: &FunctionIndex| labels.contains(catalogue.label_of(catalogue.function(at.0)).as_str());
    (0..catalogue.functions.len()).map(FunctionIndex).filter(is_tested).collect()
}
