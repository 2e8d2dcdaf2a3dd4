//! `sbst generate`: searches for inputs, and writes them as tests.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::deliver::{Delivery, Generation};
use super::tested_crate::TestedCrate;
use super::watchdog::until_deadline;
use crate::analysis;
use crate::execute::SavedSearch;
use crate::files::FileChange;
use crate::instrument::ProbedCrate;
use crate::model::{CrateOutcome, Preparation, Regression, RunOutcome, SearchSettings, Seconds};
use crate::pipeline::{AuditedTests, Pipeline, Scope, VerifiedTests};
use crate::progress::Progress;
use crate::project::Project;
use crate::summary::Results;
use crate::util::{self, Stopwatch};

/// How hard to search, and with what.
#[derive(Clone, Copy)]
pub struct Effort {
    pub search: SearchSettings,
    pub seeding: bool,
    pub seeds_from_tests: bool,
    pub searches_mutants: bool,
    /// How many new tests may be written.
    pub most_tests: Option<usize>,
}

pub fn run(project: &Project, scope: &Scope, effort: Effort, delivery: &Delivery) -> Result<()> {
    delivery.outputs.check_paths()?;
    find_tests(project, scope, effort, |generation| delivery.deliver(project, scope, &generation))
}

/// What a run has finished so far.
#[derive(Default)]
struct Finished {
    preparation: Preparation,
    outcomes: Vec<CrateOutcome>,
    changes: Vec<FileChange>,
}

/// Finds and verifies new tests for every selected crate, and hands them to `conclude`.
pub(super) fn find_tests(
    project: &Project,
    scope: &Scope,
    effort: Effort,
    conclude: impl Fn(Generation) -> Result<()> + Sync,
) -> Result<()> {
    let progress = Progress::new();
    let pipeline = Pipeline::new(project, scope, &progress);
    let conclude = |Finished { mut preparation, outcomes, changes }, stopped_while: Option<_>| {
        if stopped_while.is_some() {
            // An accepted change is written only with the new tests of its crate.
            let files: Vec<_> = changes.iter().map(|one| util::shown_path(&one.path)).collect();
            preparation.regressions.retain(|one| !one.is_accepted || files.contains(&one.file));
        }
        let SearchSettings { seed, algorithm, .. } = effort.search;
        let mut outcome =
            RunOutcome::new(seed, algorithm.name(), scope.sandbox, preparation, outcomes);
        outcome.unfinished.stopped_while = stopped_while;
        conclude(Generation { outcome, changes })
    };
    until_deadline(pipeline, |finished| test_crates(pipeline, effort, finished), conclude)
}

fn test_crates(pipeline: Pipeline, effort: Effort, finished: &Mutex<Finished>) -> Result<()> {
    let finished = || finished.lock().unwrap_or_else(PoisonError::into_inner);
    let selected = pipeline.select_functions(pipeline.scope.crates())?;
    let crates = pipeline.add_probes_for_tests(&selected)?;
    let (audited, preparation) = pipeline.audit(&selected, &crates)?;
    let regressions = preparation.regressions.clone();
    let searched_crates = if preparation.stops_the_run() { &[] } else { &crates[..] };
    finished().preparation = preparation;

    let counts: Vec<_> =
        crates.iter().map(|probed| probed.plan.own_targets().count().max(1)).collect();
    for (at, (probed, tests)) in searched_crates.iter().zip(&audited).enumerate() {
        let share = counts[at] as f64 / counts[at..].iter().sum::<usize>() as f64;
        let search = share_of_budget(effort.search, &finished().outcomes, share);
        let most_tests =
            effort.most_tests.map(|it| share_of_tests(it, &finished().outcomes, share));
        let effort = Effort { search, most_tests, ..effort };
        let work = || test_crate(pipeline.with_share(share), probed, tests, effort, &regressions);
        let tested = TestedCrate::contained(probed, work)?;
        let mut finished = finished();
        finished.outcomes.push(tested.outcome);
        finished.changes.extend(tested.changes);
    }
    Ok(())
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
    let targets = &probed.targets_and_laws();
    let existing = &pipeline.trace(probed, targets, tests)?;
    let from_tests = match effort.seeds_from_tests {
        true => analysis::test_literals(&probed.unit.package_root(), &probed.secrets.hidden),
        false => Vec::new(),
    };
    let problem = &probed.problem(targets, effort.seeding, &from_tests);
    let pool = pipeline.workers(probed, targets, problem)?;
    seconds.verify += watch.lap();

    // A mutant may do what the real code never would, so none runs unconfined.
    let searches_mutants = effort.searches_mutants && probed.setup.sandbox.is_confined();
    let saved = SavedSearch::open(&probed.unit.folder);
    let searched = &pipeline.search(&pool, targets, saved, effort.search, searches_mutants)?;
    seconds.search = watch.lap();

    pipeline.progress.stage("looking for inputs that catch bugs");
    let mut builder = pipeline.suite_builder(probed, &pool, targets, existing);
    let mut candidates = builder.gather(&searched.archives)?;
    builder.add_broken_laws(&mut candidates, &searched.archives_of_laws)?;
    builder.focus_on_calls(probed, &candidates);
    seconds.verify += watch.lap();
    if searches_mutants {
        builder.search_mutants(&mut candidates, searched, effort.search)?;
    }
    seconds.mutation = watch.lap();

    let suite = builder.finish(candidates, Vec::new(), effort.most_tests)?;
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

/// The next crate's `share` of the search that the crates that are `done` have left.
fn share_of_budget(whole: SearchSettings, done: &[CrateOutcome], share: f64) -> SearchSettings {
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

fn share_of_tests(most: usize, done: &[CrateOutcome], share: f64) -> usize {
    let written: usize = done.iter().map(|one| one.new_tests.len()).sum();
    (most.saturating_sub(written) as f64 * share).ceil() as usize
}
