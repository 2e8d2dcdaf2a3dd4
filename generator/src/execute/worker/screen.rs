//! Screens a batch of inputs in one call of the library.

use std::sync::atomic::Ordering::Relaxed;

use sbst::abi::Status;
use sbst::screen::{Batch, Best};
use sbst_search::{Run, Screen, Screened};

use super::runner::{Runner, STEPS_PER_EVALUATION};
use crate::execute::protocol::INPUT_CAPACITY;

impl Runner<'_> {
    pub fn run_screen(&mut self, Screen { words, lens, bests, patience }: Screen) -> Screened {
        if let Some(bests) = bests {
            self.library.set_bests(&bests.iter().map(for_the_library).collect::<Vec<_>>());
        }
        let shared = self.shared;
        let lens = &lens[..self.runnable(words, lens)];
        let words = &words[..total(lens)];
        let (stop, calls, running) = (&shared.stop, &shared.calls, &shared.running);
        let batch = Batch { lens: lens.as_ptr(), len: lens.len(), stop, calls, running };
        self.library.max_steps = self.steps_within(Some(patience));
        shared.set_input(words);
        shared.in_call.store(true, Relaxed);
        // SAFETY: the batch was made from `lens` just now.
        let screened = unsafe { self.library.screen(self.target, words, &batch) };
        shared.in_call.store(false, Relaxed);

        let (len, last) = (screened.len, screened.last);
        let passed = total(&lens[..len]);
        if let Some(&next) = lens.get(len)
            && (last.status != Status::Returned || shared.trace.effects().0 != 0)
        {
            // The input will run again, but a lock that it has poisoned needs it for the blame.
            let input = &words[passed..][..next as usize];
            self.note_trouble(
                input,
                last.status,
                last.panic_place,
                last.steps,
                &mut Run::default(),
            );
        }
        self.library.max_steps = self.max_steps;
        Screened {
            len,
            words: passed,
            cost: (screened.steps + passed as u64) / STEPS_PER_EVALUATION,
        }
    }

    /// How many of the first inputs may run in this job, and fit in shared memory together.
    fn runnable(&self, mut words: &[u128], lens: &[u32]) -> usize {
        let calls = self.stop_after.saturating_sub(self.shared.calls.load(Relaxed));
        let most = if self.is_poisoned { 0 } else { calls.min(lens.len() as u64) as usize };
        if self.known.is_empty() && words.len() <= INPUT_CAPACITY {
            return most;
        }
        words = &words[..words.len().min(INPUT_CAPACITY)];
        let inputs = lens[..most].iter().map_while(|&len| words.split_off(..len as usize));
        inputs.take_while(|input| self.would_run(input)).count()
    }
}

fn total(lens: &[u32]) -> usize {
    lens.iter().map(|&len| len as usize).sum()
}

fn for_the_library(best: &sbst_search::Best) -> Best {
    let (whole, rest) = best.distance.parts();
    Best { site: best.site.0, counts: best.counts, whole, rest }
}
