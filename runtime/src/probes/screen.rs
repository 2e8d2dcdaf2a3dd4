//! What a probe does during a [screen](crate::screen): it records nothing, and only compares its hit
//! with the best of the search.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use super::Distance;
use crate::abi::TRACE_CAPACITY;
use crate::screen::Best;

/// Counts stop here, so that one run's never reach into the number of the next run.
const MOST_COUNT: u32 = TRACE_CAPACITY as u32 - 1;

/// Threads that race may lose changes of a count, but never so many.
const EVERYWHERE: u64 = 1 << 62;

/// How many hits of this run have done better than the search.
static BETTER_HITS: AtomicU32 = AtomicU32::new(0);

/// While this is zero, only the sites at which the search can still come nearer measure distances.
/// It counts the calls under way whose last distance such a site will inherit, and is never zero
/// outside a screen.
static REASONS_TO_MEASURE: AtomicU64 = AtomicU64::new(EVERYWHERE);

/// A site's part in a screen.
pub(crate) struct Tally {
    /// For each outcome, the number of the last run that had it, plus how often that run did.
    counts: [AtomicU64; 2],
    best_counts: [AtomicU32; 2],
    best_distance: [AtomicU64; 3],
    /// Whether there is a lower distance than the best.
    is_open: AtomicBool,
}

impl Tally {
    /// The tally of a site that the search has not reached, where any hit does better.
    pub const fn new() -> Self {
        Self {
            counts: [const { AtomicU64::new(0) }; 2],
            best_counts: [const { AtomicU32::new(0) }; 2],
            best_distance: [const { AtomicU64::new(u64::MAX) }; 3],
            is_open: AtomicBool::new(true),
        }
    }

    /// With `None`, the site is as if unreached.
    pub fn set_best(&self, best: Option<&Best>) {
        let (counts, distance) = best.map_or(([0; 2], [u64::MAX; 3]), |best| {
            (
                best.counts.map(|count| count.min(MOST_COUNT - 1)),
                [(best.whole >> 64) as u64, best.whole as u64, best.rest],
            )
        });
        self.best_counts.iter().zip(counts).for_each(|(own, new)| own.store(new, Relaxed));
        self.best_distance.iter().zip(distance).for_each(|(own, new)| own.store(new, Relaxed));
        self.is_open.store(best.is_none_or(|best| best.whole > 0), Relaxed);
    }

    /// Whether anything can come of a distance that is measured at this site.
    #[inline(always)]
    pub fn needs_distance(&self) -> bool {
        self.is_open.load(Relaxed) || REASONS_TO_MEASURE.load(Relaxed) != 0
    }

    /// Notes the start, or the end, of a call whose last distance the site inherits.
    #[inline(always)]
    pub fn await_distance(&self, is_start: bool) {
        if self.is_open.load(Relaxed) {
            let change = if is_start { 1 } else { -1 };
            let reasons = REASONS_TO_MEASURE.load(Relaxed).saturating_add_signed(change);
            REASONS_TO_MEASURE.store(reasons, Relaxed);
        }
    }

    /// Counts an outcome in the run with this number.
    #[inline(always)]
    pub fn count(&self, run: u64, outcome: bool) {
        let own = &self.counts[usize::from(outcome)];
        let count = own.load(Relaxed).saturating_sub(run) + 1;
        own.store(run + count, Relaxed);
        if count > self.best_counts[usize::from(outcome)].load(Relaxed).into() {
            own.store(run + count.min(MOST_COUNT.into()), Relaxed);
            add_better_hits(1);
        }
    }

    /// Takes back a false outcome that was counted in advance.
    #[inline(always)]
    pub fn take_back(&self, run: u64) {
        let count = self.counts[0].load(Relaxed).saturating_sub(run);
        self.counts[0].store(run + count.saturating_sub(1), Relaxed);
        if count > self.best_counts[0].load(Relaxed).into() {
            add_better_hits(-1);
        }
    }

    #[inline(always)]
    pub fn measure(&self, distance: Distance) {
        let [high, low, rest] = &self.best_distance;
        let whole = u128::from(high.load(Relaxed)) << 64 | u128::from(low.load(Relaxed));
        // Zero says nothing about the outcome that was missed.
        if distance.whole <= whole
            && distance.whole != 0
            && (distance.whole < whole || distance.rest < rest.load(Relaxed))
        {
            add_better_hits(1);
        }
    }
}

#[inline(always)]
fn add_better_hits(change: i32) {
    BETTER_HITS.store(BETTER_HITS.load(Relaxed).wrapping_add_signed(change), Relaxed);
}

/// Whether a run has done better than the search, since this was last asked.
#[inline(always)]
pub(crate) fn has_done_better() -> bool {
    let has = BETTER_HITS.load(Relaxed) != 0;
    if has {
        BETTER_HITS.store(0, Relaxed);
    }
    has
}

/// Makes every site measure its distance, or only those that need it.
#[inline(always)]
pub(crate) fn measure_everywhere(is_everywhere: bool) {
    REASONS_TO_MEASURE.store(if is_everywhere { EVERYWHERE } else { 0 }, Relaxed);
}

#[test]
fn a_run_does_better_by_a_higher_count_or_a_lower_distance() {
    let tally = Tally::new();
    tally.set_best(Some(&Best { site: 0, counts: [0, 2], whole: 5, rest: 0.5f64.to_bits() }));
    let mut runs = (1..).map(|run| run * TRACE_CAPACITY as u64);
    let mut does_better = |hits: &dyn Fn(u64)| {
        hits(runs.next().unwrap());
        has_done_better()
    };
    let times = |count, run| (0..count).for_each(|_| tally.count(run, true));
    assert!(does_better(&|run| times(3, run)));
    assert!(does_better(&|run| times(3 * TRACE_CAPACITY, run)));
    assert!(!does_better(&|run| times(2, run)), "counts of an earlier run are left");
    assert!(does_better(&|run| tally.count(run, false)));
    assert!(!does_better(&|run| {
        tally.count(run, false);
        tally.take_back(run);
    }));
    let at = |whole, rest: f64| tally.measure(Distance { whole, rest: rest.to_bits() });
    assert!(does_better(&|_| at(4, 0.75)) && does_better(&|_| at(5, 0.25)));
    assert!(!does_better(&|_| at(5, 0.5)) && !does_better(&|_| at(0, 0.0)));
    tally.set_best(None);
    assert!(does_better(&|run| times(1, run)));
}
