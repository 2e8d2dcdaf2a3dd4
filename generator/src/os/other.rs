//! Stands in for `linux` on systems where sbst has no sandbox.

use std::path::Path;
use std::process::Command;

use sbst::abi::TraceBuffer;
pub use tempfile::tempfile as scratch_file;

pub fn confine(_: Option<&'static TraceBuffer>) -> anyhow::Result<super::Sandbox> {
    anyhow::bail!("sbst has a sandbox only for Linux on x86-64 and AArch64")
}

pub fn watch_reads(_: &Path) {}

pub fn tie_to_this_thread(_: &mut Command) {}

pub fn thread_count(_: u32) -> Option<usize> {
    None
}

pub fn peak_memory_of(_: u32) -> Option<u64> {
    None
}
