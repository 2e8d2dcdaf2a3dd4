//! Notes the side effects of a run. A *perturbation* gives the run other answers from the system, and a
//! result that changes under one must not be asserted.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering::Relaxed};

use crate::abi::{SideEffect, TraceBuffer};

static PERTURBATION: AtomicU64 = AtomicU64::new(0);
static TRACE: AtomicPtr<TraceBuffer> = AtomicPtr::new(null_mut());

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
#[unsafe(no_mangle)]
extern "C" fn sbst_undefined() -> usize {
    note_effect(SideEffect::Undefined);
    0
}
