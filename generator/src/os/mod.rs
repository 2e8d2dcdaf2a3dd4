//! The one interface to the operating system. No other module names `libc`, `windows_sys` or `std::os`.
//!
//! `family` has what POSIX or Win32 is enough for. `system` has the sandbox, and what else needs more.

mod imports;
pub mod interrupt;
mod library;
mod linking;
mod memory;
mod process;

#[cfg(unix)]
mod unix;
#[cfg(unix)]
use unix as family;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
use {windows as family, windows as system};

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
use linux as system;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
mod not_linux;
#[cfg(target_os = "macos")]
use macos as system;
#[cfg(not(any(
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")),
    target_os = "macos",
    windows
)))]
#[path = "other.rs"]
mod system;

// Start and end a process, with its children.
pub use family::process::{
    MOST_ARGUMENTS, aborted, become_program, exit_code, exit_now, in_own_group, kill,
    limit_this_process, refusal, search_paths,
};
pub use process::{shield, wait_at_most, was_refused};
pub use system::{end_with_parent, thread_count, time_waiting_for_a_core};

// Talk to a worker or a solver.
pub use family::channel::{
    Channel, connect, connect_worker, set_read_timeout, set_write_timeout, standard_input,
    take_standard_streams,
};

// Share and measure memory. `limit_this_process` limits it.
pub use family::memory::peak_memory;
pub use memory::Mapping;
pub use system::{memory_file, peak_memory_of};

// Link and load the instrumented library.
pub use imports::imports_of;
pub use library::DynamicLibrary;
pub use linking::{HAS_VERSION_SCRIPTS, flags_to_stand_in};

// Confine the user's code, and notice its side effects.
pub use system::{
    confine_program, confine_worker, expose_random_calls, finish_loading, has_scratch,
    perturb_files, return_to_the_package, try_sandbox, watch_changes,
};

// Work with files.
pub use family::files::{FileLock, lock, own_stream, path_from_bytes, remove_link, symlink};
