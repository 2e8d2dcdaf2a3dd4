//! Avoids calls that cannot pay: repeats of a costly input, and runs far longer than any useful
//! one.

use crate::coverage::{Archive, Distance, WEIGHT_OF_COST};

/// Repeats are looked up only if a call usually costs this much. A cheaper call is quicker to
/// rerun.
const WORTH_A_LOOK_UP: u64 = 8;
const REMEMBERED: usize = 1 << 13;
/// No run is cut short at a lower cost than this.
const LEAST_COST_LIMIT: u64 = 1_000;
/// Runs that go past the cost limit may finish within one part in this many of the effort, so that
/// hangs are still found.
const LONG_SHARE: u64 = 8;
/// The effort that a target's first round may spend on long runs, beyond that share.
const FIRST_ALLOWANCE: u64 = 150_000;

/// Tracks what calls cost during one round.
pub(crate) struct CostLimiter {
    /// A moving mean of the cost of a call, in sixteenths.
    usual_cost: u64,
    /// The hashes of recent inputs, as a direct-mapped cache.
    seen: Vec<u64>,
    /// The cost at which a run is cut short.
    cost_limit: u64,
    /// The total cost of the runs that were allowed past the limit.
    long_runs: u64,
    allowance: u64,
}

impl CostLimiter {
    pub fn new(archive: &Archive, is_first_round: bool) -> Self {
        let covering = archive.entries().filter(|(_, entry)| entry.distance == Distance::ZERO);
        let cost_limit = covering
            .map(|(_, entry)| 4 * u64::from(entry.weight) / WEIGHT_OF_COST)
            .fold(LEAST_COST_LIMIT, u64::max);
        let allowance = if is_first_round { FIRST_ALLOWANCE } else { 0 };
        Self { usual_cost: 0, seen: Vec::new(), cost_limit, long_runs: 0, allowance }
    }

    #[inline]
    pub fn note(&mut self, cost: u64) {
        self.usual_cost = self.usual_cost - self.usual_cost / 16 + cost;
    }

    #[inline]
    pub fn is_cheap(&self) -> bool {
        self.usual_cost < 16 * WORTH_A_LOOK_UP
    }

    #[inline]
    pub fn is_repeat(&mut self, input: &[u128]) -> bool {
        if self.is_cheap() {
            return false;
        }
        self.seen.resize(REMEMBERED, 0);
        let hash = digest(input);
        std::mem::replace(&mut self.seen[(hash >> 40) as usize % REMEMBERED], hash) == hash
    }

    #[inline]
    pub fn cost_limit(&self) -> u64 {
        self.cost_limit
    }

    pub fn affords_a_long_run(&self, effort: u64) -> bool {
        self.long_runs + 8 * self.cost_limit <= self.allowance + effort / LONG_SHARE
    }

    pub fn note_long_run(&mut self, cost: u64) {
        self.long_runs += cost;
    }
}

/// A quick hash that is the same on every run.
fn digest(input: &[u128]) -> u64 {
    let mix = |hash: u64, word: &u128| {
        (hash.rotate_left(23) ^ *word as u64 ^ ((word >> 64) as u64).rotate_left(32))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    input.iter().fold(1, mix)
}

#[test]
fn repeats_are_skipped_only_while_calls_are_costly() {
    let mut limiter = CostLimiter::new(&Archive::default(), true);
    assert!(!limiter.is_repeat(&[1]) && !limiter.is_repeat(&[1]));
    limiter.note(500);
    assert_eq!([[1], [2], [1]].map(|input| limiter.is_repeat(&input)), [false, false, true]);
    (0..100).for_each(|_| limiter.note(0));
    assert!(!limiter.is_repeat(&[1]));
}

#[test]
fn long_runs_get_an_eighth_of_the_effort() {
    let mut limiter = CostLimiter::new(&Archive::default(), false);
    limiter.note_long_run(92_000);
    assert!(!limiter.affords_a_long_run(799_000) && limiter.affords_a_long_run(800_000));
}
