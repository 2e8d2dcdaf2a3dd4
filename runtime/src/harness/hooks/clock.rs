//! Notices when a run reads a clock, and moves the clocks ahead.

#[cfg(unix)]
use std::ffi::{c_int, c_long};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::abi::SideEffect;
use crate::harness::perturbation::note_effect;

const SECOND: u64 = 1_000_000_000;
const YEAR: u64 = 365 * 24 * 3600 * SECOND;

/// How far the clocks are ahead, in nanoseconds. The steady ones must never go back.
pub(super) static SKIPPED: AtomicU64 = AtomicU64::new(0);

/// Reads a clock as the user's code would, and returns whether that came here.
pub fn notice_a_clock() -> bool {
    let before = SKIPPED.load(Relaxed);
    std::hint::black_box(std::time::Instant::now());
    SKIPPED.load(Relaxed) != before
}

/// The nanoseconds to add to a reading of the date.
fn lead_of_the_date() -> u64 {
    note_effect(SideEffect::Clock);
    let perturbation = note_effect(SideEffect::Date);
    perturbation.wrapping_mul(0x9e37_79b9_7f4a_7c15) % (40 * YEAR) + SKIPPED.load(Relaxed)
}

/// The nanoseconds to add to a reading of a steady clock.
///
/// Each reading may find that a little time has passed, or a lot. The search has a slow machine, so
/// that a timeout which has not run out there has not in a test either.
fn steady_lead() -> u64 {
    let pause = match note_effect(SideEffect::Clock) {
        0 => 1_000_000,
        perturbation => [0, 1_000, 20_000_000, 3_000 * SECOND][perturbation as usize % 4],
    };
    SKIPPED.fetch_add(pause, Relaxed) + pause
}

#[cfg(unix)]
#[repr(C)]
pub(super) struct Time {
    pub seconds: c_long,
    pub nanoseconds: c_long,
}

/// Moves a `FILETIME`, which counts tenths of a microsecond, and is aligned as its two halves are.
#[cfg(windows)]
fn move_the_date([low, high]: &mut [u32; 2]) {
    let moved = (u64::from(*high) << 32 | u64::from(*low)) + lead_of_the_date() / 100;
    (*low, *high) = (moved as u32, (moved >> 32) as u32);
}

hooks! {
    #[cfg(unix)]
    fn clock_gettime(clock: c_int, time: &mut Time) -> c_int {
        const WALL_CLOCKS: &[c_int] = if cfg!(target_os = "linux") { &[0, 5] } else { &[0] };
        let result = real(clock, time);
        let lead = if WALL_CLOCKS.contains(&clock) { lead_of_the_date() } else { steady_lead() };
        let nanoseconds = time.nanoseconds as u64 + lead;
        time.seconds += (nanoseconds / SECOND) as c_long;
        time.nanoseconds = (nanoseconds % SECOND) as c_long;
        result
    }

    #[cfg(windows)]
    fn GetSystemTimePreciseAsFileTime(time: &mut [u32; 2]) {
        real(time);
        move_the_date(time);
    }

    #[cfg(windows)]
    fn GetSystemTimeAsFileTime(time: &mut [u32; 2]) {
        real(time);
        move_the_date(time);
    }

    #[cfg(windows)]
    fn QueryPerformanceCounter(ticks: &mut u64) -> i32 {
        #[link(name = "kernel32")]
        unsafe extern "system" {
            safe fn QueryPerformanceFrequency(ticks: &mut u64) -> i32;
        }
        let mut ticks_of_a_second = 0;
        QueryPerformanceFrequency(&mut ticks_of_a_second);
        let result = real(ticks);
        *ticks += (u128::from(steady_lead()) * u128::from(ticks_of_a_second) / u128::from(SECOND)) as u64;
        result
    }
}
