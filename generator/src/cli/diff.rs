//! The flags of `sbst diff`.

use std::path::PathBuf;

use anyhow::Result;
use cargo_metadata::semver::Version;
use clap::Args;

use super::search::{Opened, Running};
use crate::commands::Reports;
use crate::commands::diff::{self, Comparison};
use crate::model::Side;
use crate::plan::Selection;
use crate::project::Baseline;

#[derive(Args)]
pub struct Arguments {
    /// Compare with this git revision [default: HEAD]
    #[arg(long, value_name = "REV", group = "baseline")]
    baseline_rev: Option<String>,
    /// Compare with this published version
    #[arg(long, value_name = "X.Y.Z", group = "baseline")]
    baseline_version: Option<Version>,
    /// Compare with the project in this folder
    #[arg(long, value_name = "DIR", group = "baseline")]
    baseline_root: Option<PathBuf>,
    /// A function's name or path, or a glob such as 'dates::*' [default: the public functions that can reach a change]
    #[arg(long, value_name = "NAME")]
    target: Vec<String>,
    /// Compare a library's whole public API, or every function of a binary, changed or not
    #[arg(long)]
    all: bool,
    /// Add a test for each difference, which states what this version does [default: baseline]
    #[arg(long, value_name = "VERSION", require_equals = true)]
    write: Option<Option<Side>>,
    /// Print the files instead of writing them
    #[arg(long, requires = "write")]
    dry_run: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    running: Running,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { baseline_rev, baseline_version, baseline_root, target, all, .. } = arguments;
    let selection = Selection { all: *all || target.is_empty(), targets: target.clone() };
    let Opened { project, scope, effort } = arguments.running.open(selection, None)?;
    let baseline = match (baseline_version, baseline_root) {
        (Some(version), _) => Baseline::Published(version.clone()),
        (_, Some(folder)) => Baseline::Folder(folder.clone()),
        _ => Baseline::Revision(baseline_rev.as_deref().unwrap_or("HEAD").into()),
    };
    let comparison = Comparison {
        baseline,
        follows_changes: !all && target.is_empty(),
        writes: arguments.write.map(|side| side.unwrap_or(Side::Baseline)),
        is_dry_run: arguments.dry_run,
        reports: &arguments.reports,
    };
    diff::run(&project, &scope, effort, &comparison)
}
