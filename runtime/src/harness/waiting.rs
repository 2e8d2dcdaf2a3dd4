//! Ends a call that waits for a thread which does not exist.
//!
//! Receiving from an empty channel would otherwise cost a whole timeout and a new worker. The wait
//! returns at once, as a spurious wake-up may, and the next probe stops the call as a hang.

// Only the generator's build links with `--wrap`.
#![cfg_attr(not(sbst_unstable), allow(dead_code))]

use std::ffi::{c_int, c_long, c_void};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::limits;
use crate::probes::recorder;

/// The number of the system call, where it is known.
const FUTEX: Option<c_long> = if cfg!(target_arch = "x86_64") {
    Some(202)
} else if cfg!(target_arch = "aarch64") {
    Some(98)
} else {
    None
};
/// The bits of a futex operation that are not flags, and the two operations that wait.
const OPERATION: c_long = 0x7f;
const WAITS: [c_long; 2] = [0, 9];

static LONGEST_WAIT: AtomicU32 = AtomicU32::new(0);

pub(super) fn limit(seconds: u32) {
    LONGEST_WAIT.store(seconds, Relaxed);
}

fn longest_wait() -> c_long {
    LONGEST_WAIT.load(Relaxed) as c_long
}

/// Whether a call is running, and no other thread could end its wait.
fn is_alone() -> bool {
    recorder::buffer().is_some() && longest_wait() > 0 && !recorder::MAY_RACE.load(Relaxed)
}

#[repr(C)]
struct Time {
    seconds: c_long,
    nanoseconds: c_long,
}

unsafe extern "C" {
    fn __real_syscall(number: c_long, ...) -> c_long;
    fn __real_clock_gettime(clock: c_int, time: &mut Time) -> c_int;
    fn __real_nanosleep(time: &Time, left: *mut c_void) -> c_int;
    fn __real_clock_nanosleep(clock: c_int, flags: c_int, time: &Time, left: *mut c_void) -> c_int;
}

/// Whether the end of a wait is too far off. The standard library states it on the steady clock.
fn is_far_off(end: &Time) -> bool {
    const STEADY_CLOCK: c_int = 1;
    let mut now = Time { seconds: 0, nanoseconds: 0 };
    // SAFETY: the clock exists, and `now` can be written.
    unsafe { __real_clock_gettime(STEADY_CLOCK, &mut now) };
    (end.seconds.saturating_sub(now.seconds), end.nanoseconds) >= (longest_wait(), now.nanoseconds)
}

/// On the systems that `FUTEX` knows, variable arguments are passed as fixed ones are.
#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_syscall(
    number: c_long,
    first: c_long,
    operation: c_long,
    third: c_long,
    end: *const Time,
    fifth: c_long,
    sixth: c_long,
) -> c_long {
    let waits = Some(number) == FUTEX && WAITS.contains(&(operation & OPERATION)) && is_alone();
    // SAFETY: the fourth argument of a wait is null or points to a time.
    if waits && unsafe { end.as_ref() }.is_none_or(is_far_off) {
        limits::use_up_steps();
        // `park` waits again until it has this token.
        std::thread::current().unpark();
        return 0;
    }
    // SAFETY: the caller passes what the original requires.
    unsafe { __real_syscall(number, first, operation, third, end, fifth, sixth) }
}

fn is_endless(sleep: &Time) -> bool {
    let is_endless = sleep.seconds >= longest_wait() && is_alone();
    is_endless.then(limits::use_up_steps).is_some()
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_nanosleep(time: &Time, left: *mut c_void) -> c_int {
    // SAFETY: the caller passes what the original requires.
    if is_endless(time) { 0 } else { unsafe { __real_nanosleep(time, left) } }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_clock_nanosleep(
    clock: c_int,
    flags: c_int,
    time: &Time,
    left: *mut c_void,
) -> c_int {
    if flags == 0 && is_endless(time) {
        return 0;
    }
    // SAFETY: the caller passes what the original requires.
    unsafe { __real_clock_nanosleep(clock, flags, time, left) }
}
