//! The flags of `sbst repair`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::search::{Opened, Running};
use crate::commands::repair::{self, RepairRequest};
use crate::error::Exit;
use crate::plan::Selection;

#[derive(Args)]
pub struct Arguments {
    /// The id of a finding, or a part of the name of a failing test [default: every test that fails]
    #[arg(value_name = "FINDING|TEST")]
    names: Vec<String>,
    /// Make the first patch in your sources, after a copy of them is kept
    #[arg(long)]
    apply: bool,
    /// Also write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    running: Running,
}

pub fn run(Arguments { names, apply, json, running }: &Arguments) -> Result<()> {
    if running.no_sandbox || super::sandbox::available_sandbox()?.is_err() {
        return Err(Exit::Usage.because(
            "`sbst repair` needs the sandbox, as an edit may do what your code never would",
            "run it without --no-sandbox, on a system that has one",
        ));
    }
    let Opened { project, scope, effort } =
        running.open(Selection { all: true, targets: Vec::new() }, None)?;
    repair::run(&project, &scope, effort, &RepairRequest { names, applies: *apply, json })
}
