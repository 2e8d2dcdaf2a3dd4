//! The sandbox and the process controls of Linux.

mod calls;
mod listing;
mod paths;
mod scratch;
mod trap;
mod watch;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Result, ensure};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::unistd::getppid;
use sbst::abi::TraceBuffer;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

pub use listing::perturb_files;
pub use trap::{finish_loading, return_to_the_package};
pub use watch::watch_changes;

use crate::model::{RunSetup, Sandbox};

/// A worker has two threads, and a third while it runs a call on a new one.
const MOST_THREADS_EXCUSED: usize = 3;

/// Confines this process as it would a test program, by seccomp unless the `portable` way is asked for.
pub fn try_sandbox(is_portable: bool) -> Result<Sandbox> {
    let has_landlock = paths::restrict(Some(paths::readable(&[], Path::new("/"))), None);
    if is_portable {
        ensure!(has_landlock, "this kernel has no Landlock");
        return Ok(Sandbox::GuardAndLandlock);
    }
    filter_calls(SeccompAction::KillProcess, false)?;
    Ok(if has_landlock { Sandbox::SeccompAndLandlock } else { Sandbox::Seccomp })
}

/// Confines this thread and those that it starts, for good. Under seccomp a forbidden call fails, and is
/// noted in the trace. Of all files, only those of the package that are not hidden can then be read, and
/// only those of a test's folder in `scratch` can be changed.
pub fn confine_worker(
    setup: &RunSetup,
    trace: &'static TraceBuffer,
    scratch: Option<&Path>,
) -> Result<()> {
    // A filter cannot read a path, so without Landlock nothing may be changed.
    let has_landlock = paths::restrict(None, scratch);
    let scratch = scratch.filter(|_| has_landlock);
    if setup.sandbox.has_seccomp() {
        trap::install(trace, &setup.folder, &setup.hidden, scratch)?;
        filter_calls(SeccompAction::Trap, scratch.is_some())?;
    }
    perturb_files(0);
    Ok(())
}

/// Confines this process for good, and the one program that it may still become. Under seccomp a
/// forbidden call ends it, and with a `scratch` folder the parent has to [watch](watch_changes) it. What
/// is `hidden` cannot be read, unless it is in the folder that is `excepted`.
pub fn confine_program(
    sandbox: Sandbox,
    hidden: &[PathBuf],
    excepted: &Path,
    scratch: Option<&Path>,
) -> Result<()> {
    let has_landlock = paths::restrict(Some(paths::readable(hidden, excepted)), scratch);
    if sandbox.has_seccomp() {
        filter_calls(SeccompAction::KillProcess, has_landlock && scratch.is_some())?;
    }
    Ok(())
}

/// Whether a sandbox can keep the changes of a test to its own temporary folder.
pub fn has_scratch(sandbox: Sandbox) -> bool {
    sandbox == Sandbox::GuardAndLandlock
        || (sandbox == Sandbox::SeccompAndLandlock && watch::can_watch_changes())
}

/// Whether seccomp has ended a process.
pub fn is_a_trap(status: ExitStatus) -> bool {
    status.signal() == Some(Signal::SIGSYS as i32)
}

/// Makes the C library of the program that this process becomes ask the kernel for all random bytes.
///
/// Since glibc 2.41 and Linux 6.11 it makes them in the process, from a seed that it fetches now and
/// then. The sandbox would take that seed for a use of random numbers, and miss the real uses. glibc
/// goes back to a system call for each if it gets no droppable memory for the seed.
pub fn expose_random_calls() -> Result<()> {
    let kind = SeccompCmpOp::MaskedEq(libc::MAP_TYPE as u64);
    let is_droppable =
        SeccompCondition::new(3, SeccompCmpArgLen::Dword, kind, libc::MAP_DROPPABLE as u64)?;
    let rules = BTreeMap::from([(libc::SYS_mmap, vec![SeccompRule::new(vec![is_droppable])?])]);
    apply_filter(rules, SeccompAction::Allow, SeccompAction::Errno(libc::EINVAL as u32))
}

fn compile(
    rules: BTreeMap<i64, Vec<SeccompRule>>,
    if_unlisted: SeccompAction,
    if_listed: SeccompAction,
) -> Result<BpfProgram> {
    let architecture = std::env::consts::ARCH.try_into()?;
    Ok(SeccompFilter::new(rules, if_unlisted, if_listed, architecture)?.try_into()?)
}

fn apply_filter(
    rules: BTreeMap<i64, Vec<SeccompRule>>,
    if_unlisted: SeccompAction,
    if_listed: SeccompAction,
) -> Result<()> {
    Ok(seccompiler::apply_filter(&compile(rules, if_unlisted, if_listed)?)?)
}

fn filter_calls(otherwise: SeccompAction, has_scratch: bool) -> Result<()> {
    let missing = calls::MISSING.iter().map(|&call| (call, Vec::new())).collect();
    apply_filter(missing, SeccompAction::Allow, SeccompAction::Errno(libc::ENOSYS as u32))?;
    let allowed = calls::allowed(otherwise == SeccompAction::Trap, has_scratch)?;
    apply_filter(allowed, otherwise, SeccompAction::Allow)
}

/// Makes this process end when the thread of `parent` that started it does, even by SIGKILL.
pub fn end_with_parent(parent: u32) -> io::Result<()> {
    let _ = prctl::set_pdeathsig(Signal::SIGKILL);
    // The parent may have ended before the signal was asked for.
    if getppid().as_raw() as u32 == parent {
        Ok(())
    } else {
        Err(io::ErrorKind::Interrupted.into())
    }
}

/// Has a child call [`end_with_parent`] before its program starts.
pub fn tie_to_this_thread(command: &mut Command) {
    let parent = std::process::id();
    // SAFETY: it makes two plain system calls, which are safe between fork and exec.
    unsafe { command.pre_exec(move || end_with_parent(parent)) };
}

/// A nameless file in memory, which a full disk cannot take away.
pub fn memory_file() -> io::Result<File> {
    Ok(memfd_create(c"sbst", MFdFlags::MFD_CLOEXEC)?.into())
}

/// How many threads a process has, without the one in which smol waits for timers. That never ends,
/// and only wakes futures.
pub fn thread_count(process: u32) -> Option<usize> {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
    let names =
        threads.map(|it| std::fs::read_to_string(it.path().join("comm")).unwrap_or_default());
    Some(names.filter(|name| name != "async-io\n").count())
}

/// The most memory that another process has used since it began its program, in bytes.
pub fn peak_memory_of(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}

/// How long the busiest thread of a process has been ready to run while others had the cores.
/// There is no answer for a process with many threads, which may be keeping itself waiting.
pub fn time_waiting_for_a_core(process: u32) -> Option<Duration> {
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
    let times = threads.filter_map(|thread| {
        let text = std::fs::read_to_string(thread.path().join("schedstat")).ok()?;
        let mut nanoseconds = text.split_whitespace().map(str::parse::<u64>);
        Some((nanoseconds.next()?.ok()?, nanoseconds.next()?.ok()?))
    });
    let times: Vec<_> = times.collect();
    let (_, waited) = times.iter().max().filter(|_| times.len() <= MOST_THREADS_EXCUSED)?;
    Some(Duration::from_nanos(*waited))
}
