//! The flags of `sbst experiment`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::defaults::plain_scope;
use super::sandbox::choose_sandbox;
use crate::commands::{ExperimentRequest, experiment};
use crate::project::Project;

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

pub fn run(arguments: &Arguments) -> Result<()> {
    let scope_of = |project: &Project, targets: &[String]| {
        plain_scope(project, targets, choose_sandbox(arguments.no_sandbox, true)?)
    };
    experiment::run(&ExperimentRequest {
        path: &arguments.path,
        results: &arguments.results,
        is_fresh: arguments.fresh,
        in_process: arguments.in_process,
        scope_of: &scope_of,
    })
}
