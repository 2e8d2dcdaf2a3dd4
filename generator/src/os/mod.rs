//! Everything that depends on the operating system. It assumes a Unix.

pub mod interrupt;
#[cfg_attr(
    all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")),
    path = "linux/mod.rs"
)]
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "other.rs"
)]
mod platform;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};

pub use std::os::unix::fs::symlink;
pub use std::os::unix::net::UnixStream as Channel;

pub use platform::{
    confine_program, confine_worker, finish_loading, peak_memory_of, scratch_file, thread_count,
    tie_to_this_thread, time_waiting_for_a_core,
};
use serde::{Deserialize, Serialize};

/// The most that a child may write to the file that holds its output.
const MOST_OUTPUT: u64 = 64 << 20;

/// What confines the user's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sandbox {
    None,
    Seccomp,
    SeccompAndLandlock,
}

/// Whether the linker can send the C functions that the runtime watches through it.
pub const CAN_WRAP_SYMBOLS: bool = cfg!(target_os = "linux");

fn check(result: libc::c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// Locks a file until the result is dropped or the process ends. It calls `waiting` if it has to.
pub fn lock(path: &Path, waiting: impl FnOnce()) -> io::Result<File> {
    let file = File::open(path)?;
    // SAFETY: the descriptor is open.
    let flock = |how| check(unsafe { libc::flock(file.as_raw_fd(), how) });
    if flock(libc::LOCK_EX | libc::LOCK_NB).is_err() {
        waiting();
        flock(libc::LOCK_EX)?;
    }
    Ok(file)
}

/// A channel, and its other end for a child's standard streams.
pub fn channel() -> io::Result<(Channel, OwnedFd)> {
    let (ours, theirs) = Channel::pair()?;
    Ok((ours, theirs.into()))
}

/// Takes over the channel on standard input and the file on standard output, and puts the null
/// device in their place, so that the user's code can touch neither.
pub fn take_standard_streams() -> io::Result<(Channel, File)> {
    let channel = io::stdin().as_fd().try_clone_to_owned()?;
    let file = io::stdout().as_fd().try_clone_to_owned()?;
    let null = File::options().read(true).write(true).open("/dev/null")?;
    for stream in [libc::STDIN_FILENO, libc::STDOUT_FILENO] {
        // SAFETY: both descriptors are open, and the standard streams stay so.
        check(unsafe { libc::dup2(null.as_raw_fd(), stream) })?;
    }
    Ok((channel.into(), file.into()))
}

/// Ends the process, whatever its other threads are doing, once the channel's other end is closed.
pub fn exit_on_hang_up(channel: &Channel) -> ! {
    let mut watched = libc::pollfd { fd: channel.as_raw_fd(), events: libc::POLLHUP, revents: 0 };
    // SAFETY: `watched` is one valid entry.
    while unsafe { libc::poll(&mut watched, 1, -1) } <= 0 {}
    exit_now(0)
}

/// Ends the process without running any of the user's exit handlers.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Gives a child that runs the user's code a group of its own, limits and no core dumps.
pub fn isolate(command: &mut Command, memory_bytes: u64) {
    let limits = move || {
        for (resource, most) in [
            (libc::RLIMIT_DATA, memory_bytes),
            (libc::RLIMIT_FSIZE, MOST_OUTPUT),
            (libc::RLIMIT_CORE, 0),
        ] {
            // SAFETY: the pointer is valid. It only fails where the limit is lower already.
            unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }) };
        }
        Ok(())
    };
    // SAFETY: `setrlimit` is safe to call between fork and exec.
    unsafe { command.process_group(0).pre_exec(limits) };
}

/// Keeps Ctrl-C from a child, whose work is still wanted after the first one. It ends with us.
pub fn shield(command: &mut Command) -> &mut Command {
    tie_to_this_thread(command);
    command.process_group(0)
}

/// Replaces this process with another program. It only returns if that fails.
pub fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}

/// Whether the sandbox ended a process for a call that it forbids.
pub fn was_refused(status: ExitStatus) -> bool {
    status.signal() == Some(libc::SIGSYS)
}

/// Ends an isolated child, and anything that it started.
pub fn kill(child: &mut Child) -> io::Result<ExitStatus> {
    // SAFETY: it has no preconditions. The number of a group is not reused while it has a member.
    unsafe { libc::kill(-(child.id() as libc::pid_t), libc::SIGKILL) };
    child.wait()
}

pub fn aborted(status: ExitStatus) -> bool {
    status.signal() == Some(libc::SIGABRT)
}

/// The most memory that this process has used, in bytes.
pub fn peak_memory() -> u64 {
    // SAFETY: zeroes are a valid `rusage`, and the pointer is valid.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss as u64 * if cfg!(target_vendor = "apple") { 1 } else { 1024 }
}
