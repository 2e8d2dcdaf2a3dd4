//! Gives a distance to a condition that is a call, and so has no comparison of its own. Only the
//! generator's copy of a crate has these probes.
//!
//! A call that returns a `bool`, an `Option` or a `Result` was most likely decided by the last
//! comparison that ran inside it. So the condition inherits the distance of that comparison.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::{Distance, Site, at_run_time};
use crate::harness::operands;

static LAST: [AtomicU64; 3] = [const { AtomicU64::new(0) }; 3];

#[inline(always)]
pub(super) fn set(distance: Distance) {
    LAST[0].store((distance.whole >> 64) as u64, Relaxed);
    LAST[1].store(distance.whole as u64, Relaxed);
    LAST[2].store(distance.rest, Relaxed);
}

#[inline(always)]
fn get() -> Distance {
    let whole = u128::from(LAST[0].load(Relaxed)) << 64 | u128::from(LAST[1].load(Relaxed));
    Distance { whole, rest: LAST[2].load(Relaxed) }
}

impl Site {
    /// Records an outcome, with the distance of the last comparison.
    #[inline]
    pub(super) fn inherit(&'static self, outcome: bool) {
        if get() != Distance::ZERO {
            operands::repeat(|| self.id.load(Relaxed));
        }
        self.record(outcome, get());
    }

    const_if_unstable! {
        /// Forgets the last distance, before the call whose last distance is wanted.
        #[inline]
        pub fn forget_distance(&'static self) -> &'static Self {
            at_run_time((), || {
                set(Distance::ZERO);
                self.tally.await_distance(true);
            });
            self
        }

        /// Returns the value, so that `forget_distance` can come before it in an expression.
        #[inline]
        pub fn pass[T](&'static self, value: T) -> T {
            value
        }

        /// As `decide`, with the distance of the last comparison.
        #[inline]
        pub fn decide_by_call(&'static self, outcome: bool) -> bool {
            at_run_time((), || {
                self.tally.await_distance(false);
                self.inherit(outcome);
            });
            outcome
        }

        /// As `attempt`, with the distance of the last comparison.
        #[inline]
        pub fn attempt_by_call[T](&'static self, value: T) -> T {
            self.decide_by_call(false);
            value
        }
    }
}
