//! `sbst generate`: searches for inputs, and writes them as tests.

use std::time::Duration;

use anyhow::Result;

use super::deliver::{Delivery, Generation};
use super::tested_crate::TestedCrate;
use crate::analysis;
use crate::instrument::ProbedCrate;
use crate::model::{CrateOutcome, Regression, RunOutcome, SearchSettings, Seconds};
use crate::pipeline::{AuditedTests, Pipeline, Scope, VerifiedTests};
use crate::progress::Progress;
use crate::project::Project;
use crate::suite::SuiteBuilder;
use crate::summary::Results;
use crate::util::Stopwatch;

/// How hard to search, and with what.
#[derive(Clone, Copy)]
pub struct Effort {
    pub search: SearchSettings,
    pub seeding: bool,
    pub seeds_from_tests: bool,
    pub searches_mutants: bool,
}

pub fn run(project: &Project, scope: &Scope, effort: Effort, delivery: &Delivery) -> Result<()> {
    delivery.outputs.check_paths()?;
    delivery.deliver(project, scope, &find_tests(project, scope, effort)?)
}

/// Finds and verifies new tests for every selected crate, but writes nothing.
pub(super) fn find_tests(project: &Project, scope: &Scope, effort: Effort) -> Result<Generation> {
    let pipeline = Pipeline { project, scope, progress: &Progress::new() };
    let selected = pipeline.select_functions(scope.crates())?;
    let crates = pipeline.add_probes(&selected)?;
    let (audited, preparation) = pipeline.audit(&selected, &crates)?;

    let mut outcomes = Vec::new();
    let mut changes = Vec::new();
    let searched_crates = if preparation.stops_the_run() { &[] } else { &crates[..] };
    for (at, (probed, tests)) in searched_crates.iter().zip(&audited).enumerate() {
        let search = share_of_budget(effort.search, &outcomes, &crates[at..]);
        let effort = Effort { search, ..effort };
        let work = || test_crate(pipeline, probed, tests, effort, &preparation.regressions);
        let tested = TestedCrate::contained(probed, work)?;
        outcomes.push(tested.outcome);
        changes.extend(tested.changes);
    }
    let SearchSettings { seed, algorithm, .. } = effort.search;
    let outcome = RunOutcome::new(seed, algorithm.name(), scope.sandbox, preparation, outcomes);
    Ok(Generation { outcome, changes })
}

fn test_crate(
    pipeline: Pipeline,
    probed: &ProbedCrate,
    tests: &AuditedTests,
    effort: Effort,
    regressions: &[Regression],
) -> Result<TestedCrate> {
    let mut watch = Stopwatch::start();
    let mut seconds = Seconds::default();
    let targets = &probed.targets();
    let existing = &pipeline.trace(probed, targets, tests)?;
    let from_tests = match effort.seeds_from_tests {
        true => analysis::test_literals(&probed.unit.package_root(), &probed.secrets.hidden),
        false => Vec::new(),
    };
    let problem = &probed.problem(targets, effort.seeding, &from_tests);
    let pool = pipeline.workers(probed, targets, problem)?;
    seconds.verify += watch.lap();

    // A mutant may do what the real code never would, so none runs unconfined.
    let searches_mutants = effort.searches_mutants && probed.setup.is_confined;
    let searched = &pipeline.search(&pool, targets, effort.search, searches_mutants)?;
    seconds.search = watch.lap();

    pipeline.progress.stage("looking for inputs that catch bugs");
    let builder = SuiteBuilder::new(probed, &pool, targets, &existing.coverage, pipeline.progress);
    let mut candidates = builder.gather(&searched.archives)?;
    seconds.verify += watch.lap();
    if searches_mutants {
        let time = effort
            .search
            .time
            .map(|time| time.saturating_sub(Duration::from_secs_f64(seconds.search)));
        builder.search_mutants(
            &mut candidates,
            &searched.archives,
            SearchSettings { time, ..effort.search },
        )?;
    }
    seconds.mutation = watch.lap();

    let suite = builder.finish(candidates, Vec::new())?;
    let VerifiedTests { suite, files, changes } =
        pipeline.verify(probed, targets, existing, suite)?;
    seconds.verify += watch.lap();

    let results = Results {
        of: probed,
        targets,
        problem,
        searched,
        suite: &suite,
        files: &files,
        existing,
        regressions,
    };
    Ok(TestedCrate { outcome: CrateOutcome { seconds, ..results.of_search() }, changes })
}

/// The budget for the first of the `remaining` crates: its share, by the count of targets, of what
/// the crates that are `done` have left.
fn share_of_budget(
    whole: SearchSettings,
    done: &[CrateOutcome],
    remaining: &[ProbedCrate],
) -> SearchSettings {
    let counts: Vec<_> = remaining.iter().map(|probed| probed.targets().len()).collect();
    let share = counts[0] as f64 / counts.iter().sum::<usize>().max(1) as f64;
    let seconds = done.iter().fold(0.0, |sum, one| sum + one.seconds.search + one.seconds.mutation);
    let evaluations: u64 = done.iter().map(|one| one.evaluations).sum();
    SearchSettings {
        time: whole
            .time
            .map(|time| time.saturating_sub(Duration::from_secs_f64(seconds)).mul_f64(share)),
        evaluations: whole
            .evaluations
            .map(|most| (most.saturating_sub(evaluations) as f64 * share) as u64),
        ..whole
    }
}
