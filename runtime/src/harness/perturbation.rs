//! Notices when a run reads a clock or facts of the machine, or calls the maths
//! library. A *perturbation* gives the run other answers, and a result that changes under one must
//! not be asserted.
//!
//! The sandbox cannot see these calls, so the linker sends them here: `--wrap=sin` turns each call
//! of `sin` into a call of `__wrap_sin`, and names the original `__real_sin`.

// Only the generator's build links with `--wrap`.
#![cfg_attr(not(sbst_unstable), allow(dead_code))]

use std::ffi::{c_int, c_long};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering::Relaxed};

use crate::abi::{SideEffect, TraceBuffer};

const YEAR: u64 = 365 * 24 * 3600;

static PERTURBATION: AtomicU64 = AtomicU64::new(0);
static TRACE: AtomicPtr<TraceBuffer> = AtomicPtr::new(null_mut());
/// How far the clocks are ahead, in nanoseconds. The steady ones must never go back.
pub(super) static SKIPPED: AtomicU64 = AtomicU64::new(0);

#[inline]
pub(super) fn enter(perturbation: u64, trace: &'static TraceBuffer) {
    PERTURBATION.store(perturbation, Relaxed);
    TRACE.store(std::ptr::from_ref(trace).cast_mut(), Relaxed);
}

pub(super) fn current() -> u64 {
    PERTURBATION.load(Relaxed)
}

/// Notes a side effect, and returns the current perturbation.
pub(super) fn note_effect(effect: SideEffect) -> u64 {
    // SAFETY: the pointer is null or comes from the `&'static` given to `enter`.
    if let Some(trace) = unsafe { TRACE.load(Relaxed).as_ref() }
        && !trace.effects().has(effect)
    {
        trace.touch(effect);
    }
    current()
}

/// Stands in for a function that only the device has. No such call becomes a test, so any result
/// will do, and a crash over it costs only the worker.
#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
extern "C" fn sbst_undefined() -> usize {
    note_effect(SideEffect::Undefined);
    0
}

#[repr(C)]
pub(super) struct Time {
    pub seconds: c_long,
    pub nanoseconds: c_long,
}

unsafe extern "C" {
    fn __real_clock_gettime(clock: c_int, time: &mut Time) -> c_int;
    fn __real_pthread_create(thread: Any, attributes: Any, start: Any, argument: Any) -> c_int;
}

/// A pointer that is only passed on.
type Any = *mut std::ffi::c_void;

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
unsafe extern "C" fn __wrap_pthread_create(
    thread: Any,
    attributes: Any,
    start: Any,
    argument: Any,
) -> c_int {
    crate::probes::recorder::MAY_RACE.store(true, Relaxed);
    // SAFETY: the caller passes what the original requires.
    unsafe { __real_pthread_create(thread, attributes, start, argument) }
}

#[cfg_attr(sbst_unstable, unsafe(no_mangle))]
extern "C" fn __wrap_clock_gettime(clock: c_int, time: &mut Time) -> c_int {
    const WALL_CLOCKS: [c_int; 2] = [0, 5];
    let perturbation = note_effect(SideEffect::Clock);
    // SAFETY: the arguments are those of the original.
    let result = unsafe { __real_clock_gettime(clock, time) };
    let ahead = if WALL_CLOCKS.contains(&clock) {
        note_effect(SideEffect::Date);
        perturbation.wrapping_mul(0x9e37_79b9_7f4a_7c15) % (40 * YEAR * 1_000_000_000)
            + SKIPPED.load(Relaxed)
    } else {
        // Each reading may find that a little time has passed, or a lot. The search has a slow machine,
        // so that a timeout which has not run out there has not in a test either.
        let pause = match perturbation {
            0 => 1_000_000,
            _ => [0, 1_000, 20_000_000, 3_000_000_000_000][perturbation as usize % 4],
        };
        SKIPPED.fetch_add(pause, Relaxed) + pause
    };
    let nanoseconds = time.nanoseconds as u64 + ahead;
    time.seconds += (nanoseconds / 1_000_000_000) as c_long;
    time.nanoseconds = (nanoseconds % 1_000_000_000) as c_long;
    result
}

/// Wraps C functions so that each call notes a side effect, or only a call that meets a condition.
macro_rules! side_effects {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $output:ty => $effect:ident $(if $condition:expr)?;)*) => {$(
        const _: () = {
            unsafe extern "C" {
                #[link_name = concat!("__real_", stringify!($name))]
                fn real($($argument: $ty),*) -> $output;
            }
            #[cfg_attr(sbst_unstable, unsafe(export_name = concat!("__wrap_", stringify!($name))))]
            unsafe extern "C" fn wrapper($($argument: $ty),*) -> $output {
                $(if $condition)? {
                    note_effect(SideEffect::$effect);
                }
                // SAFETY: the caller passes what the original requires.
                unsafe { real($($argument),*) }
            }
        };
    )*};
}

/// What `sysconf` calls the numbers of cores and of pages of memory.
const SIZES_OF_THE_MACHINE: std::ops::RangeInclusive<c_int> = 83..=86;

// The C library makes these system calls for itself too, so the sandbox cannot attribute them.
side_effects! {
    getpid() -> c_int => Environment;
    sched_getaffinity(process: c_int, size: usize, set: Any) -> c_int => Environment;
    sysconf(name: c_int) -> c_long => Environment if SIZES_OF_THE_MACHINE.contains(&name);
}

/// Moves a result by its last digit, as another platform's maths library might. Whole numbers stay,
/// because all libraries agree on them.
macro_rules! perturbed {
    ($result:expr) => {
        match (note_effect(SideEffect::Maths), $result) {
            (perturbation, result)
                if perturbation == 0 || !result.is_finite() || result.fract() == 0.0 =>
            {
                result
            }
            (perturbation, result) if perturbation % 2 == 0 => result.next_up(),
            (_, result) => result.next_down(),
        }
    };
}

macro_rules! wrap {
    ($name:ident($($argument:ident),*): $float:ty) => {
        const _: () = {
            unsafe extern "C" {
                #[link_name = concat!("__real_", stringify!($name))]
                safe fn real($($argument: $float),*) -> $float;
            }
            #[cfg_attr(sbst_unstable, unsafe(export_name = concat!("__wrap_", stringify!($name))))]
            extern "C" fn wrapper($($argument: $float),*) -> $float {
                perturbed!(real($($argument),*))
            }
        };
    };
}

macro_rules! wrap_all {
    ([$($unary:ident $unary32:ident)*] [$($binary:ident $binary32:ident)*]) => {
        $(wrap!($unary(x): f64); wrap!($unary32(x): f32);)*
        $(wrap!($binary(x, y): f64); wrap!($binary32(x, y): f32);)*
    };
}
with_maths_functions!(wrap_all);

// The optimiser merges a sine and a cosine of the same angle into one call of `sincos`.
macro_rules! wrap_sincos {
    ($wrapper:ident, $real:ident, $float:ty) => {
        unsafe extern "C" {
            safe fn $real(x: $float, sine: &mut $float, cosine: &mut $float);
        }
        #[cfg_attr(sbst_unstable, unsafe(no_mangle))]
        extern "C" fn $wrapper(x: $float, sine: &mut $float, cosine: &mut $float) {
            $real(x, sine, cosine);
            (*sine, *cosine) = (perturbed!(*sine), perturbed!(*cosine));
        }
    };
}
wrap_sincos!(__wrap_sincos, __real_sincos, f64);
wrap_sincos!(__wrap_sincosf, __real_sincosf, f32);
