//! The trace of the current run, which is process-wide: a function may branch on other threads.
//!
//! A run costs only the sites that it reaches: each site remembers in which run it was last seen
//! and which record it was given, so nothing is cleared in between.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering::Relaxed};

use super::{Distance, Site};
use crate::abi::{Record, TRACE_CAPACITY, TraceBuffer};

static BUFFER: AtomicPtr<TraceBuffer> = AtomicPtr::new(null_mut());
/// The number of the run, times the capacity. A site's stamp adds the index of its record.
static RUN: AtomicU64 = AtomicU64::new(0);

/// Whether there may be other threads. A locked update would be a fifth of the cost of a probe, so
/// probes avoid it while the harness knows that no thread has been started.
pub(crate) static MAY_RACE: AtomicBool = AtomicBool::new(true);

/// Starts a run that records into `buffer`.
#[inline]
pub(crate) fn start(buffer: &'static TraceBuffer) {
    buffer.len.store(0, Relaxed);
    buffer.effects.store(0, Relaxed);
    next_run();
    BUFFER.store(std::ptr::from_ref(buffer).cast_mut(), Relaxed);
}

/// Forgets the sites that the run has reached so far.
#[cfg(feature = "__harness")]
#[cold]
pub(crate) fn restart() {
    if let Some(buffer) = buffer() {
        buffer.len.store(0, Relaxed);
        next_run();
    }
}

#[inline]
fn next_run() -> u64 {
    let run = RUN.load(Relaxed) + TRACE_CAPACITY as u64;
    RUN.store(run, Relaxed);
    run
}

/// Ends the run. Probes do nothing until the next one.
#[inline]
pub(crate) fn stop() {
    BUFFER.store(null_mut(), Relaxed);
    #[cfg(feature = "__harness")]
    SCREENED_RUN.store(0, Relaxed);
}

/// Runs `action` without recording it.
#[cfg(feature = "__harness")]
#[inline]
pub(crate) fn paused<R>(action: impl FnOnce() -> R) -> R {
    let pause = pause();
    let result = action();
    resume(pause);
    result
}

/// Whether the run is to record only what a test would do.
#[cfg(feature = "__harness")]
static IS_TEST: AtomicBool = AtomicBool::new(false);

#[cfg(feature = "__harness")]
#[inline]
pub(crate) fn record_as_test(is_test: bool) {
    IS_TEST.store(is_test, Relaxed);
}

/// A pause in the trace, which `resume` ends. It holds the buffer, and the number of a screened run.
#[cfg(feature = "__harness")]
#[derive(Clone, Copy)]
pub struct Pause(pub(super) Option<(&'static TraceBuffer, u64)>);

/// Pauses the trace.
#[cfg(feature = "__harness")]
#[inline]
pub(crate) fn pause() -> Pause {
    Pause(buffer().map(|buffer| (buffer, SCREENED_RUN.load(Relaxed))).inspect(|_| stop()))
}

/// Pauses the trace, if the run records only what a test would do.
#[cfg(feature = "__harness")]
pub(super) fn pause_if_test() -> Pause {
    if IS_TEST.load(Relaxed) { pause() } else { Pause(None) }
}

#[cfg(feature = "__harness")]
#[inline]
pub(crate) fn resume(Pause(paused): Pause) {
    if let Some((buffer, screened_run)) = paused {
        SCREENED_RUN.store(screened_run, Relaxed);
        BUFFER.store(std::ptr::from_ref(buffer).cast_mut(), Relaxed);
    }
}

/// The buffer of the current run, or `None` while nothing is recorded.
#[inline]
pub(crate) fn buffer() -> Option<&'static TraceBuffer> {
    // SAFETY: the pointer is null or comes from the `&'static` given to `start`.
    unsafe { BUFFER.load(Relaxed).as_ref() }
}

/// The number of the run if it is part of a screen and is not paused, and else zero.
#[cfg(feature = "__harness")]
static SCREENED_RUN: AtomicU64 = AtomicU64::new(0);

/// Starts the next run of a screen. It lasts until [`stop`].
#[cfg(feature = "__harness")]
#[inline]
pub(crate) fn start_screened() {
    SCREENED_RUN.store(next_run(), Relaxed);
}

/// What a hit does to how often its site came out false and true.
#[derive(Clone, Copy)]
pub(super) enum Count {
    Keep,
    Add(bool),
    /// Turns a false outcome that was counted in advance into a true one.
    TurnTrue,
}

/// Counts a hit of a site, and keeps the site's least distance.
#[inline(always)]
pub(super) fn update(site: &'static Site, count: Count, distance: Distance) -> Option<()> {
    remember(distance);
    #[cfg(feature = "__harness")]
    if let run @ 1.. = SCREENED_RUN.load(Relaxed) {
        match count {
            Count::Keep => {}
            Count::Add(outcome) => site.tally.count(run, outcome),
            Count::TurnTrue => {
                site.tally.take_back(run);
                site.tally.count(run, true);
            }
        }
        site.tally.measure(distance);
        return Some(());
    }
    let buffer = buffer()?;
    let run = RUN.load(Relaxed);
    let counts: [i32; 2] = match count {
        Count::Keep => [0, 0],
        Count::Add(outcome) => [(!outcome).into(), outcome.into()],
        Count::TurnTrue => [-1, 1],
    };
    if let Some(record) = buffer.records.get(site.stamp.load(Relaxed).wrapping_sub(run) as usize) {
        // Not a locked update, which would double a probe's cost. Racing threads may lose a count.
        for (count, change) in record.taken.iter().zip(counts) {
            count.store(count.load(Relaxed).saturating_add_signed(change), Relaxed);
        }
        // Zero says nothing about the outcome that was missed.
        let least = record.measured();
        if distance.whole != 0 && (least.0 == 0 || (distance.whole, distance.rest) < least) {
            record.set_distance(distance);
        }
        return Some(());
    }
    let index = match MAY_RACE.load(Relaxed) {
        true => buffer.len.fetch_add(1, Relaxed),
        false => {
            let index = buffer.len.load(Relaxed);
            buffer.len.store(index.saturating_add(1), Relaxed);
            index
        }
    };
    let record = buffer.records.get(index as usize)?;
    record.address.store(std::ptr::from_ref(site).expose_provenance(), Relaxed);
    record.id.store(site.id.load(Relaxed), Relaxed);
    record
        .taken
        .iter()
        .zip(counts)
        .for_each(|(count, first)| count.store(first.max(0) as u32, Relaxed));
    record.set_distance(distance);
    site.stamp.store(run + u64::from(index), Relaxed);
    Some(())
}

impl Record {
    #[inline(always)]
    fn set_distance(&self, distance: Distance) {
        self.distance[0].store((distance.whole >> 64) as u64, Relaxed);
        self.distance[1].store(distance.whole as u64, Relaxed);
        self.distance[2].store(distance.rest, Relaxed);
    }
}

/// Keeps a distance for an enclosing condition to inherit. See the `last_distance` module.
#[inline(always)]
fn remember(_distance: Distance) {
    #[cfg(feature = "__harness")]
    if _distance.whole != 0 {
        super::last_distance::set(_distance);
    }
}

/// Counts a call or a loop turn, so that the generator can stop a run that has too many.
#[inline(always)]
pub(super) fn step() {
    #[cfg(feature = "__harness")]
    crate::harness::limits::step();
}
