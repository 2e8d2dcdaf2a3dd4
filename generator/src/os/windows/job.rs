//! Puts this process, and all that it starts, under limits. Jobs nest, so each call adds to the last.

use std::io;
use std::os::windows::io::IntoRawHandle;
use std::ptr::null;

use windows_sys::Win32::System::JobObjects::*;
use windows_sys::Win32::System::Threading::GetCurrentProcess;

use super::handles::{checked, owned};

/// Also makes its children end with it, as it has the job's only handle, and a crash show no dialogue.
pub fn limit_memory(bytes: u64) -> io::Result<()> {
    let flags = JOB_OBJECT_LIMIT_PROCESS_MEMORY
        | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    join(flags, |limits| limits.ProcessMemoryLimit = bytes as usize)
}

/// Allows so many processes, with this one.
pub fn limit_processes(count: u32) -> io::Result<()> {
    join(JOB_OBJECT_LIMIT_ACTIVE_PROCESS, |it| it.BasicLimitInformation.ActiveProcessLimit = count)
}

fn join(
    flags: JOB_OBJECT_LIMIT,
    set: impl FnOnce(&mut JOBOBJECT_EXTENDED_LIMIT_INFORMATION),
) -> io::Result<()> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = flags;
    set(&mut limits);
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the job is new and is never closed, and the struct is that of its class.
    unsafe {
        let job = owned(CreateJobObjectW(null(), null()))?.into_raw_handle();
        checked(SetInformationJobObject(job, class, (&raw const limits).cast(), size))?;
        checked(AssignProcessToJobObject(job, GetCurrentProcess()))
    }
}
