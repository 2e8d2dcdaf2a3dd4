//! Stands in on a Unix for which sbst has no sandbox.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use sbst::abi::TraceBuffer;

pub use super::not_linux::*;
use crate::model::{RunSetup, Sandbox};

pub fn try_sandbox(_: bool) -> Result<Sandbox> {
    bail!("sbst has one only for macOS, Windows, and Linux on x86-64 and AArch64")
}

pub fn confine_worker(_: &RunSetup, _: &'static TraceBuffer, _: Option<&Path>) -> Result<()> {
    try_sandbox(true).map(drop)
}

pub fn confine_program(_: Sandbox, _: &[PathBuf], _: &Path, _: Option<&Path>) -> Result<()> {
    try_sandbox(true).map(drop)
}

pub fn has_scratch(_: Sandbox) -> bool {
    false
}

pub fn perturb_files(_: u64) {}

pub fn end_with_parent(_: u32) -> std::io::Result<()> {
    Ok(())
}

pub fn thread_count(_: u32) -> Option<usize> {
    None
}

pub fn peak_memory_of(_: u32) -> Option<u64> {
    None
}
