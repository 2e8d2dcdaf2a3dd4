//! The stages in order. Each takes plain values and returns the next.

mod existing;
mod explore;
mod extend;
mod parse;

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::Problem;

use crate::execute::{self, Limits, RunSetup, SearchSettings};
use crate::fault;
use crate::instrument::{self, Build, Inventory, Runtime};
use crate::os::Sandbox;
use crate::output::Change;
use crate::plan::explore::Question;
use crate::plan::{Planner, Selection, Shard, TestPlan};
use crate::project::{CargoOptions, Crates, Project, Unit};
use crate::report::{Listed, Progress, Report};
use crate::secrets::Secrets;
use crate::shelf::GeneratedFiles;
use crate::source::{Diff, TestLiteral};
use crate::suite::Target;
use parse::{Parsed, Selected, parse};

/// What to work on, and within which limits.
pub struct Scope {
    pub cargo: CargoOptions,
    pub selection: Selection,
    pub limits: Limits,
    pub max_length: usize,
    pub sandbox: Sandbox,
    pub shard: Option<Shard>,
    /// A revision. Only the functions that have changed since then are worked on.
    pub since: Option<String>,
    pub policy: Policy,
    /// The type to explore, in place of a search of the selected functions.
    pub question: Option<Question>,
}

impl Scope {
    fn crates(&self) -> Crates<'static> {
        if self.selection.all && self.selection.targets.is_empty() {
            Crates::Main
        } else {
            Crates::Every
        }
    }
}

/// What to do with the tests that are already there.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    pub accepts_changes: bool,
    pub starts_afresh: bool,
    /// Whether the tests that sbst did not write count too.
    pub counts_all_tests: bool,
}

pub struct Effort {
    pub search: SearchSettings,
    pub seeding: bool,
    pub seeds_from_tests: bool,
    pub searches_mutants: bool,
    pub jobs: NonZeroUsize,
    /// The most visits of an exploration.
    pub max_states: u64,
}

/// One crate with probes.
pub struct Instrumented<'a> {
    pub unit: &'a Unit,
    pub planner: Planner<'a>,
    pub plan: TestPlan,
    pub inventory: Inventory,
    build: Build,
    pub setup: RunSetup,
    secrets: &'a Secrets,
    generated: &'a GeneratedFiles,
    diff: Option<&'a Diff>,
    runtime: Runtime,
}

/// Searches, and verifies the tests. The changes go to `deliver` while no other run can start.
pub fn generate(
    project: &Project,
    scope: &Scope,
    effort: &Effort,
    progress: Progress,
    deliver: impl FnOnce(&[Change]) -> Result<()>,
) -> Result<Report> {
    let parsed = parse(project, scope, scope.crates(), &progress)?;
    let crates = instrument_all(project, &parsed, scope, &progress)?;

    let mut report = Report::new(&effort.search, scope.sandbox);
    if scope.question.is_some() {
        report.algorithm = "sweep-line";
    }
    report.seconds.build = project.opened.elapsed().as_secs_f64();
    let (started, mut audited) = (Instant::now(), Vec::new());
    for one in &crates {
        audited.push(one.audit(project, scope, effort, &progress, &mut report)?);
    }
    report.seconds.verify = started.elapsed().as_secs_f64();
    report.internal_errors = fault::contained();
    // New tests would record the very behaviour that may be a bug.
    if report.regressions.iter().any(|regression| !regression.is_accepted) {
        return Ok(report);
    }
    let mut changes = Vec::new();
    let mut calls_left: usize = crates.iter().map(|one| one.targets().len()).sum();
    for (one, audited) in crates.iter().zip(audited) {
        // Each crate gets its share of what the ones before it have left.
        let calls = one.targets().len();
        let share = calls as f64 / calls_left.max(1) as f64;
        calls_left -= calls;
        let search = SearchSettings {
            time: effort.search.time.map(|time| {
                time.saturating_sub(Duration::from_secs_f64(
                    report.seconds.search + report.seconds.mutation,
                ))
                .mul_f64(share)
            }),
            evaluations: effort
                .search
                .evaluations
                .map(|most| ((most - report.evaluations) as f64 * share) as u64),
            ..effort.search
        };
        let prefix = (crates.len() > 1).then(|| one.unit.crate_name());
        let run = extend::Run {
            project,
            scope,
            effort: Effort { search, ..*effort },
            progress: &progress,
            prefix,
        };
        let extend = || one.extend(&run, &audited, &mut report);
        let extended = fault::contain("testing", || one.unit.crate_name(), extend);
        changes.extend(extended.transpose()?.unwrap_or_default());
        let compiled_in = one.secrets.compiled_in();
        report.notes.extend((!compiled_in.is_empty()).then(|| {
            let names = compiled_in.join(", ");
            format!("a fresh clone would not have {names}, so the search saw a placeholder")
        }));
    }
    report.internal_errors = fault::contained();
    drop(progress);
    let _turn = project.lock_for_writing()?;
    deliver(&changes)?;
    Ok(report)
}

/// Each selected function, its branch count, and why it would be skipped.
pub fn list(project: &Project, scope: &Scope, progress: &Progress) -> Result<Vec<Listed>> {
    let parsed = parse(project, scope, Crates::Every, progress)?;
    let crates = instrument_all(project, &parsed, scope, progress)?;
    let prefix = |one: &Instrumented| (crates.len() > 1).then(|| one.unit.crate_name());
    Ok(crates.iter().flat_map(|one| Listed::all(one, prefix(one).as_deref())).collect())
}

/// Builds the selected functions with probes, for a command that writes no test.
pub fn study<T>(
    project: &Project,
    scope: &Scope,
    progress: &Progress,
    work: impl FnOnce(&[Instrumented]) -> Result<T>,
) -> Result<T> {
    let parsed = parse(project, scope, scope.crates(), progress)?;
    work(&instrument_all(project, &parsed, scope, progress)?)
}

fn instrument_all<'a>(
    project: &Project,
    selected: &'a [Selected],
    scope: &Scope,
    progress: &Progress,
) -> Result<Vec<Instrumented<'a>>> {
    let announce = || progress.note("building sbst's probes, once for this toolchain");
    let runtime = Runtime::prepare(&project.toolchain, scope.cargo.offline, announce)?;
    progress.stage("adding probes");

    let mut crates = Vec::new();
    for Selected {
        parsed: Parsed { unit, sources, secrets, catalogue, generated, diff, .. },
        functions,
        user_rules,
        explored,
    } in selected
    {
        let planner = Planner { catalogue, sources, user_rules, max_length: scope.max_length };
        let mut plan = match scope.question.as_ref().zip(explored.as_ref()) {
            Some((question, name)) => planner.exploration(question, name)?,
            None => planner.plan_calls(functions, unit.rlib.is_none(), scope.selection.all)?,
        };
        let has_tests = scope.policy.counts_all_tests || !generated.files.is_empty();
        let masked = secrets.masked(unit)?;
        let build = instrument::build(unit, planner, &mut plan, &runtime, has_tests, masked)?;
        let setup = RunSetup {
            library: build.library.clone(),
            folder: unit.package_root(),
            environment: secrets.environment.clone(),
            hidden: secrets.hidden.clone(),
            limits: scope.limits,
            is_confined: scope.sandbox != Sandbox::None,
        };
        let inventory = Inventory::new(&execute::describe(&setup)?, planner, &unit.invocation)?;
        plan.skipped.extend(inventory.uncallable(&plan.calls, &build));
        plan.excluded
            .extend(scope.shard.iter().flat_map(|shard| shard.others(&plan.calls, planner)));
        crates.push(Instrumented {
            unit,
            planner,
            plan,
            inventory,
            build,
            setup,
            secrets,
            generated,
            diff: diff.as_ref(),
            runtime: runtime.clone(),
        });
    }
    Ok(crates)
}

impl Instrumented<'_> {
    /// The functions that can be called, in the order of their `TargetId`s.
    pub fn targets(&self) -> Vec<Target<'_>> {
        self.callable(false)
    }

    /// The search of its targets.
    pub fn problem(
        &self,
        targets: &[Target],
        seeding: bool,
        from_tests: &[TestLiteral],
    ) -> Problem {
        execute::problem(
            targets,
            &self.plan.recipes,
            &self.inventory,
            self.planner.sources,
            seeding,
            from_tests,
        )
    }

    /// The selected functions that cannot be called, each with the reason.
    pub fn skipped(&self) -> impl Iterator<Item = String> {
        self.plan.skipped.iter().filter_map(|(at, reason)| {
            Some(format!("`{}` cannot be called: {reason}", self.inventory.entry(*at)?.label()))
        })
    }

    /// Those of this shard, or those of the `others`.
    fn callable(&self, others: bool) -> Vec<Target<'_>> {
        let calls = self.plan.calls.iter().enumerate();
        let calls = calls.filter(|(_, call)| {
            !self.plan.skipped.contains_key(&call.function)
                && self.plan.excluded.contains(&call.function) == others
        });
        let targets = calls.filter_map(|(harness, call)| {
            let function = &self.planner.catalogue.functions[call.function.0];
            Some(Target {
                harness,
                call,
                recipes: &self.plan.recipes,
                function,
                entry: self.inventory.entry(call.function)?,
                inventory: &self.inventory,
            })
        });
        targets.collect()
    }
}
