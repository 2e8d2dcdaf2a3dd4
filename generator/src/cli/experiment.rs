//! `sbst experiment`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Args;
use sbst_experiment::report::Report;
use sbst_experiment::{
    Contents, Experiment, Manifest, Mistake, Results, Run, Status, Store, conduct,
};

use super::arguments::plain_scope;
use super::report_files;
use crate::bench::{Bench, Setup};
use crate::error::{Advice, Exit};
use crate::project::{CargoOptions, Project};
use crate::report::Progress;
use crate::util::{counted, printable_lines, shown_path};
use crate::{os, pipeline, util};

#[derive(Args)]
pub struct Arguments {
    /// The experiment's YAML file, or a folder of results whose reports to make again
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// Where the results go
    #[arg(long, value_name = "FOLDER", default_value = "results")]
    results: PathBuf,
    /// Start again, even if the last run was interrupted
    #[arg(long)]
    fresh: bool,
    /// Give the built-in solvers no process of their own, for debugging
    #[arg(long)]
    in_process: bool,
    /// Let the crates' code change files, use the network and start processes
    #[arg(long)]
    no_sandbox: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    if arguments.path.is_dir() {
        let results = Results::read(&arguments.path).map_err(|error| {
            Exit::Usage.because(
                format!("{error:#}"),
                "name an experiment's YAML file, or one of its dated folders with a whole runs.jsonl",
            )
        })?;
        return publish(&results);
    }
    let results = make_runs(arguments).map_err(|error| match error.downcast::<Mistake>() {
        Ok(Mistake { line, message, help }) => Exit::Usage
            .because(format!("{message}\n  --> {}:{line}", arguments.path.display()), help),
        Err(other) => other,
    })?;
    publish(&results)
}

fn make_runs(arguments: &Arguments) -> Result<Results> {
    let (experiment, progress) = (Experiment::read(&arguments.path)?, Progress::new());
    let scratch = tempfile::tempdir().context("cannot create a temporary folder")?;
    let prepared = prepare(&experiment, arguments, scratch.path(), &progress)?;
    let setup = scratch.path().join("workshop");
    util::write(&setup, postcard::to_stdvec(&prepared)?)?;
    let mut bench = Bench::new(&experiment, &prepared, (!arguments.in_process).then_some(&setup))?;

    let home = arguments.results.join(experiment.name());
    let waiting = || progress.note("waiting for another run of this experiment");
    let turn = std::fs::create_dir_all(&home).and_then(|()| os::lock(&home, waiting));
    let _turn = turn.with_context(|| format!("cannot write in {}", home.display()))?;
    let manifest = Manifest::new(&experiment, prepared.instances(), arguments.in_process)?;
    let (total, mut store) =
        (manifest.planned_runs(), open_store(&home, manifest, arguments.fresh, &progress)?);
    let mut done = store.results.runs.len() as u64;
    let tell = |run: &Run| {
        done += 1;
        progress.running(done, total);
        if let Some(error) = run.error.as_ref().filter(|_| run.status.is_failure()) {
            progress.note(&printable_lines(&format!(
                "{} failed on {} with seed {}: {error}",
                run.solver, run.instance, run.seed
            )));
        }
    };
    conduct(&mut store, &experiment.solvers, &mut bench, tell)?;
    Ok(store.results)
}

fn prepare(
    experiment: &Experiment,
    arguments: &Arguments,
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
            Contents::Functions(functions) => functions,
        };
        let cargo = CargoOptions::of(&source.path, functions.features.clone());
        let (project, sandbox) =
            (Project::open(cargo.clone(), None)?, super::sandbox(arguments.no_sandbox, true)?);
        let scope = plain_scope(&cargo, &functions.targets, sandbox, &project.config(None)?)?;
        let added = pipeline::study(&project, &scope, progress, |crates| {
            crates
                .iter()
                .flat_map(|one| one.skipped())
                .for_each(|reason| progress.note(&printable_lines(&format!("note: {reason}"))));
            prepared.add_functions(source, functions, crates, scratch)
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
            progress
                .note(&printable_lines(&format!("note: {} is left out: {mistake}", source.name)));
        }
        mistakes.entry(source.line).or_insert(Some(mistake));
    }
    if let Some(mistake) = mistakes.into_values().flatten().next() {
        return Err(mistake.into());
    }
    Ok(prepared)
}

fn open_store(
    home: &Path,
    manifest: Manifest,
    is_fresh: bool,
    progress: &Progress,
) -> Result<Store> {
    let resumed = if is_fresh { Ok(None) } else { Store::resume(home, &manifest) };
    match resumed.map_err(|error| {
        Exit::Error
            .because(format!("{error:#}"), "mend or remove that line, or start again with --fresh")
    })? {
        Some(Ok(store)) => {
            let Results { folder, runs, .. } = &store.results;
            progress.note(&format!(
                "resuming {} after {}",
                folder.display(),
                counted(runs.len(), "run")
            ));
            return Ok(store);
        }
        Some(Err(reason)) => progress.note(&format!("note: {reason}, so this starts again")),
        None => {}
    }
    Store::create(home, manifest)
}

fn publish(results: &Results) -> Result<ExitCode> {
    let Report { files, text } = Report::new(results, results.previous().as_ref())?;
    for (name, _) in &files {
        let remedy = "put runs.jsonl in a folder of its own";
        report_files::check_replaceable(&results.folder.join(name), remedy)?;
    }
    for (name, text) in files {
        report_files::write(&results.folder.join(name), &text)?;
    }
    let page = shown_path(&results.folder.join("report.html"));
    super::print(|out| {
        writeln!(out, "{}\n\nThe whole report is {}", printable_lines(&text), page.display())
    })?;
    if results.runs.iter().all(|run| run.status != Status::Valid) {
        return Err(Exit::Error.because("no run was valid", "runs.jsonl has the `error` of each"));
    }
    Ok(ExitCode::SUCCESS)
}
