//! Ends a round that takes on more calls than it can make, as soon as that is clear.

use std::collections::HashSet;

/// What a panic and a call that runs into a limit cost, in calls that return.
pub const PANIC_SURCHARGE: u64 = 64;
pub const CUT_SURCHARGE: u64 = 1 << 20;
/// A round that cannot end still makes this share of its calls, for what they may find.
const LEAST_SHARE: u64 = 64;
/// A state with a key costs at least this many calls. Its fields often grow without end.
const KEYED_STATE_COST: u64 = 256;
/// A round with fewer calls in each state reaches `--max-states` first.
const FEWEST_CALLS: u64 = 32;

pub struct Budget {
    calls: u64,
    calls_per_state: u64,
    /// The hashes of the states that have been met. Each of those still takes all its calls.
    met: HashSet<u64>,
    surcharges: u64,
}

impl Budget {
    pub fn new(calls: u64, steps: usize, has_key: bool) -> Self {
        let calls_per_state = (steps as u64).max(if has_key { KEYED_STATE_COST } else { 0 });
        Self { calls, calls_per_state, met: HashSet::new(), surcharges: 0 }
    }

    pub fn meet(&mut self, hashes: impl Iterator<Item = u64>) {
        if self.calls_per_state >= FEWEST_CALLS && !self.is_hopeless() {
            self.met.extend(hashes);
        }
    }

    pub fn charge(&mut self, cost: u64) {
        self.surcharges += cost;
    }

    pub fn is_spent(&self, calls: u64) -> bool {
        let limit = if self.is_hopeless() { self.calls / LEAST_SHARE } else { self.calls };
        calls + self.surcharges > limit
    }

    fn is_hopeless(&self) -> bool {
        (self.met.len() as u64).saturating_mul(self.calls_per_state) > self.calls
    }
}
