//! Plans the calls of the selected functions, and builds each crate with probes and a harness.

use std::path::PathBuf;

use anyhow::Result;

use super::Pipeline;
use super::parse::ParsedCrate;
use super::select::{Selected, SelectedCrate};
use crate::execute;
use crate::instrument::{self, HarnessExtension, NoExtension, ProbedCrate, Runtime};
use crate::model::{RunSetup, Sandbox};
use crate::plan::{Machine, Planner, Question, TestPlan};

impl Pipeline<'_> {
    pub fn add_probes<'s>(&self, selected: &'s Selected) -> Result<Vec<ProbedCrate<'s>>> {
        let probe = |one: &'s SelectedCrate| {
            self.progress.stage("planning");
            let has_no_api = one.parsed.unit.rlib.is_none();
            let planner = self.planner(one);
            let mut plan =
                planner.plan_calls(&one.functions, has_no_api, self.scope.selection.all)?;
            let shard = self.scope.shard;
            let others = shard.map(|shard| shard.others(plan.selected_calls(), planner));
            plan.excluded.extend(others.into_iter().flatten());
            planner.plan_scenarios(&mut plan, |_| true);
            planner.keep_what_is_needed(&mut plan);
            let prefix = (selected.crates.len() > 1).then(|| one.parsed.unit.crate_name());
            let mut probed = ProbedCrate { prefix, ..self.build(one, plan, &mut NoExtension)? };
            // rustc may have rejected some of the calls.
            let ProbedCrate { plan, inventory, .. } = &mut probed;
            planner.plan_scenarios(plan, |harness| inventory.callable.contains(&harness));
            Ok(probed)
        };
        selected.crates.iter().map(probe).collect()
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
        Ok((self.build(selected, plan, &mut machine)?, machine))
    }

    /// How a crate's code is run. Workers load the `library`.
    pub(super) fn run_setup(&self, parsed: &ParsedCrate, library: PathBuf) -> RunSetup {
        RunSetup {
            library,
            folder: parsed.unit.package_root(),
            environment: parsed.secrets.environment.clone(),
            hidden: parsed.secrets.hidden.clone(),
            limits: self.scope.limits,
            is_confined: self.scope.sandbox != Sandbox::None,
        }
    }

    fn planner<'s>(&self, selected: &'s SelectedCrate) -> Planner<'s> {
        let ParsedCrate { catalogue, sources, .. } = &selected.parsed;
        Planner {
            catalogue,
            sources,
            user_rules: &selected.user_rules,
            max_length: self.scope.max_length,
        }
    }

    fn build<'s>(
        &self,
        selected: &'s SelectedCrate,
        mut plan: TestPlan,
        extension: &mut dyn HarnessExtension,
    ) -> Result<ProbedCrate<'s>> {
        let Self { project, scope, progress } = self;
        let ParsedCrate { unit, secrets, generated, .. } = &selected.parsed;
        progress.stage("adding probes");
        let announce = || progress.note("building sbst's probes, once for this toolchain");
        let runtime = Runtime::prepare(&project.toolchain, project.options.offline, announce)?;
        let planner = self.planner(selected);
        let has_tests = scope.policy.counts_all_tests || !generated.files.is_empty();
        let masked = secrets.masked(unit)?;
        let build = instrument::build_with_probes(
            unit, planner, &mut plan, extension, runtime, has_tests, masked,
        )?;
        let setup = self.run_setup(&selected.parsed, build.library.clone());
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
            setup,
            secrets,
            diff,
            prefix: None,
        })
    }
}
