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
mod edits;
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
mod repair;
mod report;
mod schedule;
mod suite;
mod summary;
mod util;

use std::process::ExitCode;

/// Runs the command, or one of the helper processes that it starts as copies of itself.
pub fn main() -> ExitCode {
    let first = std::env::args_os().nth(1).unwrap_or_default();
    let roles = [instrument::LINKER_VARIABLE, project::RECORDS_VARIABLE].map(std::env::var_os);
    let result = match (first.to_str(), roles) {
        (Some(execute::WORKER_ARGUMENT), _) => execute::serve_worker(),
        (Some(execute::PREPARE_ARGUMENT), _) => execute::prepare_worker(),
        (Some(execute::CONFINE_ARGUMENT), _) => execute::run_confined(),
        (Some(execute::TRIAL_ARGUMENT), _) => execute::try_sandbox(),
        (Some(commands::SOLVER_ARGUMENT), _) => commands::serve_solver(),
        (_, [Some(linker), _]) => instrument::wrap_linker(&linker),
        (_, [_, Some(records)]) => project::wrap_rustc(records.as_ref()),
        _ => error::watch(cli::run),
    };
    result.unwrap_or_else(|error| error::report(&error).into())
}
