//! What one execution of a target did: the sites that it reached, its failure and its cost.

use serde::{Deserialize, Serialize};

use super::fitness::Distance;
use super::graph::{BranchId, Graph, SiteId};

/// Tells failures apart. Two runs that fail in the same way and place have the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FailureId(pub u64);

/// What one input did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// The sites that it reached. A site may be listed more than once.
    pub hits: Vec<Hit>,
    /// How it failed, if it did not return.
    pub failure: Option<FailureId>,
    /// Its cost beyond that of the cheapest call, in such calls. It must not depend on a clock.
    pub cost: u64,
    /// Whether it was stopped for want of patience, so that how it ends is unknown.
    pub is_cut: bool,
}

/// What happened at one site.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// Which site.
    pub site: SiteId,
    /// How often it came out false, and how often true.
    pub taken: [u32; 2],
    /// The least distance to an outcome that it did not take.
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

    /// The branches that it took, however it then ended. One may come more than once.
    pub fn taken(&self) -> impl Iterator<Item = BranchId> {
        let sides = self.hits.iter().flat_map(|hit| [false, true].map(|side| (hit, side)));
        let taken = sides.filter(|(hit, side)| hit.taken[usize::from(*side)] > 0);
        taken.map(|(hit, side)| hit.site.branch(side))
    }

    /// The goals that it took, in order.
    pub fn covered(&self, graph: &Graph) -> Vec<BranchId> {
        let mut goals: Vec<_> = self.taken().filter(|&branch| graph.is_goal(branch)).collect();
        goals.sort();
        goals.dedup();
        goals
    }
}
