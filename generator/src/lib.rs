//! The `sbst` command, which generates tests that cover every branch of a crate.
//!
//! Data moves one way, through a folder for each stage:
//! `project → analysis → plan → instrument → existing → execute → suite → files → summary → report`.
//! The stages hand each other the plain data of `model`, and each of the `commands` lists the ones
//! that it needs. `docs/architecture.md` gives the order in which modules may import each other.
//!
//! This library only serves the two binaries. It has no stable API.

mod analysis;
mod cli;
mod codegen;
mod commands;
mod config;
mod error;
mod execute;
mod existing;
mod files;
mod instrument;
mod model;
mod os;
mod pipeline;
mod plan;
mod progress;
mod project;
mod report;
mod schedule;
mod suite;
mod summary;
mod util;

use std::process::ExitCode;

/// Runs the command, or one of the helper processes that it starts as copies of itself.
pub fn main() -> ExitCode {
    let first = std::env::args_os().nth(1);
    let result = if first.as_ref().is_some_and(|argument| argument == execute::WORKER_ARGUMENT) {
        execute::serve_worker()
    } else if first.as_ref().is_some_and(|argument| argument == commands::SOLVER_ARGUMENT) {
        commands::serve_solver()
    } else if first.is_some_and(|argument| argument == execute::CONFINE_ARGUMENT) {
        execute::run_confined()
    } else if let Some(records) = std::env::var_os(project::RECORDS_VARIABLE) {
        project::wrap_rustc(records.as_ref())
    } else {
        error::watch(cli::run)
    };
    result.unwrap_or_else(|error| error::report(&error).into())
}
