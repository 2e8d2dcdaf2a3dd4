//! `sbst repair`: searches for patches that make failing tests pass.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;

use super::deliver::write_or_show;
use super::generate::Effort;
use super::print::print;
use super::report_files;
use super::watchdog::until_deadline;
use crate::error::Exit;
use crate::files::FileChange;
use crate::model::{FailingTest, FailureKind, Limits, Patch, RepairOutcome, SearchSettings};
use crate::pipeline::{Pipeline, Scope};
use crate::progress::Progress;
use crate::project::Project;
use crate::repair::{Repaired, Search, Survey, Suspicion};
use crate::{edits, report, util};

/// The search of one attack, if it was given no budget.
const TIME_OF_AN_ATTACK: Duration = Duration::from_secs(2);
/// Where the bug is a hang, many inputs take all their steps. So an attack allows so many times fewer.
const IMPATIENCE: u64 = 100;

pub struct RepairRequest<'a> {
    /// The tests or the findings to repair.
    pub names: &'a [String],
    pub applies: bool,
    pub json: &'a Option<PathBuf>,
}

/// What a run has finished so far.
#[derive(Default)]
struct Finished {
    outcome: RepairOutcome,
    /// The files of the best patch, before and after.
    best: BTreeMap<PathBuf, [String; 2]>,
}

pub fn run(
    project: &Project,
    scope: &Scope,
    effort: Effort,
    request: &RepairRequest,
) -> Result<()> {
    report_files::check_paths(&[("--json", request.json)])?;
    let progress = Progress::new();
    let pipeline = Pipeline::new(project, scope, &progress);
    until_deadline(
        pipeline,
        |finished| repair(pipeline, effort, request.names, finished),
        |Finished { outcome, best }, stopped_while| {
            let seconds = project.opened.elapsed().as_secs_f64();
            conclude(project, request, RepairOutcome { seconds, stopped_while, ..outcome }, best)
        },
    )
}

fn repair(
    pipeline: Pipeline,
    effort: Effort,
    names: &[String],
    finished: &Mutex<Finished>,
) -> Result<()> {
    let finished = || finished.lock().unwrap_or_else(PoisonError::into_inner);
    let Pipeline { project, scope, progress, schedule } = pipeline;
    let SearchSettings { seed, time, evaluations, .. } = effort.search;
    finished().outcome = RepairOutcome::new(seed, scope.sandbox);
    let parsed = pipeline.parse_for_repair()?;
    let workspace = &pipeline.workspace(&parsed)?;

    progress.stage("running the tests");
    let survey = Survey::new(workspace, names)?;
    let suspicion = &Suspicion::new(&workspace.code, &survey);
    finished().outcome = RepairOutcome {
        failing_tests: survey
            .bugs
            .iter()
            .map(|it| FailingTest { test: it.name.clone(), message: it.message.clone() })
            .collect(),
        passing_tests: survey.tests.all.iter().filter(|it| it.role.passes_now()).count(),
        suspicious: suspicion.lines(&workspace.code),
        notes: survey.notes.clone(),
        ..RepairOutcome::new(seed, scope.sandbox)
    };

    let settings = SearchSettings {
        time: time.or(evaluations.is_none().then_some(TIME_OF_AN_ATTACK)),
        ..effort.search
    };
    let hangs = survey.bugs.iter().any(|it| it.failure.kind == FailureKind::Hang);
    let steps = (scope.limits.steps / if hangs { IMPATIENCE } else { 1 }).max(1);
    let scope = &Scope { limits: Limits { steps, ..scope.limits }, ..scope.clone() };
    let attacker = &|texts| {
        Pipeline { scope, ..pipeline.with_share(0.6) }.attack(texts, settings, effort.seeding)
    };
    let search = Search { workspace, suspicion, attacker, progress, schedule, seed };
    let Repaired { patches, candidates, refuted, has_untried } = search.run(survey)?;

    let Finished { outcome, best } = &mut *finished();
    (outcome.candidates, outcome.refuted) = (candidates, refuted);
    outcome.notes.extend(
        (has_untried && patches.is_empty())
            .then(|| "not every edit was tried; --deadline allows more time".into()),
    );
    for (number, (patch, texts)) in (1..).zip(patches) {
        let of_a_file = |(path, [old, new]): (&PathBuf, &[String; 2])| {
            let path = path.strip_prefix(project.repository()).unwrap_or(path);
            edits::unified_diff(&util::with_slashes(path), old, new)
        };
        let file = util::shown_path(&project.patch_folder().join(format!("{number}.patch")));
        outcome.patches.push(Patch { file, diff: texts.iter().map(of_a_file).collect(), ..patch });
        if number == 1 {
            *best = texts;
        }
    }
    Ok(())
}

/// Saves the patches, applies the best if that is asked for, shows the outcome, and fails if there is none.
fn conclude(
    project: &Project,
    request: &RepairRequest,
    mut outcome: RepairOutcome,
    best: BTreeMap<PathBuf, [String; 2]>,
) -> Result<()> {
    util::fresh_folder(&project.patch_folder())?;
    outcome.patches.iter().try_for_each(|it| util::write(&it.file, &it.diff))?;
    let edited =
        best.iter().find(|(path, [old, _])| util::read_text(path).ok().as_ref() != Some(old));
    let edited = edited.filter(|_| request.applies).map(|(path, _)| util::shown_path(path));
    outcome.applied = request.applies && !best.is_empty() && edited.is_none();
    if outcome.applied {
        let changes = best.into_iter().map(|(path, [_, new])| FileChange {
            path,
            text: Some(new),
            replaces: true,
        });
        write_or_show(&Vec::from_iter(changes), project, false)?;
    }
    report_files::write_if_asked(request.json, || report::json(&outcome))?;
    print(|out| report::show_repair(out, &outcome))?;
    if let Some(path) = edited {
        let message =
            format!("{} has changed during the run, so no patch was applied", path.display());
        return Err(Exit::Error.because(message, "run sbst again"));
    }
    let help = match outcome.failing_tests.len() {
        _ if outcome.stopped_while.is_some() => "allow more time with --deadline",
        _ if outcome.suspicious.is_empty() => {
            "the failing tests reach no function that sbst can edit; if the bug is in another package, add it with -p"
        }
        1 => "the lines above are the likeliest to have the bug",
        _ => {
            "the lines above are the likeliest to have the bug; if the tests show several bugs, name those of one"
        }
    };
    if outcome.patches.is_empty() {
        Err(Exit::NoPatch.because("found no patch", help))
    } else {
        Ok(())
    }
}
