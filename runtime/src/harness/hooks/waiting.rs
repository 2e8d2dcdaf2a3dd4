//! Skips the waits of a call that has no other thread.
//!
//! A short wait moves the clocks on and counts as steps. An endless one, as on an empty channel,
//! returns at once as a spurious wake-up may, and the next probe stops the call as a hang. Either
//! would otherwise take the time of thousands of calls.

#[cfg(unix)]
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use super::clock::SKIPPED;
#[cfg(unix)]
use super::clock::Time;
use crate::harness::limits;
use crate::probes::recorder;

/// Waiting as long as the timeout counts as this many steps. The default limit allows two such waits.
const STEPS_OF_THE_TIMEOUT: f64 = 4e5;
/// A century, which leaves room in a count of nanoseconds.
const MOST_SKIPPED: Duration = Duration::from_secs(100 * 365 * 24 * 3600);

static LONGEST_WAIT: AtomicU32 = AtomicU32::new(0);

pub fn limit(seconds: u32) {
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

/// Counts a wait for another thread as done, unless there may be one. Returns whether it is a hang.
#[cfg(any(target_os = "linux", windows))]
fn is_a_hang(time: impl FnOnce() -> Duration) -> bool {
    let is_a_hang = is_alone() && !skip(time());
    if is_a_hang {
        // `park` waits again until it has this token.
        std::thread::current().unpark();
    }
    is_a_hang
}

#[cfg(unix)]
impl Time {
    fn duration(&self) -> Duration {
        Duration::new(self.seconds.max(0) as u64, self.nanoseconds.clamp(0, 999_999_999) as u32)
    }
}

/// How the standard library waits on Linux: until a time on the steady clock.
#[cfg(target_os = "linux")]
mod futex {
    use std::ffi::c_long;

    use super::super::clock::clock_gettime;
    use super::{Duration, Relaxed, SKIPPED, Time, c_int};

    const NUMBER: Option<c_long> = if cfg!(target_arch = "x86_64") {
        Some(202)
    } else if cfg!(target_arch = "aarch64") {
        Some(98)
    } else {
        None
    };
    const PRIVATE_WAIT_BITSET: c_int = 128 | 9;
    const STEADY_CLOCK: c_int = 1;

    pub fn is_a_wait(number: c_long, operation: c_long) -> bool {
        Some(number) == NUMBER
            && operation as c_int == PRIVATE_WAIT_BITSET
            && clock_gettime::REAL.load(Relaxed) != 0
    }

    /// A time on the steady clock as the call sees it, on that clock as the kernel has it.
    pub(in super::super) fn unskipped(time: &Time) -> Time {
        let time = time.duration().saturating_sub(Duration::from_nanos(SKIPPED.load(Relaxed)));
        Time { seconds: time.as_secs() as c_long, nanoseconds: time.subsec_nanos() as c_long }
    }

    pub(in super::super) fn time_until(end: &Time) -> Duration {
        let mut now = Time { seconds: 0, nanoseconds: 0 };
        // SAFETY: the clock exists, and `is_a_wait` has seen that the function is bound.
        unsafe { clock_gettime::real(STEADY_CLOCK, &mut now) };
        unskipped(end).duration().saturating_sub(now.duration())
    }
}

#[cfg(target_os = "linux")]
type Word = std::ffi::c_long;

#[cfg(windows)]
fn milliseconds(count: u32) -> Duration {
    if count == u32::MAX { Duration::MAX } else { Duration::from_millis(count.into()) }
}

hooks! {
    // Linux passes variable arguments as it does fixed ones.
    #[cfg(target_os = "linux")]
    fn syscall(number: Word, first: Word, second: Word, third: Word, fourth: *const Time, fifth: Word, sixth: Word) -> Word {
        if !futex::is_a_wait(number, second) {
            return real(number, first, second, third, fourth, fifth, sixth);
        }
        let end = fourth.as_ref();
        if is_a_hang(|| end.map_or(Duration::MAX, futex::time_until)) {
            return 0;
        }
        let end = end.map(futex::unskipped);
        real(number, first, second, third, end.as_ref().map_or(fourth, |it| it), fifth, sixth)
    }

    #[cfg(unix)]
    fn nanosleep(time: &Time, left: *mut c_void) -> c_int {
        if !is_alone() {
            return real(time, left);
        }
        skip(time.duration());
        0
    }

    #[cfg(unix)]
    fn clock_nanosleep(clock: c_int, flags: c_int, time: &Time, left: *mut c_void) -> c_int {
        if flags != 0 || !is_alone() {
            return real(clock, flags, time, left);
        }
        skip(time.duration());
        0
    }

    #[cfg(windows)]
    fn WaitOnAddress(watched: usize, expected: usize, size: usize, time: u32) -> i32 {
        if is_a_hang(|| milliseconds(time)) {
            return 1;
        }
        real(watched, expected, size, if is_alone() { 0 } else { time })
    }

    #[cfg(windows)]
    fn Sleep(time: u32) {
        if is_alone() { _ = skip(milliseconds(time)) } else { real(time) }
    }

    // Without such a timer, `thread::sleep` calls `Sleep`.
    #[cfg(windows)]
    fn CreateWaitableTimerExW(attributes: usize, name: usize, flags: u32, access: u32) -> usize {
        if is_alone() { 0 } else { real(attributes, name, flags, access) }
    }
}
