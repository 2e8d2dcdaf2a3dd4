//! The command line.

mod arguments;
mod defaults;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use crate::error::Exit;
use crate::os::Sandbox;
use crate::output::Change;
use crate::project::Project;
use crate::report::{self, Progress, Report};
use crate::{execute, output, pipeline, util};
use arguments::{Cli, Command, Generate, List};

pub fn run() -> Result<ExitCode> {
    // Cargo passes the name of a subcommand on to it.
    let words = std::env::args_os().enumerate().filter(|(at, word)| !(*at == 1 && word == "sbst"));
    match Cli::parse_from(words.map(|(_, word)| word)).command {
        Command::Generate(arguments) => generate(&arguments),
        Command::List(arguments) => list(&arguments),
    }
}

fn generate(arguments: &Generate) -> Result<ExitCode> {
    let sandbox = sandbox(arguments)?;
    let project =
        Project::open(arguments.cargo.clone(), arguments.shard.map(|shard| shard.number))?;
    let config = project.config(None)?;
    let (scope, effort) = (arguments.scope(sandbox, &config)?, arguments.effort(&config)?);
    let deliver = |changes: &[Change]| match arguments.dry_run {
        true => print(|out| changes.iter().try_for_each(|change| show_change(out, change))),
        false => {
            let replaced = changes.iter().filter(|change| change.replaces_tests()).count();
            output::write(changes).inspect(|()| if replaced > 0 {
let files = util::counted(replaced, "file");
anstream::eprintln!("note: replaced {files} of earlier tests; check that each changed value was meant");
})
        }
    };
    let report = pipeline::generate(&project, &scope, &effort, Progress::new(), deliver)?;
    match arguments.dry_run {
        true => report::show_report(&mut anstream::stderr(), &report)?,
        false => print(|out| report::show_report(out, &report))?,
    }
    write_json(arguments.json.as_deref(), &report)?;
    check(&report, arguments).map(|()| ExitCode::SUCCESS)
}

fn sandbox(arguments: &Generate) -> Result<Sandbox> {
    if arguments.no_sandbox {
        return Ok(Sandbox::None);
    }
    execute::available_sandbox().or_else(|reason| {
        let message = format!("there is no sandbox here: {reason}");
        if arguments.selects_unnamed_functions() {
            let help =
                "name functions that you know to be harmless with --target, or give --no-sandbox";
            return Err(Exit::Error.because(message, help));
        }
        anstream::eprintln!("warning: {message}. Your code runs unconfined");
        Ok(Sandbox::None)
    })
}

fn show_change(out: &mut dyn Write, change: &Change) -> io::Result<()> {
    writeln!(out, "// ==> {}\n{}", util::shown_path(&change.path).display(), change.text)
}

/// The conditions that give a finished run a status of its own.
fn check(report: &Report, arguments: &Generate) -> Result<()> {
    let bugs = report.findings.iter().filter(|finding| !finding.deliberate).count();
    let (covered, branches) = report.coverage();
    let percent = 100.0 * covered as f64 / branches.max(1) as f64;
    // The other shards may have had all the functions that there are.
    if report.tests() == 0 && arguments.shard.is_none() {
        Err(Exit::NoTests
            .because("no tests were generated", "the report above says why, for each function"))
    } else if arguments.deny_findings && bugs > 0 {
        let message = format!("found {}", util::counted(bugs, "likely bug"));
        Err(Exit::Findings
            .because(message, "run a reproduction with `cargo test NAME -- --ignored`"))
    } else if let Some(least) = arguments.min_coverage.filter(|&least| percent < least) {
        let message =
            format!("{percent:.1}% of the branches are covered, which is less than {least}%");
        Err(Exit::LowCoverage.because(message, "see the branches above, or allow more --time"))
    } else {
        Ok(())
    }
}

fn list(arguments: &List) -> Result<ExitCode> {
    let project = Project::open(arguments.cargo.clone(), None)?;
    let functions = pipeline::list(
        &project,
        &arguments.scope(execute::available_sandbox().unwrap_or(Sandbox::None)),
        &Progress::new(),
    )?;
    if functions.is_empty() {
        anstream::eprintln!("there are no functions in this build; are some behind a feature?");
    }
    print(|out| report::show_list(out, &functions))?;
    Ok(ExitCode::SUCCESS)
}

/// A reader that has stopped reading, such as `head`, is no error.
fn print(show: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match show(&mut anstream::stdout().lock()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot print")
        }
        _ => Ok(()),
    }
}

fn write_json(path: Option<&Path>, report: &impl serde::Serialize) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let text = serde_json::to_string_pretty(report)? + "\n";
    output::write_atomically(path, &text)
        .with_context(|| format!("cannot write {}", path.display()))
}
