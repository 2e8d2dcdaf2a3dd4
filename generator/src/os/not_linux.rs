//! What only Linux does or needs, as seccomp and its scheduler's statistics are its own.

use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::Duration;

pub use tempfile::tempfile as memory_file;

pub fn expose_random_calls() -> anyhow::Result<()> {
    Ok(())
}

pub fn finish_loading() {}

pub fn return_to_the_package() {}

pub fn watch_changes<T>(_: &Path, run: impl FnOnce() -> T) -> T {
    run()
}

pub fn is_a_trap(_: ExitStatus) -> bool {
    false
}

pub fn tie_to_this_thread(_: &mut Command) {}

pub fn time_waiting_for_a_core(_: u32) -> Option<Duration> {
    None
}
