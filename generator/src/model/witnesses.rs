//! The parts of a result in which a mutant shows.

use serde::{Deserialize, Serialize};

/// The parts in which a mutant shows, as a bit for each.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Witnesses(u128);

impl Witnesses {
    /// The call ends in another way, so the test fails whatever it asserts.
    pub const ANY: Self = Self(u128::MAX);

    /// How many parts of a result there is room for.
    pub const MOST: usize = u128::BITS as usize;

    /// The parts that differ, if any does.
    pub fn among(differences: impl Iterator<Item = bool>) -> Option<Self> {
        let bits = (0..u128::BITS)
            .zip(differences)
            .fold(0, |bits, (at, differs)| bits | u128::from(differs) << at);
        (bits != 0).then_some(Self(bits))
    }

    pub fn include(self, part: usize) -> bool {
        self.0.checked_shr(part as u32).is_some_and(|bits| bits & 1 == 1)
    }
}
