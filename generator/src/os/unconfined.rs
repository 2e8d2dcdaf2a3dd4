//! Stands in for `linux` on systems where sbst has no sandbox.

use std::path::{Path, PathBuf};
use std::process::Command;

use sbst::abi::TraceBuffer;
pub use tempfile::tempfile as memory_file;

const NONE: &str = "sbst has a sandbox only for Linux on x86-64 and AArch64";

pub fn confine_worker(
    _: &'static TraceBuffer,
    _: &Path,
    _: &[PathBuf],
    _: Option<&Path>,
) -> anyhow::Result<()> {
    anyhow::bail!(NONE)
}

pub fn confine_program(
    _: &[PathBuf],
    _: &Path,
    _: Option<&Path>,
) -> anyhow::Result<crate::model::Sandbox> {
    anyhow::bail!(NONE)
}

pub fn finish_loading() {}

pub fn return_to_the_package() {}

pub fn perturb_files(_: u64) {}

pub fn can_watch_changes() -> bool {
    false
}

pub fn watch_changes<T>(_: &Path, run: impl FnOnce() -> T) -> T {
    run()
}

pub fn end_with_parent(_: u32) -> std::io::Result<()> {
    Ok(())
}

pub fn tie_to_this_thread(_: &mut Command) {}

pub fn thread_count(_: u32) -> Option<usize> {
    None
}

pub fn peak_memory_of(_: u32) -> Option<u64> {
    None
}

pub fn time_waiting_for_a_core(_: u32) -> Option<std::time::Duration> {
    None
}

pub fn expose_random_calls() -> anyhow::Result<()> {
    Ok(())
}
