//! Offers many inputs to the archive at once, through a screen where that pays.

use super::evaluator::{Evaluator, MOST_IDLE_PER_RUN};
use crate::coverage::{Screen, Screened};
use crate::stop::Stop;

/// An input that ends a screen runs twice. That takes about as long as this many others save.
const PRICE_OF_A_RERUN: i64 = 4;
/// No more savings than this are remembered, so that screens end soon once they have stopped paying.
const MOST_SAVINGS: i64 = 256;

/// Inputs that wait to be offered, one after another in one buffer.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    words: Vec<u128>,
    lens: Vec<u32>,
}

impl Batch {
    #[inline]
    pub fn push(&mut self, input: &[u128]) {
        self.words.extend_from_slice(input);
        self.lens.push(input.len() as u32);
    }

    /// Adds `count` copies of an input that is not empty, and returns them to be changed.
    pub fn push_copies(
        &mut self,
        input: &[u128],
        count: usize,
    ) -> impl Iterator<Item = &mut [u128]> {
        let (start, len) = (self.words.len(), count * input.len());
        self.words.extend_from_slice(input);
        while self.words.len() - start < len {
            self.words.extend_from_within(start..);
        }
        self.words.truncate(start + len);
        self.lens.resize(self.lens.len() + count, input.len() as u32);
        self.words[start..].chunks_exact_mut(input.len())
    }
}

impl Evaluator<'_> {
    /// Runs the inputs only for the archive's sake, and empties the batch. The caller must not ask
    /// about the last run afterwards.
    pub fn offer(&mut self, batch: &mut Batch, is_screened: bool) -> Result<(), Stop> {
        let (mut words, mut lens) = (&batch.words[..], &batch.lens[..]);
        let result = loop {
            if is_screened && self.does_screening_pay() && !lens.is_empty() {
                let screened = self.screen(words, lens);
                (words, lens) = (&words[screened.words..], &lens[screened.len..]);
            }
            let Some(&len) = lens.split_off_first() else { break Ok(()) };
            let input = words.split_off(..len as usize).unwrap_or_default();
            if let Err(stop) = self.evaluate(input) {
                break Err(stop);
            }
        };
        // So that screens are tried again in time.
        self.savings = self.savings.map(|savings| savings + i64::from(savings < 0));
        batch.words.clear();
        batch.lens.clear();
        result
    }

    pub fn does_screening_pay(&self) -> bool {
        self.savings.is_some_and(|savings| savings >= 0)
    }

    fn screen(&mut self, words: &[u128], lens: &[u32]) -> Screened {
        let lens = &lens[..self.evaluations_left().min(lens.len() as u64) as usize];
        let bests = self.scorer.new_bests();
        let patience = self.limiter.cost_limit();
        let screen = Screen { words, lens, bests: bests.as_deref(), patience };
        let Some(screened @ Screened { len, cost, .. }) = self.executor.screen(screen) else {
            self.savings = None;
            return Screened::default();
        };
        let saved = len as i64 - if len < lens.len() { PRICE_OF_A_RERUN } else { 0 };
        self.savings = self.savings.map(|savings| (savings + saved).min(MOST_SAVINGS));
        // Effort stands for time. A screen saves most of the fixed cost of a run, and some of the rest.
        let effort = (len as u64 + 2 * cost).div_ceil(3);
        let counters = &mut self.context.counters;
        counters.evaluations += len as u64;
        counters.effort += effort;
        counters.idle += effort.min(len as u64 * MOST_IDLE_PER_RUN);
        screened
    }
}

#[test]
fn copies_are_whole_inputs_after_those_that_were_there() {
    for count in 0..9 {
        let mut batch = Batch::default();
        batch.push(&[7]);
        batch.push_copies(&[1, 2, 3], count).for_each(|copy| copy[1] = 0);
        assert_eq!(batch.words, [vec![7], [1, 0, 3].repeat(count)].concat());
        assert_eq!(batch.lens, [vec![1], vec![3; count]].concat());
    }
}
