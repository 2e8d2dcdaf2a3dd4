//! The probes around a precondition. Only the generator's copy of a crate has them.

use super::recorder::Pause;
use super::{Site, at_run_time, recorder};
use crate::abi::Status;
use crate::harness::limits;

impl Site {
    const_if_unstable! {
        /// Comes before a precondition. No test evaluates one, so it must not count as coverage.
        #[inline]
        pub fn begin_precondition(&'static self) -> Pause {
            at_run_time(Pause(None), recorder::pause_if_test)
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
