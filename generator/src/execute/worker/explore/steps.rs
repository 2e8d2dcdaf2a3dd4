//! Makes every step from one state, in batches where that is safe.

use std::ops::Range;

use sbst_search::sweep::{Label, Visit};

use super::driver::State;
use super::explorer::{Effect, Explorer, Phase};
use crate::execute::protocol::Move;
use crate::plan::Role;

/// One state may have enough slow calls to outlast the time and the budget.
const CALLS_BETWEEN_LOOKS: usize = 256;

impl Explorer<'_> {
    /// Makes each call on a state, and tells `each` of those that return. A sweep is not told of all
    /// that change nothing. Returns whether it is a dead end, and not one that the user expects.
    #[inline]
    pub fn try_all(
        &mut self,
        state: &State,
        visit: Option<Visit>,
        mut each: impl FnMut(Label, Option<State>),
    ) -> bool {
        let mut is_stuck = self.job.has_every_step;
        let mut start = 0;
        while start < self.is_troubled.len() {
            if start > 0 && start.is_multiple_of(CALLS_BETWEEN_LOOKS) && self.has_to_stop() {
                return false;
            }
            let steps = self.batch_from(start);
            start = steps.end;
            let change = |label, next| {
                is_stuck = false;
                each(label as Label, Some(next));
            };
            if self.try_together(steps.clone(), state, change) {
                continue;
            }
            for label in steps.map(|label| label as Label) {
                match self.attempt(Move::Step(label), Some(state), visit) {
                    Effect::Returned(next, _) => {
                        is_stuck &= next.is_none();
                        each(label, next);
                    }
                    Effect::Failed => {}
                    Effect::Unknown => is_stuck = false,
                }
            }
        }
        is_stuck
            && self.query(Role::Done).is_none_or(|done| {
                !matches!(self.attempt(done, Some(state), None), Effect::Returned(_, 1))
            })
    }

    /// The steps from `start` on that may be made together, or else that one alone.
    fn batch_from(&self, start: usize) -> Range<usize> {
        let room = CALLS_BETWEEN_LOOKS - start % CALLS_BETWEEN_LOOKS;
        let plain = self.is_troubled[start..].iter().take(room).take_while(|is| !**is).count();
        start..start + plain.max(1)
    }

    /// Tells `each` of the steps that change the state, unless one has to be told apart from the
    /// others: it fails, or is the nearest yet to a branch. Nearly all steps do neither.
    #[inline]
    fn try_together(
        &mut self,
        steps: Range<usize>,
        state: &State,
        each: impl FnMut(usize, State),
    ) -> bool {
        let is_sweeping = self.phase == Phase::Sweeping;
        let has_batches = (is_sweeping || self.phase == Phase::Counting) && self.retired.is_empty();
        if steps.len() < 2 || !has_batches {
            return false;
        }
        if let Some(bests) = self.witnesses.changed_bests() {
            self.driver.set_bests(&bests);
        }
        self.driver.apply_all(steps, state, is_sweeping, each)
    }
}
