//! The stages in order. Each takes plain values and returns the next.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::BranchSet;

use crate::catalogue::Catalogue;
use crate::config::Config;
use crate::execute::{self, Limits, Pool, SearchSettings, Setting};
use crate::instrument::{self, Build, Inventory, Runtime};
use crate::os::Sandbox;
use crate::output::{Change, Layout};
use crate::plan::{
    self, Agenda, Candidate, FunctionIndex, Planner, Reason, Rulebook, Selection, Shard,
};
use crate::project::{CargoOptions, Crates, Project, Unit};
use crate::report::{Listed, Progress, Report, Results};
use crate::source::{self, Sources};
use crate::suite::{Subject, SuiteBuilder};
use crate::verify::Verifier;

/// What to work on, and within which limits.
pub struct Scope {
    pub cargo: CargoOptions,
    pub selection: Selection,
    pub limits: Limits,
    pub max_length: usize,
    pub sandbox: Sandbox,
    pub shard: Option<Shard>,
}

pub struct Effort {
    pub search: SearchSettings,
    pub seeding: bool,
    pub seeds_from_tests: bool,
    pub jobs: NonZeroUsize,
}

/// One crate, read but not yet instrumented.
struct Parsed {
    unit: Unit,
    sources: Sources,
    catalogue: Catalogue,
    config: Config,
}

/// The same, with its selected functions, and the types and rules that it takes to call them.
struct Selected {
    parsed: Parsed,
    functions: Vec<(FunctionIndex, Reason)>,
    rulebook: Rulebook,
}

impl Parsed {
    fn candidate(&self) -> Candidate<'_> {
        let Self { unit, sources, catalogue, config } = self;
        Candidate { name: unit.crate_name(), catalogue, sources, config }
    }
}

/// One crate with probes.
pub struct Instrumented<'a> {
    pub unit: &'a Unit,
    pub planner: Planner<'a>,
    pub agenda: Agenda,
    pub inventory: Inventory,
    build: Build,
    setting: Setting,
    is_shard: bool,
}

/// Searches, and verifies the tests. The changes go to `deliver` while no other run can start.
pub fn generate(
    project: &Project,
    scope: &Scope,
    effort: &Effort,
    progress: Progress,
    deliver: impl FnOnce(&[Change]) -> Result<()>,
) -> Result<Report> {
    let is_whole = scope.selection.all && scope.selection.targets.is_empty();
    let parsed =
        parse(project, scope, if is_whole { Crates::Main } else { Crates::Every }, &progress)?;
    let crates = instrument_all(project, &parsed, scope, &progress)?;

    let mut report = Report::new(&effort.search, scope.sandbox);
    report.seconds.build = project.opened.elapsed().as_secs_f64();
    let mut changes = Vec::new();
    let mut calls_left: usize = crates.iter().map(|one| one.subjects().len()).sum();
    for one in &crates {
        // Each crate gets its share of what the ones before it have left.
        let calls = one.subjects().len();
        let share = calls as f64 / calls_left.max(1) as f64;
        calls_left -= calls;
        let search = SearchSettings {
            time: effort.search.time.map(|time| {
                time.saturating_sub(Duration::from_secs_f64(report.seconds.search)).mul_f64(share)
            }),
            evaluations: effort
                .search
                .evaluations
                .map(|most| ((most - report.evaluations) as f64 * share) as u64),
            ..effort.search
        };
        let prefix = (crates.len() > 1).then(|| one.unit.crate_name());
        changes.extend(one.generate(
            project,
            &Effort { search, ..*effort },
            &progress,
            prefix.as_deref(),
            &mut report,
        )?);
    }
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

fn parse(
    project: &Project,
    scope: &Scope,
    crates: Crates,
    progress: &Progress,
) -> Result<Vec<Selected>> {
    progress.stage("building");
    let crates =
        if scope.cargo.bin.is_empty() { crates } else { Crates::Binaries(&scope.cargo.bin) };
    let read = |unit: Unit| {
        let (config, catalogue) =
            (project.config(Some(&unit.package))?, Catalogue::read(&unit, &project.toolchain)?);
        Ok(Parsed { sources: Sources::read(&unit.invocation)?, catalogue, config, unit })
    };
    let parsed = project.build(&crates)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let selected =
        plan::select(&scope.selection, &parsed.iter().map(Parsed::candidate).collect::<Vec<_>>())?;
    let complete = |(mut parsed, functions): (Parsed, Vec<(FunctionIndex, Reason)>)| {
        let (called, named) = (
            functions.iter().map(|(at, _)| at.0),
            plan::factory_roots(&parsed.sources, &parsed.config),
        );
        parsed.catalogue.add_dependencies(called, &named, &parsed.unit, &project.toolchain);
        let rulebook = Rulebook::new(&parsed.candidate())?;
        Ok(Selected { parsed, functions, rulebook })
    };
    parsed
        .into_iter()
        .zip(selected)
        .filter(|(_, functions)| !functions.is_empty())
        .map(complete)
        .collect()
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
    for Selected { parsed: Parsed { unit, sources, catalogue, .. }, functions, rulebook } in
        selected
    {
        let planner = Planner { catalogue, sources, rulebook, max_length: scope.max_length };
        let mut agenda = planner.agenda(functions, unit.rlib.is_none(), scope.selection.all)?;
        let build = instrument::build(unit, planner, &mut agenda, &runtime)?;
        let setting = Setting {
            library: build.library.clone(),
            folder: unit.package_root(),
            environment: unit.invocation.environment.clone(),
            limits: scope.limits,
            is_confined: scope.sandbox != Sandbox::None,
        };
        let inventory = Inventory::new(&execute::describe(&setting)?, planner, &unit.invocation)?;
        agenda.skipped.extend(inventory.uncallable(&agenda.calls, &build));
        agenda
            .excluded
            .extend(scope.shard.iter().flat_map(|shard| shard.others(&agenda.calls, planner)));
        crates.push(Instrumented {
            unit,
            planner,
            agenda,
            inventory,
            build,
            setting,
            is_shard: scope.shard.is_some(),
        });
    }
    Ok(crates)
}

impl Instrumented<'_> {
    /// The functions that can be called, in the order of their `TargetId`s.
    pub fn subjects(&self) -> Vec<Subject<'_>> {
        self.callable(false)
    }

    /// Those of this shard, or those of the `others`.
    fn callable(&self, others: bool) -> Vec<Subject<'_>> {
        let calls = self.agenda.calls.iter().enumerate();
        let calls = calls.filter(|(_, call)| {
            !self.agenda.skipped.contains_key(&call.function)
                && self.agenda.excluded.contains(&call.function) == others
        });
        let subjects = calls.filter_map(|(harness, call)| {
            let function = &self.planner.catalogue.functions[call.function.0];
            Some(Subject {
                harness,
                call,
                cookbook: &self.agenda.cookbook,
                function,
                entry: self.inventory.entry(call.function)?,
            })
        });
        subjects.collect()
    }

    fn generate(
        &self,
        project: &Project,
        effort: &Effort,
        progress: &Progress,
        prefix: Option<&str>,
        report: &mut Report,
    ) -> Result<Vec<Change>> {
        let (subjects, jobs) = (self.subjects(), effort.jobs.get());
        let from_tests =
            effort.seeds_from_tests.then(|| source::test_literals(&self.unit.package_root()));
        let problem = execute::problem(
            &subjects,
            &self.agenda.cookbook,
            &self.inventory,
            self.planner.sources,
            effort.seeding,
            &from_tests.unwrap_or_default(),
        );
        let mut pool =
            Pool::new(&self.setting, &problem, subjects.iter().map(|s| s.harness).collect(), jobs)?;

        let started = Instant::now();
        let own: Vec<_> =
            subjects.iter().flat_map(|subject| self.inventory.branches(subject.entry)).collect();
        let show = |covered: &BranchSet, evaluations| {
            progress.searching(
                own.iter().filter(|&&branch| covered.contains(branch)).count(),
                own.len(),
                evaluations,
            );
        };
        show(&BranchSet::default(), 0);
        let searched = execute::search(&mut pool, effort.search, show)?;
        report.seconds.search += started.elapsed().as_secs_f64();

        let started = Instant::now();
        progress.stage("shrinking");
        let mut builder = SuiteBuilder {
            pool: &mut pool,
            subjects: &subjects,
            build: &self.build,
            invocation: &self.unit.invocation,
        };
        let suite = builder.build(&searched.archives)?;
        progress.stage("verifying");
        let others = self.is_shard.then(|| self.callable(true));
        let layout = Layout::new(self.unit, self.planner, &subjects, others.as_deref())?;
        let verified =
            Verifier { project, layout: &layout, setting: &self.setting, jobs }.verify(suite)?;
        report.seconds.verify += started.elapsed().as_secs_f64();

        report.add(&Results {
            of: self,
            prefix,
            subjects: &subjects,
            problem: &problem,
            searched: &searched,
            verified: &verified,
        });
        Ok(verified.changes)
    }
}
