//! How much memory a process has used.

use std::os::windows::io::AsRawHandle;

use windows_sys::Win32::Foundation::HANDLE;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, PROCESS_QUERY_LIMITED_INFORMATION};

use super::handles::{checked, open_process};

/// The most memory that this process has used, in bytes.
pub fn peak_memory() -> u64 {
    // SAFETY: the call has no preconditions.
    peak(unsafe { GetCurrentProcess() }).unwrap_or(0)
}

pub fn peak_memory_of(process: u32) -> Option<u64> {
    peak(open_process(process, PROCESS_QUERY_LIMITED_INFORMATION).ok()?.as_raw_handle())
}

fn peak(process: HANDLE) -> Option<u64> {
    let mut counters = PROCESS_MEMORY_COUNTERS::default();
    let size = size_of_val(&counters) as u32;
    // SAFETY: the struct has the size that is given.
    checked(unsafe { K32GetProcessMemoryInfo(process, &mut counters, size) }).ok()?;
    Some(counters.PeakWorkingSetSize as u64)
}
