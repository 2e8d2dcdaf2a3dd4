//! The `sbst` command, which generates tests that cover every branch of a crate.
//!
//! Data moves one way, through a folder for each stage:
//! `project → source, catalogue → plan → instrument → kept → execute → suite → verify → output, report`.
//! `bench` and `landscape` branch off after `instrument`. An exploration takes the place of the search.
//!
//! This library only serves the two binaries. It has no stable API.

mod bench;
mod catalogue;
mod cli;
mod config;
mod error;
mod execute;
mod fault;
mod instrument;
mod kept;
mod landscape;
mod libtest;
mod os;
mod output;
mod pipeline;
mod plan;
mod project;
mod report;
mod secrets;
mod shelf;
mod source;
mod suite;
mod util;
mod variant;
mod verify;

use std::process::ExitCode;

/// Runs the command, or one of the helper processes that it starts as copies of itself.
pub fn main() -> ExitCode {
    let first = std::env::args_os().nth(1);
    let result = if first.as_ref().is_some_and(|argument| argument == execute::WORKER_ARGUMENT) {
        execute::serve()
    } else if first.as_ref().is_some_and(|argument| argument == bench::SOLVER_ARGUMENT) {
        bench::serve()
    } else if first.is_some_and(|argument| argument == execute::CONFINE_ARGUMENT) {
        execute::run_confined()
    } else if let Some(records) = std::env::var_os(project::RECORDS_VARIABLE) {
        project::wrap_rustc(records.as_ref())
    } else {
        fault::watch(cli::run)
    };
    result.unwrap_or_else(|error| error::report(&error))
}
