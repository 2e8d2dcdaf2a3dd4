//! Notices new threads, and questions about the process and the machine.
//!
//! The C library makes these system calls for itself too, so a sandbox cannot attribute them.

use std::sync::atomic::Ordering::Relaxed;

use crate::abi::SideEffect;
use crate::harness::perturbation::note_effect;
use crate::probes::recorder::MAY_RACE;

/// A pointer that is only passed on.
type Any = *mut std::ffi::c_void;

/// What `sysconf` calls the numbers of cores and of pages of memory.
#[cfg(unix)]
const SIZES_OF_THE_MACHINE: &[i32] =
    if cfg!(target_os = "linux") { &[83, 84, 85, 86] } else { &[57, 58, 200] };

fn asking<T>(answer: T) -> T {
    note_effect(SideEffect::Environment);
    answer
}

hooks! {
    #[cfg(unix)]
    fn pthread_create(thread: Any, attributes: Any, start: Any, argument: Any) -> i32 {
        MAY_RACE.store(true, Relaxed);
        real(thread, attributes, start, argument)
    }

    #[cfg(windows)]
    fn CreateThread(attributes: Any, stack: usize, start: Any, argument: Any, flags: u32, id: Any) -> Any {
        MAY_RACE.store(true, Relaxed);
        real(attributes, stack, start, argument, flags, id)
    }

    #[cfg(unix)]
    fn getpid() -> i32 { asking(real()) }

    #[cfg(unix)]
    fn sysconf(name: i32) -> std::ffi::c_long {
        if SIZES_OF_THE_MACHINE.contains(&name) { asking(real(name)) } else { real(name) }
    }

    #[cfg(target_os = "linux")]
    fn sched_getaffinity(process: i32, size: usize, set: Any) -> i32 { asking(real(process, size, set)) }

    #[cfg(target_vendor = "apple")]
    fn _NSGetArgv() -> Any { asking(real()) }

    #[cfg(windows)]
    fn GetCurrentProcessId() -> u32 { asking(real()) }

    #[cfg(windows)]
    fn GetCommandLineW() -> Any { asking(real()) }

    #[cfg(windows)]
    fn GetSystemInfo(about: Any) {
        note_effect(SideEffect::Environment);
        real(about);
    }
}
