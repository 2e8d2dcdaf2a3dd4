//! Starts a child apart from sbst, ends it, and tells how it ended.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

use windows_sys::Win32::Foundation::STATUS_STACK_BUFFER_OVERRUN;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Diagnostics::ToolHelp::*;
use windows_sys::Win32::System::Threading::*;

use super::handles::{open_process, owned};
use super::job;

/// How many names of tests fit in a command, which may have 32,767 characters.
pub const MOST_ARGUMENTS: usize = 128;

/// Limits the memory of this process, which is about to run the user's code.
pub fn limit_this_process(memory_bytes: u64) {
    // SAFETY: the call takes only flags.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    // As on Unix, the limits that are there already may be the reason for a failure.
    let _ = job::limit_memory(memory_bytes);
}

/// Gives a child a process group of its own, which Ctrl-C does not reach.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}

/// Ends a child. If that has called [`limit_this_process`], what it started ends too.
pub fn kill(child: &mut Child) -> io::Result<ExitStatus> {
    let _ = child.kill();
    child.wait()
}

/// Runs another program, and ends with its status. It returns only if that does not start.
pub fn become_program(command: &mut Command) -> io::Error {
    command.status().map_or_else(|error| error, |status| exit_now(status.code().unwrap_or(1)))
}

/// Ends this process without running any of the user's exit handlers.
pub fn exit_now(status: i32) -> ! {
    // SAFETY: a process may always end itself.
    unsafe { TerminateProcess(GetCurrentProcess(), status as u32) };
    std::process::abort()
}

/// The status of a process that the guard has ended.
pub fn refusal() -> ExitStatus {
    ExitStatus::from_raw(sbst::setup::REFUSED as u32)
}

/// The status that a process gave itself. One that crashed has that of its exception, which is an error.
pub fn exit_code(status: ExitStatus) -> Option<i32> {
    status.code().filter(|&code| code as u32 >> 28 != 0xc)
}

/// Rust aborts through `__fastfail`, which always has this status.
pub fn aborted(status: ExitStatus) -> bool {
    status.code() == Some(STATUS_STACK_BUFFER_OVERRUN)
}

/// The variables by which the user's code finds programs and shared libraries, with some `libraries` first.
pub fn search_paths(libraries: &[PathBuf]) -> Vec<(String, String)> {
    let root = std::env::var("SystemRoot").unwrap_or_default();
    let folders = libraries.iter().cloned().chain([Path::new(&root).join("System32")]);
    let path = std::env::join_paths(folders).unwrap_or_default().to_string_lossy().into_owned();
    vec![("PATH".into(), path), ("SystemRoot".into(), root)]
}

/// Makes this process end when its `parent` does.
pub fn end_with_parent(parent: u32) -> io::Result<()> {
    let parent = open_process(parent, PROCESS_SYNCHRONIZE)?;
    let watch = move || {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(parent.as_raw_handle(), INFINITE) };
        exit_now(1)
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

pub fn thread_count(process: u32) -> Option<usize> {
    let mut entry =
        PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..Default::default() };
    // SAFETY: the snapshot is new, and the entry states its own size.
    unsafe {
        let snapshot = owned(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)).ok()?;
        let mut has_entry = Process32FirstW(snapshot.as_raw_handle(), &mut entry) != 0;
        while has_entry && entry.th32ProcessID != process {
            has_entry = Process32NextW(snapshot.as_raw_handle(), &mut entry) != 0;
        }
        has_entry.then_some(entry.cntThreads as usize)
    }
}
