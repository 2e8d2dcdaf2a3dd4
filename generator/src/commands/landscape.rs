//! `sbst landscape`: measures why the branches of one function are easy or hard to search for.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use sbst_search::landscape::Survey;
use sbst_search::{BranchId, TargetId};

use super::print::print;
use super::report_files;
use crate::error::Exit;
use crate::instrument::ProbedCrate;
use crate::model::{LandscapeOutcome, Target};
use crate::pipeline::{Pipeline, Purpose, Scope};
use crate::progress::Progress;
use crate::project::Project;
use crate::{report, summary};

pub struct LandscapeRequest<'a> {
    /// The settings of the survey. Its goals and arguments come from the function.
    pub survey: Survey,
    /// The names of the arguments to plot.
    pub over: &'a [String],
    pub time: Duration,
    pub json: &'a Option<PathBuf>,
    pub html: &'a Option<PathBuf>,
}

pub fn run(project: &Project, scope: &Scope, request: &LandscapeRequest) -> Result<()> {
    report_files::check_paths(&[("--json", request.json), ("--html", request.html)])?;
    let outcome = measure(project, scope, request)?;
    report_files::write_if_asked(request.json, || report::json(&outcome))?;
    report_files::write_if_asked(request.html, || Ok(report::landscape_html(&outcome)))?;
    print(|out| report::show_landscape(out, &outcome))
}

fn measure(
    project: &Project,
    scope: &Scope,
    request: &LandscapeRequest,
) -> Result<LandscapeOutcome> {
    let progress = Progress::new();
    let pipeline = Pipeline::new(project, scope, &progress);
    let selected = pipeline.select_functions(scope.crates())?;
    let crates = pipeline.add_probes(&selected, Purpose::Study)?;
    let (probed, target) = only_target(&crates)?;

    pipeline.progress.stage("measuring");
    let targets = std::slice::from_ref(&target);
    let problem = probed.problem(targets, true, &[]);
    let survey = Survey {
        goals: goals(&target)?,
        arguments: positions(&target, request.over)?,
        ..request.survey.clone()
    };
    let pool = pipeline.workers(probed, targets, &problem)?;
    let landscapes = pool.survey(TargetId(0), survey.clone(), request.time)?;
    summary::landscape_outcome(&target, &problem, &survey, &landscapes).ok_or_else(|| {
        Exit::Error.because(
            "the function is too slow, or crashes too often, to be measured",
            "allow more --time, or fewer --evaluations and --steps",
        )
    })
}

fn only_target<'a>(crates: &'a [ProbedCrate<'a>]) -> Result<(&'a ProbedCrate<'a>, Target<'a>)> {
    let each =
        crates.iter().flat_map(|one| one.targets().into_iter().map(move |target| (one, target)));
    let mut all: Vec<_> = each.collect();
    if all.len() > 1 {
        let names: Vec<_> = all.iter().map(|(_, target)| target.entry.label()).collect();
        return Err(Exit::Usage.because(
            "the target means more than one function",
            format!("name one of these: {}", names.join(", ")),
        ));
    }
    all.pop().ok_or_else(|| {
        let reason = crates.iter().flat_map(ProbedCrate::skipped).next();
        Exit::NoTests.because(
            reason.unwrap_or("the target cannot be called".into()),
            "`sbst list` shows those that can",
        )
    })
}

fn goals(Target { inventory, entry, .. }: &Target) -> Result<Vec<BranchId>> {
    let goals = inventory.branches(entry);
    if goals == [inventory.graph.entry(entry.probes[0])] {
        return Err(Exit::NoTests.because(
            format!("`{}` has no branches", entry.name),
            "`sbst list` shows how many each function has",
        ));
    }
    Ok(goals)
}

/// The position of each of the named arguments.
fn positions(target: &Target, over: &[String]) -> Result<Vec<usize>> {
    let names: Vec<_> = target.call.variations[0]
        .application
        .arguments
        .iter()
        .map(|one| one.name.as_str())
        .collect();
    let help = || format!("give one or two of these: {}", names.join(", "));
    if over.len() > 2 {
        return Err(Exit::Usage.because("a plot has two axes at most", help()));
    }
    let position = |name: &String| {
        let found = names.iter().position(|own| own == name);
        found.ok_or_else(|| {
            Exit::Usage.because(format!("`{}` has no argument `{name}`", target.entry.name), help())
        })
    };
    over.iter().map(position).collect()
}
