//! Mutants, and the way to try an input on them, which the caller supplies.

use serde::{Deserialize, Serialize};

use crate::coverage::{BranchId, Dense, Set};
use crate::stop::Stop;

/// One small change to the code.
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

/// How far a run was from one in which a mutant makes a difference at its own site. Only the order
/// means anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap(pub u32);

impl Gap {
    /// The mutant would have changed the state. Whether that shows is another matter.
    pub const INFECTED: Self = Self(0);
}

/// What a test can be kept for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Goal {
    /// It takes the branch.
    Cover(BranchId),
    /// It fails when the mutant is on.
    Kill(MutantId),
}

impl Goal {
    /// The mutant, if it is to kill one.
    pub fn mutant(self) -> Option<MutantId> {
        if let Self::Kill(mutant) = self { Some(mutant) } else { None }
    }
}

/// Runs one target, with and without mutants.
pub trait Examiner {
    /// Runs `input` on the real code, and overwrites `reached` with the mutants on its way. There
    /// are none if it could not be a passing test.
    fn survey(&mut self, input: &[u128], reached: &mut Vec<(MutantId, Gap)>) -> Result<(), Stop>;

    /// Whether a test of the input that was surveyed last would fail with the mutant on.
    fn kills(&mut self, input: &[u128], mutant: MutantId) -> Result<bool, Stop>;

    /// The cost of all its runs so far, in the cheapest calls. It must not depend on a clock.
    fn effort(&self) -> u64;
}
