//! The one interface to the operating system. No other module names `libc`, `nix` or `std::os`.
//!
//! A port provides the names below. `unix` has what POSIX is enough for, and `platform` has what
//! needs more: it is `linux`, or else `unconfined`, which has no sandbox.

pub mod interrupt;
mod library;
#[cfg_attr(
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")),
    path = "linux/mod.rs"
)]
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "unconfined.rs"
)]
mod platform;
mod unix;

// Start and end a process, with its children.
pub use platform::{end_with_parent, thread_count, time_waiting_for_a_core};
pub use unix::process::{
    aborted, become_program, exit_now, in_own_group, kill, limit_this_process, wait_at_most,
    was_refused,
};

// Talk to a worker.
pub use unix::channel::{Channel, channel, exit_on_hang_up, take_standard_streams};

// Share and measure memory. `limit_this_process` limits it.
pub use platform::{memory_file, peak_memory_of};
pub use unix::memory::{Mapping, peak_memory};

// Load the instrumented library.
pub use library::DynamicLibrary;

// Confine the user's code, and notice its side effects.
pub use platform::{
    can_watch_changes, confine_program, confine_worker, expose_random_calls, finish_loading,
    perturb_files, return_to_the_package, watch_changes,
};

// Work with files.
pub use unix::files::{FileLock, lock, own_stream, path_from_bytes, symlink};

use std::collections::BTreeSet;
use std::process::Command;

/// Keeps Ctrl-C from a child, whose work is still wanted after the first one. It ends with sbst.
pub fn shield(command: &mut Command) -> &mut Command {
    platform::tie_to_this_thread(command);
    in_own_group(command)
}

/// The linker's flag that sends calls of these C functions through the runtime, if it has one.
pub fn flag_to_wrap(functions: &[&str]) -> Option<String> {
    let wraps: String = functions.iter().map(|name| format!(",--wrap={name}")).collect();
    cfg!(target_os = "linux").then(|| format!("-Wl{wraps}"))
}

/// The linker's flags that make one function stand in for these symbols, and report any others that
/// nothing defines.
pub fn flags_to_stand_in(function: &str, symbols: &BTreeSet<String>) -> Vec<String> {
    let each = symbols.iter().map(|symbol| format!("-Wl,--defsym={symbol}={function}"));
    let all = each.chain(["-Wl,--no-undefined,--no-demangle".into()]);
    all.filter(|_| cfg!(target_os = "linux")).collect()
}
