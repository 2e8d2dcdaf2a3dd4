//! The command line.

mod arguments;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;

use crate::error::Exit;
use crate::report::{self, Progress};
use crate::{output, pipeline, util};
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
    let (report, changes) =
        pipeline::generate(&arguments.scope(), &arguments.effort(), &Progress::new())?;
    if arguments.dry_run {
        print(|out| {
            changes.iter().try_for_each(|change| {
                writeln!(
                    out,
                    "// ==> {}\n{}",
                    util::shown_path(&change.path).display(),
                    change.text
                )
            })
        })?;
        report::show_report(&mut anstream::stderr(), &report)?;
    } else {
        output::write(&changes)?;
        print(|out| report::show_report(out, &report))?;
    }
    write_json(arguments.json.as_deref(), &report)?;
    if report.tests() == 0 {
        return Err(Exit::NoTests
            .because("no tests were generated", "the table above says why, for each function"));
    }
    Ok(ExitCode::SUCCESS)
}

fn list(arguments: &List) -> Result<ExitCode> {
    let functions = pipeline::list(&arguments.scope(), &Progress::new())?;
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
