//! Asks git about the project.

mod changes;
mod export;
mod ignored;
mod repository;

use std::process::{Command, Stdio};

use anyhow::Result;

pub use changes::{Base, Blob, OldFiles};
pub use export::Revision;
pub use ignored::Tree;

use crate::progress::Logged;

fn run(git: &mut Command) -> Result<Vec<u8>, String> {
    let output = git.stdin(Stdio::null()).logged_output();
    let output = output.map_err(|error| format!("cannot run git: {error}"))?;
    let said =
        || String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: ").into();
    if output.status.success() { Ok(output.stdout) } else { Err(said()) }
}
