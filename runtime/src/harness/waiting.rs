//! Skips the waits of a call that has no other thread.
//!
//! A short wait moves the clocks on and counts as steps. An endless one, as on an empty channel,
//! returns at once as a spurious wake-up may, and the next probe stops the call as a hang. Either
//! would otherwise take the time of thousands of calls.

// Only the generator's build links with `--wrap`.
#![cfg_attr(not(sbst_unstable), allow(dead_code))]

use std::ffi::{c_int, c_long, c_void};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::limits;
use super::perturbation::{SKIPPED, Time};
use crate::probes::recorder;

/// The number of the system call, where it is known.
const FUTEX: Option<c_long> = if cfg!(target_arch = "x86_64") {
    Some(202)
} else if cfg!(target_arch = "aarch64") {
    Some(98)
} else {
    None
};
/// The futex operation by which the standard library waits until a time on the steady clock.
const PRIVATE_WAIT_BITSET: c_int = 128 | 9;
const STEADY_CLOCK: c_int = 1;
/// Waiting as long as the timeout counts as this many steps. The default limit allows two such waits.
const STEPS_OF_THE_TIMEOUT: f64 = 4e5;
/// A century, which leaves room in a count of nanoseconds.
const MOST_SKIPPED: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

static LONGEST_WAIT: AtomicU32 = AtomicU32::new(0);

pub(super) fn limit(seconds: u32) {
    LONGEST_WAIT.store(seconds, Relaxed);
}

/// Whether a call is running, and no other thread could end its wait.
fn is_alone() -> bool {
    recorder::buffer().is_some()
        && LONGEST_WAIT.load(Relaxed) > 0
        && !recorder::MAY_RACE.load(Relaxed)
}

/// Counts a wait as done. Returns false if it is too long for that, and so is a hang.
fn skip(time: Duration) -> bool {
    let share = time.as_secs_f64() / f64::from(LONGEST_WAIT.load(Relaxed));
    if share < 1.0 {
        SKIPPED.fetch_add(time.as_nanos() as u64, Relaxed);
        limits::charge((share * STEPS_OF_THE_TIMEOUT) as u64);
    } else {
        // A runtime would wait again and again, and pass no probe, until the clock shows its time.
        if time.saturating_add(Duration::from_nanos(SKIPPED.load(Relaxed))) < MOST_SKIPPED {
            SKIPPED.fetch_add(time.as_nanos() as u64, Relaxed);
        }
        limits::use_up_steps();
    }
    share < 1.0
}

impl Time {
    fn duration(&self) -> Duration {
        Duration::new(self.seconds.max(0) as u64, self.nanoseconds.clamp(0, 999_999_999) as u32)
    }
}

unsafe extern "C" {
    fn __real_syscall(number: c_long, ...) -> c_long;
    fn __real_clock_gettime(clock: c_int, time: &mut Time) -> c_int;
    fn __real_nanosleep(time: &Time, left: *mut c_void) -> c_int;
    fn __real_clock_nanosleep(clock: c_int, flags: c_int, time: &Time, left: *mut c_void) -> c_int;
}

/// A time on the steady clock as the call sees it, on that clock as the kernel has it.
fn unskipped(time: &Time) -> Duration {
    time.duration().saturating_sub(Duration::from_nanos(SKIPPED.load(Relaxed)))
}

fn time_until(end: &Time) -> Duration {
    let mut now = Time { seconds: 0, nanoseconds: 0 };
    // SAFETY: the clock exists, and `now` can be written.
    unsafe { __real_clock_gettime(STEADY_CLOCK, &mut now) };
    unskipped(end).saturating_sub(now.duration())
}

/// On the systems that `FUTEX` knows, variable arguments are passed as fixed ones are.
#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_syscall(
    number: c_long,
    first: c_long,
    operation: c_long,
    third: c_long,
    mut fourth: *const Time,
    fifth: c_long,
    sixth: c_long,
) -> c_long {
    let real_end;
    if Some(number) == FUTEX && operation as c_int == PRIVATE_WAIT_BITSET {
        // SAFETY: the fourth argument of a wait is null or points to a time.
        let end = unsafe { fourth.as_ref() };
        if is_alone() && !skip(end.map_or(Duration::MAX, time_until)) {
            // `park` waits again until it has this token.
            std::thread::current().unpark();
            return 0;
        }
        if let Some(end) = end.map(unskipped) {
            real_end =
                Time { seconds: end.as_secs() as c_long, nanoseconds: end.subsec_nanos().into() };
            fourth = &real_end;
        }
    }
    // SAFETY: the caller passes what the original requires, and `real_end` outlives the call.
    unsafe { __real_syscall(number, first, operation, third, fourth, fifth, sixth) }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_nanosleep(time: &Time, left: *mut c_void) -> c_int {
    if is_alone() {
        skip(time.duration());
        return 0;
    }
    // SAFETY: the caller passes what the original requires.
    unsafe { __real_nanosleep(time, left) }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_clock_nanosleep(
    clock: c_int,
    flags: c_int,
    time: &Time,
    left: *mut c_void,
) -> c_int {
    if flags == 0 && is_alone() {
        skip(time.duration());
        return 0;
    }
    // SAFETY: the caller passes what the original requires.
    unsafe { __real_clock_nanosleep(clock, flags, time, left) }
}
