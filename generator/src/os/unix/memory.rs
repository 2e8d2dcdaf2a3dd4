//! How much memory this process has used.

use nix::sys::resource::{UsageWho, getrusage};

/// The most memory that this process has used, in bytes.
pub fn peak_memory() -> u64 {
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    getrusage(UsageWho::RUSAGE_SELF).map_or(0, |usage| usage.max_rss() as u64 * unit)
}
