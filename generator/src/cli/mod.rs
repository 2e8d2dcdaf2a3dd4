//! The command line: flags in, and an exit status out.

mod defaults;
mod diff;
mod experiment;
mod explore;
mod flags;
mod landscape;
mod list;
mod regroup;
mod repair;
mod sandbox;
mod search;

use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgAction, CommandFactory, Parser, Subcommand};

use crate::{commands, progress};
use search::{Generate, Search};

/// Generates tests that cover every branch of a Rust crate, by search.
#[derive(Parser)]
#[command(name = "sbst", bin_name = "sbst", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log each stage with its time, and each command that is run. Twice, also each worker
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Search for inputs that cover each branch, and write them as tests. This runs your code
    Generate(Box<Generate>),
    /// Show how a change alters behaviour, with a smallest input for each difference. This runs your code
    Diff(Box<diff::Arguments>),
    /// Search for a patch that mends a finding, or makes failing tests pass. This runs your code, with edits
    Repair(Box<repair::Arguments>),
    /// Fail if a search covers a branch that the project's tests do not. This writes no test
    Check(Box<Search>),
    /// Visit every state that a type can reach, and write a test for each branch. This runs your code
    Explore(Box<explore::Arguments>),
    /// Show each function, its branch count, and why it would be skipped
    List(Box<list::Arguments>),
    /// Move the tests that older versions wrote into a file for each module or type. This runs them
    Regroup(Box<regroup::Arguments>),
    /// Compare algorithms over many seeds, with statistics
    Experiment(experiment::Arguments),
    /// Show why the branches of a function are easy or hard to search for. This runs your code
    Landscape(Box<landscape::Arguments>),
    /// Print the completions for a shell
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
}

pub fn run() -> Result<ExitCode> {
    // Cargo passes the name of a subcommand on to it.
    let words = std::env::args_os().enumerate().filter(|(at, word)| !(*at == 1 && word == "sbst"));
    let Cli { command, verbose } = Cli::parse_from(words.map(|(_, word)| word));
    progress::start_log(verbose)?;
    match command {
        Command::Generate(arguments) => search::generate(&arguments),
        Command::Diff(arguments) => diff::run(&arguments),
        Command::Repair(arguments) => repair::run(&arguments),
        Command::Check(arguments) => search::check(&arguments),
        Command::Explore(arguments) => explore::run(&arguments),
        Command::List(arguments) => list::run(&arguments),
        Command::Regroup(arguments) => regroup::run(&arguments),
        Command::Experiment(arguments) => experiment::run(&arguments),
        Command::Landscape(arguments) => landscape::run(&arguments),
        Command::Completions { shell } => completions(shell),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "sbst", &mut script);
    commands::print(|out| out.write_all(&script))
}
