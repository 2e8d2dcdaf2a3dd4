//! `sbst diff`: searches for inputs on which the project and an earlier version of it differ.

use std::io::Write;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::deliver::write_or_show;
use super::generate::Effort;
use super::outputs::Reports;
use super::print::print;
use super::report_files;
use super::watchdog::until_deadline;
use crate::error::{Exit, Faults};
use crate::files::FileChange;
use crate::instrument::ProbedCrate;
use crate::model::{ComparisonOutcome, HOW_TO_REPORT, Seconds, Side, Sides};
use crate::pipeline::{Pipeline, Scope, SelectedCrate, Version, Versions};
use crate::progress::Progress;
use crate::project::{Baseline, Crates, KeptLockFile, Project};
use crate::report;
use crate::summary::ComparisonResults;
use crate::util::{self, Stopwatch};

/// What to compare the project with, and what to make of the differences.
pub struct Comparison<'a> {
    pub baseline: Baseline,
    /// Whether the targets are only the functions in which a change may show.
    pub follows_changes: bool,
    /// The version whose behaviour the new tests are to state, if any are to be written.
    pub writes: Option<Side>,
    pub is_dry_run: bool,
    pub reports: &'a Reports,
}

/// What a run has finished so far.
#[derive(Default)]
struct Finished {
    outcome: ComparisonOutcome,
    changes: Vec<FileChange>,
}

pub fn run(
    project: &Project,
    scope: &Scope,
    effort: Effort,
    comparison: &Comparison,
) -> Result<()> {
    comparison.reports.check_paths(&None)?;
    let progress = Progress::new();
    let pipeline = Pipeline::new(project, scope, &progress);
    let lock_file = project.keep_lock_file()?;
    let conclude = |Finished { outcome: found, changes }, stopped_while| {
        // At the deadline, the process ends with nothing dropped.
        lock_file.restore();
        let mut outcome = ComparisonOutcome::new(
            effort.search.seed,
            scope.sandbox,
            comparison.baseline.to_string(),
        );
        outcome.add(found);
        conclude(project, comparison, &ComparisonOutcome { stopped_while, ..outcome }, &changes)
    };
    until_deadline(
        pipeline,
        |finished| compare_crates(pipeline, effort, comparison, &lock_file, finished),
        conclude,
    )
}

fn compare_crates(
    pipeline: Pipeline,
    effort: Effort,
    comparison: &Comparison,
    lock_file: &KeptLockFile,
    finished: &Mutex<Finished>,
) -> Result<()> {
    let finished = || finished.lock().unwrap_or_else(PoisonError::into_inner);
    let &Comparison { ref baseline, follows_changes, writes, .. } = comparison;
    let project = pipeline.project;
    pipeline.refuse_mistakes()?;
    pipeline.progress.stage("copying the baseline");
    let files = project.clock.paused(|| project.copy_baseline(baseline))?;
    // A change may be in a binary beside the library.
    let crates = if follows_changes { Crates::Every } else { pipeline.scope.crates() };
    let current = pipeline.parse_for_calls(crates)?;
    lock_file.note_the_build();
    let ignored = current.iter().flat_map(|it| it.secrets.placeholder_files()).collect();
    let earlier = project.open_baseline(files, &ignored)?;
    let versions = Versions::new(pipeline, (baseline, &earlier), follows_changes, writes);
    let selected = versions.select(current, crates)?;
    finished()
        .outcome
        .add(ComparisonOutcome { not_compared: selected.not_compared, ..Default::default() });
    finished().outcome.seconds.build = project.opened.elapsed().as_secs_f64();

    let counts =
        Vec::from_iter(selected.crates.iter().map(|it| it.current.functions.len().max(1) as f64));
    for (at, pair) in selected.crates.iter().enumerate() {
        let effort = Effort {
            search: effort.search.part(counts[at] / counts.iter().sum::<f64>()),
            ..effort
        };
        let versions = versions.with_share(counts[at] / counts[at..].iter().sum::<f64>());
        let name = || pair.current.parsed.unit.crate_name();
        let prefix = (counts.len() > 1).then(name);
        let faults = Faults::default();
        let compared = faults.contain("comparing", name, || {
            compare_crate(versions, pair, prefix, effort, (pipeline.scope, baseline))
        });
        let Finished { mut outcome, changes } = compared.transpose()?.unwrap_or_default();
        outcome.internal_errors.extend(faults.into_errors());
        outcome.internal_errors.extend_from_slice(&pair.current.parsed.catalogue.internal_errors);
        let mut finished = finished();
        finished.outcome.add(outcome);
        finished.changes.extend(changes);
    }
    Ok(())
}

fn compare_crate(
    stages: Versions,
    selected: &Sides<SelectedCrate>,
    prefix: Option<String>,
    effort: Effort,
    (scope, baseline): (&Scope, &Baseline),
) -> Result<Finished> {
    let mut watch = Stopwatch::start();
    let probed =
        &stages.add_probes(selected)?.map(|it| ProbedCrate { prefix: prefix.clone(), ..it });
    let versions = &Version::both(probed, effort.seeding);
    let private_names = versions.private_names();
    let build = watch.lap();

    let suspicions =
        stages.search(versions, &private_names, effort.search, effort.searches_mutants)?;
    let search = watch.lap();

    let differences = stages.differences(versions, &private_names, suspicions.inputs)?;
    let confirmed = Vec::from_iter(differences.confirmed.iter().map(|(one, _)| one));
    let written = stages.write_tests(versions, &selected.current.parsed.generated, &confirmed)?;
    let results = ComparisonResults {
        probed,
        targets: &versions.current.targets,
        changes: Sides::each(|side| &versions[side].changes),
        compared: &suspicions.compared,
        confirmed: &differences.confirmed,
        unconfirmed: &differences.unconfirmed,
        tests: &written.paths,
        baseline: &baseline.to_string(),
        has_every_change: scope.selection.all,
    };
    let seconds = Seconds { build, search, mutation: 0.0, verify: watch.lap() };
    let outcome = ComparisonOutcome { seconds, new_tests: written.tests, ..results.outcome() };
    Ok(Finished { outcome, changes: written.changes })
}

/// Writes the tests and the reports, shows the outcome, and fails if there is a difference or may be one unseen.
fn conclude(
    project: &Project,
    comparison: &Comparison,
    outcome: &ComparisonOutcome,
    changes: &[FileChange],
) -> Result<()> {
    let Comparison { is_dry_run, reports, writes, .. } = *comparison;
    write_or_show(changes, project, is_dry_run)?;
    report_files::write_if_asked(&reports.json, || report::json(outcome))?;
    report_files::write_if_asked(&reports.html, || {
        Ok(report::comparison_html(outcome, &project.title()))
    })?;
    report_files::write_if_asked(&reports.markdown, || Ok(report::comparison_markdown(outcome)))?;
    reports.write_annotations(project, |it| report::Annotations::of_comparison(outcome, it))?;
    let show = |out: &mut dyn Write| report::show_comparison(out, outcome, reports.details);
    if is_dry_run {
        show(&mut anstream::stderr())?
    } else {
        print(show)?
    }
    if !outcome.differences.is_empty() {
        let help = match writes {
            None => {
                "if that is a bug, --write adds a test that fails until it is fixed; if it was meant, --write=current pins it"
            }
            Some(Side::Baseline) => {
                "the tests fail until the code behaves as it did; where the change was meant, `sbst generate --accept` updates them"
            }
            Some(Side::Current) => {
                "the tests state the new behaviour; read them, and commit them with the change"
            }
        };
        Err(Exit::Differs.because(
            format!("found {}", util::counted(outcome.differences.len(), "difference")),
            help,
        ))
    } else if !outcome.internal_errors.is_empty() {
        Err(Exit::Error
            .because("an internal error kept some code from being compared", HOW_TO_REPORT))
    } else if outcome.stopped_while.is_some() {
        Err(Exit::NoTests.because(
            "there was no time to compare everything",
            "allow more time with --deadline, or do less with --target",
        ))
    } else if outcome.has_compared_nothing() {
        Err(Exit::NoTests
            .because("nothing that has changed could be compared", "the report above says why"))
    } else {
        Ok(())
    }
}
