//! The flags of `sbst list`.

use anyhow::Result;
use clap::Args;

use super::flags::LimitFlags;
use crate::commands::list;
use crate::model::Sandbox;
use crate::plan::Selection;
use crate::project::{CargoOptions, Project};

#[derive(Args)]
pub struct Arguments {
    /// Show only the functions with this name, path or glob
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    #[command(flatten)]
    pub cargo: CargoOptions,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let project = Project::open(arguments.cargo.clone(), None)?;
    let selection =
        Selection { all: arguments.target.is_empty(), targets: arguments.target.clone() };
    let sandbox = super::sandbox::available_sandbox()?.unwrap_or(Sandbox::None);
    let limits = LimitFlags::default();
    list::run(&project, &limits.scope(&limits, selection, sandbox))
}
