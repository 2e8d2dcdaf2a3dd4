//! Starts a child apart from sbst, ends it, and tells how it ended.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

/// How many names of tests fit in a command. Linux allows 2 MiB of arguments, and macOS half of that.
pub const MOST_ARGUMENTS: usize = 8192;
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

/// The status of a process that the guard has ended.
pub fn refusal() -> ExitStatus {
    ExitStatus::from_raw(sbst::setup::REFUSED << 8)
}

/// The status that a process gave itself, unless it crashed.
pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code()
}

/// The variables by which the user's code finds programs and shared libraries, with some `libraries` first.
pub fn search_paths(libraries: &[PathBuf]) -> Vec<(String, String)> {
    let for_the_loader = ["LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"].map(|name| {
        let inherited = std::env::var_os(name);
        let inherited = inherited.iter().flat_map(std::env::split_paths);
        let folders = std::env::join_paths(libraries.iter().cloned().chain(inherited));
        Some((name.to_owned(), folders.ok()?.into_string().ok().filter(|it| !it.is_empty())?))
    });
    for_the_loader.into_iter().flatten().chain([("PATH".into(), "/usr/bin:/bin".into())]).collect()
}

pub fn aborted(status: ExitStatus) -> bool {
    status.signal() == Some(Signal::SIGABRT as i32)
}
