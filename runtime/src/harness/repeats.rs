//! Finds out from short inputs whether a function bears one with a part that repeats very often.

use super::limits::{self, Gauge};
use crate::abi::{MANY_REPEATS, Status};

/// The last two are above the usual limits on nesting, which then show as a stack that stays level.
const TRIALS: [usize; 3] = [1, 256, 512];
/// A call takes at least this much stack.
const SMALLEST_FRAME: usize = 16;
/// A test's thread has 2 MiB, and larger frames than optimised code has.
const STACK_OF_A_TEST: usize = 3 << 19;
/// Time that grows as a square, and is at least this many steps in the last trial, comes to seconds.
const STEPS_OF_A_BLOW_UP: u64 = 20_000;

/// The counts to call a function with, in turn. The full one comes only if the stack has grown.
#[derive(Default)]
pub struct Repeats {
    /// The steps and the stack of each trial that is done.
    used: Vec<(u64, usize)>,
    gauge: Option<Gauge>,
}

impl Iterator for Repeats {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        self.used.extend(self.gauge.take().map(|gauge| (gauge.steps(), gauge.stack())));
        let count = match self.used[..] {
            [_, (_, half), (_, whole)] if whole >= half + TRIALS[1] * SMALLEST_FRAME => {
                MANY_REPEATS
            }
            [_, (half, _), (whole, _)] if whole > STEPS_OF_A_BLOW_UP.max(7 * half / 2) => {
                limits::unwind(Status::OutOfSteps);
                return None;
            }
            _ => *TRIALS.get(self.used.len())?,
        };
        self.gauge = Some(limits::measure(STACK_OF_A_TEST));
        Some(count)
    }
}

/// What fails with no repeat is left to the function's own search.
impl Drop for Repeats {
    fn drop(&mut self) {
        if self.used.is_empty() {
            limits::reject();
        }
    }
}
