//! The switch that turns one mutant on, and the survey that lists the mutants a run reaches.

use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, AtomicU16, AtomicU32, Ordering::Relaxed};

use crate::abi::TraceBuffer;
use crate::mutant::{self, Change, OFF, SURVEY};

/// Mutants with higher numbers are never surveyed. Unused pages of `POSITIONS` cost no memory.
const MOST_MUTANTS: usize = 1 << 23;

static SWITCH: AtomicU32 = AtomicU32::new(OFF);
static TRACE: AtomicPtr<TraceBuffer> = AtomicPtr::new(null_mut());
/// Where each mutant last was in the log. An entry may be stale, so `note` checks it.
/// As a plain array, rustc would take over a second to check each of its items.
static POSITIONS: MaybeUninit<[AtomicU16; MOST_MUTANTS]> = MaybeUninit::zeroed();

pub(super) fn set(switch: u32, trace: &'static TraceBuffer) {
    TRACE.store(std::ptr::from_ref(trace).cast_mut(), Relaxed);
    SWITCH.store(switch, Relaxed);
}

/// Whether a mutant or a survey is on. This check is all that mutants cost while neither is.
#[inline(always)]
pub(crate) fn is_set() -> bool {
    SWITCH.load(Relaxed) != OFF
}

#[inline]
pub(crate) fn concerns(site: u32) -> bool {
    let switch = SWITCH.load(Relaxed);
    switch == SURVEY || switch.wrapping_sub(1) / mutant::PER_SITE == site
}

/// Whether to make a change now. `gap` is zero if the change would make a difference here, and
/// otherwise says how far the run is from such a difference.
#[inline]
pub(crate) fn applies(site: u32, change: Change, gap: f32) -> bool {
    let switch = SWITCH.load(Relaxed);
    let number = mutant::number(site, change);
    if switch == SURVEY {
        note(number, gap.to_bits());
    }
    switch == number && gap == 0.0
}

/// Keeps a mutant's least gap. Threads that race here garble the log, which only guides the search.
fn note(number: u32, gap: u32) -> Option<()> {
    // SAFETY: the pointer is null or comes from the `&'static` given to `set`.
    let trace = unsafe { TRACE.load(Relaxed).as_ref() }?;
    // SAFETY: zeroes are valid atomics.
    let position = unsafe { POSITIONS.assume_init_ref() }.get(number as usize)?;
    let len = trace.log_len.load(Relaxed);
    let word = u64::from(number) << 32 | u64::from(gap);
    let known = trace.log.get(..len as usize)?.get(usize::from(position.load(Relaxed)));
    match known.filter(|known| known.load(Relaxed) >> 32 == u64::from(number)) {
        Some(known) => known.store(known.load(Relaxed).min(word), Relaxed),
        None => {
            trace.log.get(len as usize)?.store(word, Relaxed);
            position.store(len as u16, Relaxed);
            trace.log_len.store(len + 1, Relaxed);
        }
    }
    Some(())
}
