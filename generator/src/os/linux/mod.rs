//! The sandbox and the process controls of Linux.

mod calls;
mod trap;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::Result;
use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetStatus, Scope};
use sbst::abi::TraceBuffer;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

pub use trap::watch_reads;

use super::Sandbox;

/// Confines this thread and those that it starts, for good.
///
/// With a `trace`, a forbidden call fails and is noted there. Without one it ends the process,
/// which may still run one other program in its place.
pub fn confine(trace: Option<&'static TraceBuffer>) -> Result<Sandbox> {
    // seccomp alone refuses all that Landlock does, so Landlock is a second wall where there is one.
    let has_landlock = restrict_paths().is_ok_and(|status| status != RulesetStatus::NotEnforced);
    let otherwise = match trace {
        Some(trace) => trap::install(trace).map(|()| SeccompAction::Trap)?,
        None => SeccompAction::KillProcess,
    };
    // A filter cannot see the flags of `clone3`. If it seems to be missing, glibc uses `clone`.
    let missing = SeccompAction::Errno(libc::ENOSYS as u32);
    let filters = [
        (BTreeMap::from([(libc::SYS_clone3, Vec::new())]), SeccompAction::Allow, missing),
        (calls::allowed(trace.is_some())?, otherwise, SeccompAction::Allow),
    ];
    for (rules, if_unlisted, if_listed) in filters {
        let filter =
            SeccompFilter::new(rules, if_unlisted, if_listed, std::env::consts::ARCH.try_into()?)?;
        seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?;
    }
    Ok(if has_landlock { Sandbox::SeccompAndLandlock } else { Sandbox::Seccomp })
}

/// No rule is added, so nothing may be written, connected to or signalled.
fn restrict_paths() -> Result<RulesetStatus> {
    let abi = ABI::V6;
    let ruleset = Ruleset::default().handle_access(AccessFs::from_write(abi))?;
    let ruleset = ruleset.handle_access(AccessNet::from_all(abi))?.scope(Scope::from_all(abi))?;
    Ok(ruleset.create()?.restrict_self()?.ruleset)
}

/// Makes a child end when the thread that started it does, even by SIGKILL.
pub fn tie_to_this_thread(command: &mut Command) {
    let parent = std::process::id() as libc::pid_t;
    let tie = move || {
        // SAFETY: neither call has preconditions.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            if libc::getppid() == parent { Ok(()) } else { Err(io::ErrorKind::Interrupted.into()) }
        }
    };
    // SAFETY: both calls are safe between fork and exec.
    unsafe { command.pre_exec(tie) };
}

/// A nameless file in memory, which a full disk cannot take away.
pub fn scratch_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and the new descriptor has no other owner.
    unsafe {
        let descriptor = libc::memfd_create(c"sbst".as_ptr(), libc::MFD_CLOEXEC);
        super::check(descriptor).map(|()| File::from_raw_fd(descriptor))
    }
}

pub fn thread_count(process: u32) -> Option<usize> {
    Some(std::fs::read_dir(format!("/proc/{process}/task")).ok()?.count())
}

/// The most memory that another process has used since it began its program, in bytes.
pub fn peak_memory_of(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes: u64 = status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}
