//! The flags of `sbst regroup`.

use anyhow::Result;
use clap::Args;

use super::defaults;
use super::flags::LimitFlags;
use super::sandbox::choose_sandbox;
use crate::commands::regroup;
use crate::plan::Selection;
use crate::project::{CargoOptions, Project};

#[derive(Args)]
pub struct Arguments {
    /// Print the files instead of writing them
    #[arg(long)]
    dry_run: bool,
    /// Let the tests change files, use the network and start processes, unnoticed
    #[arg(long)]
    no_sandbox: bool,
    #[command(flatten)]
    cargo: CargoOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let sandbox = choose_sandbox(arguments.no_sandbox, false)?;
    let project = Project::open(arguments.cargo.clone(), None)?;
    let config = project.config(None)?;
    let limits = defaults::parse(&config.keys.limits, &config)?;
    let selection = Selection { all: true, targets: Vec::new() };
    let scope = LimitFlags::default().scope(&limits, selection, sandbox);
    regroup::run(&project, &scope, arguments.dry_run)
}
