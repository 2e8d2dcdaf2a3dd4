//! Starts a child apart from sbst, ends it, and tells how it ended.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// The most that a child may write to the file that holds its output.
const MOST_OUTPUT: u64 = 64 << 20;

/// Gives a child that runs the user's code a process group of its own, limits and no core dumps.
pub fn isolate(command: &mut Command, memory_bytes: u64) {
    let limit = move || {
        for (resource, most) in [
            (Resource::RLIMIT_DATA, memory_bytes),
            (Resource::RLIMIT_FSIZE, MOST_OUTPUT),
            (Resource::RLIMIT_CORE, 0),
        ] {
            // The call fails only where the limit is lower already.
            let _ = setrlimit(resource, most, most);
        }
        Ok(())
    };
    // SAFETY: `setrlimit` neither allocates nor locks, so it is safe between fork and exec.
    unsafe { in_own_group(command).pre_exec(limit) };
}

pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Ends an isolated child, and anything that it started.
pub fn kill(child: &mut Child) -> io::Result<ExitStatus> {
    // The number of a group is not reused while the group has a member.
    let _ = killpg(Pid::from_raw(child.id() as i32), Signal::SIGKILL);
    child.wait()
}

/// Replaces this process with another program. It returns only if that fails.
pub fn become_program(command: &mut Command) -> io::Error {
    command.exec()
}

/// Ends this process without running any of the user's exit handlers.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Whether the sandbox ended a process for a call that it forbids.
pub fn was_refused(status: ExitStatus) -> bool {
    status.signal() == Some(Signal::SIGSYS as i32)
}

pub fn aborted(status: ExitStatus) -> bool {
    status.signal() == Some(Signal::SIGABRT as i32)
}
