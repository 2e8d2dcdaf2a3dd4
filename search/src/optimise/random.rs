//! The random generator that problems are handed.

use rand::{RngExt as _, SeedableRng};

use crate::random::RngExt;

/// A seeded generator. A seed gives the same numbers on every platform.
#[derive(Clone, Debug)]
pub struct Random(pub(crate) crate::random::Random);

impl Random {
    /// A generator with this seed.
    pub fn new(seed: u64) -> Self {
        Self(crate::random::Random::seed_from_u64(seed))
    }

    /// A number below `bound`, or zero if that is zero.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound)
    }

    /// A number from 0 to below 1.
    pub fn fraction(&mut self) -> f64 {
        self.0.random()
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f64) -> bool {
        self.fraction() < probability
    }

    /// Puts the items in a random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for at in 1..items.len() {
            items.swap(at, self.below(at + 1));
        }
    }
}
