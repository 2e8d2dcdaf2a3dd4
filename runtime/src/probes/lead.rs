//! Probes that only the generator's copy of a crate has: those that give a distance to a condition
//! with no comparison of its own, and those of a precondition.
//!
//! The *lead* is the distance of the last comparison that ran. A call that gives a `bool`, an
//! `Option` or a `Result` was most likely decided by that one, so its caller takes the lead over.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::predicate::Verdict;
use super::recorder::Pause;
use super::{Distance, Site, at_run_time, recorder};
use crate::abi::Status;
use crate::harness::{limits, operands};

static LEAD: [AtomicU64; 3] = [const { AtomicU64::new(0) }; 3];

#[inline(always)]
pub(super) fn set(distance: Distance) {
    LEAD[0].store((distance.whole >> 64) as u64, Relaxed);
    LEAD[1].store(distance.whole as u64, Relaxed);
    LEAD[2].store(distance.rest, Relaxed);
}

#[inline(always)]
fn get() -> Distance {
    let whole = u128::from(LEAD[0].load(Relaxed)) << 64 | u128::from(LEAD[1].load(Relaxed));
    Distance { whole, rest: LEAD[2].load(Relaxed) }
}

impl Site {
    const_if_unstable! {
        /// Drops the lead, before the call whose own is wanted.
        #[inline]
        pub fn listen(&'static self) -> &'static Self {
            at_run_time((), || set(Distance::ZERO));
            self
        }

        /// Returns the value, so that `listen` can come before it in an expression.
        #[inline]
        pub fn pass[T](&'static self, value: T) -> T {
            value
        }

        /// As `decide`, with the lead as the distance.
        #[inline]
        pub fn conclude(&'static self, outcome: bool) -> bool {
            at_run_time((), || {
                if get() != Distance::ZERO {
                    operands::repeat(|| self.id.load(Relaxed));
                }
                self.record(outcome, get());
            });
            outcome
        }

        /// As `attempt`, with the lead as the distance.
        #[inline]
        pub fn conclude_attempt[T](&'static self, value: T) -> T {
            self.conclude(false);
            value
        }

        /// Records what a predicate is about to answer, if that can be told.
        #[inline]
        pub fn hint[F: FnOnce() -> Verdict + Copy](&'static self, verdict: F) {
            at_run_time((), || {
                if let Some((holds, distance)) = verdict() {
                    self.record(holds, distance);
                }
            });
        }

        /// Comes before a precondition. No test runs that, so it must not count as coverage.
        #[inline]
        pub fn suppose(&'static self) -> Pause {
            at_run_time(Pause(None), recorder::leave_the_test)
        }

        /// Comes after a precondition that holds.
        #[inline]
        pub fn accept(&'static self, pause: Pause) {
            at_run_time((), || recorder::resume(pause));
        }

        /// Discards the input, because a precondition does not hold.
        #[inline]
        pub fn reject(&'static self) {
            at_run_time((), || limits::unwind(Status::Rejected));
        }
    }
}
