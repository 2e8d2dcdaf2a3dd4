//! What one execution of a target did: the sites that it reached, its failure and its cost.

use serde::{Deserialize, Serialize};

use super::fitness::Distance;
use super::graph::{BranchId, Graph, SiteId};

/// Identifies a failure. Two runs that fail in the same way and place have the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FailureId(pub u64);

/// What one input did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// The sites that the run reached. A site may be listed more than once.
    pub hits: Vec<Hit>,
    /// How the run failed, if it did not return.
    pub failure: Option<FailureId>,
    /// How much longer the run was than the cheapest possible call, in such calls. The cost must
    /// not depend on a clock.
    pub cost: u64,
    /// Whether the run was cut short at its limit on cost, so that its ending is unknown.
    pub is_cut: bool,
}

/// What happened at one site.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// The site that was reached.
    pub site: SiteId,
    /// How often the site came out false, and how often true.
    pub taken: [u32; 2],
    /// The least distance to an outcome that was not taken.
    pub distance: Distance,
}

impl Run {
    /// The distance to one side of a site that was reached.
    #[inline]
    pub(crate) fn distance(&self, hit: &Hit, side: bool) -> Distance {
        match (hit.taken[usize::from(side)], self.failure) {
            (0, _) => hit.distance,
            (_, None) => Distance::ZERO,
            (_, Some(_)) => Distance::FAILED,
        }
    }

    /// The branches that the run took, even if it then failed. A branch may be listed more than
    /// once.
    pub fn taken(&self) -> impl Iterator<Item = BranchId> {
        let sides = self.hits.iter().flat_map(|hit| [false, true].map(|side| (hit, side)));
        let taken = sides.filter(|(hit, side)| hit.taken[usize::from(*side)] > 0);
        taken.map(|(hit, side)| hit.site.branch(side))
    }

    /// The goals that the run took, sorted and without repeats.
    pub fn covered(&self, graph: &Graph) -> Vec<BranchId> {
        let mut goals: Vec<_> = self.taken().filter(|&branch| graph.is_goal(branch)).collect();
        goals.sort();
        goals.dedup();
        goals
    }
}
