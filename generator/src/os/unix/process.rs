//! Starts a child apart from sbst, ends it, and tells how it ended.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// The most that a child may write to the file that holds its output.
const MOST_OUTPUT: u64 = 64 << 20;

/// Limits the memory and the output of this process, which is about to run the user's code.
///
/// A child does this for itself. To do it between fork and exec would need a real fork, whose cost
/// grows with the parent's memory.
pub fn limit_this_process(memory_bytes: u64) {
    for (resource, most) in [
        (Resource::RLIMIT_DATA, memory_bytes),
        (Resource::RLIMIT_FSIZE, MOST_OUTPUT),
        (Resource::RLIMIT_CORE, 0),
    ] {
        // The call fails only where the limit is lower already.
        let _ = setrlimit(resource, most, most);
    }
}

/// Gives a child a process group of its own, which Ctrl-C does not reach and `kill` ends as a whole.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Ends a child that has its own group, and anything that it started.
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

/// Waits for a child that has its own group, and ends it if the time runs out first.
pub fn wait_at_most(child: &mut Child, time: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while child.try_wait()?.is_none() && started.elapsed() < time {
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(10)),
        );
    }
    let status = child.try_wait()?;
    if status.is_none() {
        kill(child)?;
    }
    Ok(status)
}
