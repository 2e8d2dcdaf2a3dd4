//! Mutants, and how the search tries an input on them. The caller supplies the [`Examiner`].

use serde::{Deserialize, Serialize};

use crate::coverage::{BranchId, Dense, Set};
use crate::stop::Stop;

/// A mutant: one small change to the code under test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MutantId(pub u32);

/// A set of mutants.
pub type MutantSet = Set<MutantId>;

impl Dense for MutantId {
    #[inline]
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// Infection distance: how far a run was from one in which a mutant changes the state at its own
/// site. Only the order of gaps means anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap(pub u32);

impl Gap {
    /// The mutant would have changed the state, whether or not that shows in the result.
    pub const INFECTED: Self = Self(0);
}

/// What a test can be kept for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Goal {
    /// The test takes the branch.
    Cover(BranchId),
    /// The test fails when the mutant is on.
    Kill(MutantId),
}

impl Goal {
    /// The mutant to kill, if this goal has one.
    pub fn mutant(self) -> Option<MutantId> {
        if let Self::Kill(mutant) = self { Some(mutant) } else { None }
    }
}

/// Runs one target, with and without mutants.
pub trait Examiner {
    /// Runs `input` on the real code, and overwrites `reached` with the mutants that the run
    /// passes. The list is empty if the input could not be a passing test.
    fn survey(&mut self, input: &[u128], reached: &mut Vec<(MutantId, Gap)>) -> Result<(), Stop>;

    /// Whether a test of the input that was surveyed last would fail with the mutant on.
    fn kills(&mut self, input: &[u128], mutant: MutantId) -> Result<bool, Stop>;

    /// The cost of all runs so far, counted in the cheapest possible calls. It must not depend on a
    /// clock.
    fn effort(&self) -> u64;
}
