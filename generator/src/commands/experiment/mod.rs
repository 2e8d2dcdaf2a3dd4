//! `sbst experiment`: compares solvers over many seeds, and keeps the results.

mod bench;
mod host;
mod instances;
mod process;
mod tally;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use sbst_experiment::report::Report;
use sbst_experiment::{
    Contents, Experiment, Manifest, Mistake, Results, Run, Status, Store, conduct,
};

pub use bench::SOLVER_ARGUMENT;
pub use host::serve_solver;

use super::print::print;
use super::report_files;
use crate::error::{Advice, Exit};
use crate::instrument::ProbedCrate;
use crate::os;
use crate::pipeline::{Pipeline, Purpose, Scope};
use crate::progress::{self, Progress};
use crate::project::{CargoOptions, Project};
use crate::util::{self, counted, printable_lines, shown_path};
use bench::Bench;
use instances::Setup;

pub struct ExperimentRequest<'a> {
    /// The experiment's file, or a folder of results whose reports to make again.
    pub path: &'a Path,
    pub results: &'a Path,
    /// Whether to start again, even if the last run was interrupted.
    pub is_fresh: bool,
    /// Whether the built-in solvers run in this process.
    pub in_process: bool,
    /// Gives the scope for some targets of a project, with the limits of its `sbst.toml`.
    pub scope_of: &'a dyn Fn(&Project, &[String]) -> Result<Scope>,
}

pub fn run(request: &ExperimentRequest) -> Result<()> {
    if request.path.is_dir() {
        let results = Results::read(request.path).map_err(|error| {
            Exit::Usage.because(
                format!("{error:#}"),
                "name an experiment's YAML file, or one of its dated folders with a whole runs.jsonl",
            )
        })?;
        return publish(&results);
    }
    let results = make_runs(request).map_err(|error| match error.downcast::<Mistake>() {
        Ok(Mistake { line, message, help }) => {
            Exit::Usage.because(format!("{message}\n  --> {}:{line}", request.path.display()), help)
        }
        Err(other) => other,
    })?;
    publish(&results)
}

fn make_runs(request: &ExperimentRequest) -> Result<Results> {
    let experiment = Experiment::read(request.path)?;
    let progress = Progress::new();
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let prepared = prepare(&experiment, request, scratch.path(), &progress)?;
    let setup = scratch.path().join("setup");
    util::write(&setup, postcard::to_stdvec(&prepared)?)?;
    let mut bench = Bench::new(&experiment, &prepared, (!request.in_process).then_some(&setup))?;

    let home = request.results.join(experiment.name());
    let waiting = || progress::note("waiting for another run of this experiment");
    let turn = std::fs::create_dir_all(&home).and_then(|()| os::lock(&home, waiting));
    let _turn = turn.with_context(|| format!("cannot write in {}", home.display()))?;
    let manifest = Manifest::new(&experiment, prepared.instances(), request.in_process)?;
    let total = manifest.planned_runs();
    let mut store = open_store(&home, manifest, request.is_fresh)?;
    let mut done = store.results.runs.len() as u64;
    let tell = |run: &Run| {
        done += 1;
        progress.running(done, total);
        if let Some(error) = run.error.as_ref().filter(|_| run.status.is_failure()) {
            progress::note(&printable_lines(&format!(
                "{} failed on {} with seed {}: {error}",
                run.solver, run.instance, run.seed
            )));
        }
    };
    progress.stage("running the solvers");
    conduct(&mut store, &experiment.solvers, &mut bench, tell)?;
    Ok(store.results)
}

fn prepare(
    experiment: &Experiment,
    request: &ExperimentRequest,
    scratch: &Path,
    progress: &Progress,
) -> Result<Setup> {
    let mut prepared = Setup::new(experiment.solvers.clone());
    // For each entry of the file, the first mistake, until one of its crates gives an instance.
    let mut mistakes = BTreeMap::new();
    for source in &experiment.sources {
        let functions = match &source.contents {
            Contents::Selection(selection) => {
                prepared.add_selection(source, selection)?;
                continue;
            }
            Contents::Front(selection) => {
                prepared.add_front(source, selection)?;
                continue;
            }
            Contents::Own(problem) => {
                prepared.add_own(source, problem)?;
                continue;
            }
            Contents::Functions(functions) => functions,
        };
        let project =
            Project::open(CargoOptions::of(&source.path, functions.features.clone()), None)?;
        let scope = (request.scope_of)(&project, &functions.targets)?;
        let pipeline = Pipeline::new(&project, &scope, progress);
        let added = pipeline.select_functions(scope.crates()).and_then(|selected| {
            let crates = pipeline.add_probes(&selected, Purpose::Study)?;
            for reason in crates.iter().flat_map(ProbedCrate::skipped) {
                progress::note(&printable_lines(&format!("note: {reason}")));
            }
            prepared.add_functions(source, functions, &crates, scratch)
        });
        let mistake = match added.map_err(anyhow::Error::downcast::<Mistake>) {
            Ok(()) => {
                mistakes.insert(source.line, None);
                continue;
            }
            Err(Ok(mistake)) => mistake,
            Err(Err(error)) => match error.downcast_ref::<Advice>() {
                Some(Advice { exit: Exit::Usage, message, help }) => {
                    Mistake::new(source.line, format!("`instances`: {message}"), help)
                }
                _ => return Err(error),
            },
        };
        if experiment.sources.iter().filter(|other| other.line == source.line).count() > 1 {
            progress::note(&printable_lines(&format!(
                "note: {} is left out: {mistake}",
                source.name
            )));
        }
        mistakes.entry(source.line).or_insert(Some(mistake));
    }
    if let Some(mistake) = mistakes.into_values().flatten().next() {
        return Err(mistake.into());
    }
    Ok(prepared)
}

fn open_store(home: &Path, manifest: Manifest, is_fresh: bool) -> Result<Store> {
    let resumed = if is_fresh { Ok(None) } else { Store::resume(home, &manifest) };
    match resumed.map_err(|error| {
        Exit::Error
            .because(format!("{error:#}"), "mend or remove that line, or start again with --fresh")
    })? {
        Some(Ok(store)) => {
            let Results { folder, runs, .. } = &store.results;
            progress::note(&format!(
                "resuming {} after {}",
                folder.display(),
                counted(runs.len(), "run")
            ));
            return Ok(store);
        }
        Some(Err(reason)) => progress::note(&format!("note: {reason}, so this starts again")),
        None => {}
    }
    Store::create(home, manifest)
}

fn publish(results: &Results) -> Result<()> {
    let Report { files, text } = Report::new(results, results.previous().as_ref())?;
    for (name, _) in &files {
        let remedy = "put runs.jsonl in a folder of its own";
        report_files::check_replaceable(&results.folder.join(name), remedy)?;
    }
    for (name, text) in files {
        report_files::write_report(&results.folder.join(name), &text)?;
    }
    let page = shown_path(&results.folder.join("report.html"));
    print(|out| {
        writeln!(out, "{}\n\nThe whole report is {}", printable_lines(&text), page.display())
    })?;
    if results.runs.iter().all(|run| run.status != Status::Valid) {
        return Err(Exit::Error.because("no run was valid", "runs.jsonl has the `error` of each"));
    }
    Ok(())
}
