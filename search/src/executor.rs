//! The way to evaluate an input, which the caller supplies.

use serde::{Deserialize, Serialize};

use crate::comparison::Log;
use crate::fitness::Distance;
use crate::graph::{BranchId, Graph, SiteId};
use crate::scoreboard::Sieve;

/// Runs one target.
pub trait Executor {
    /// Runs `input`, and overwrites `run` with what happened.
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop>;
}

/// Tells an executor's [`Stop`] from that of a round, and lets no call through after it.
pub(crate) struct Fuse<'a> {
    pub executor: &'a mut dyn Executor,
    pub is_blown: bool,
}

impl Executor for Fuse<'_> {
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop> {
        self.is_blown = self.is_blown || self.executor.execute(input, run, ask).is_err();
        if self.is_blown { Err(Stop) } else { Ok(()) }
    }
}

/// How to run an input.
#[derive(Default)]
pub struct Ask<'a> {
    /// What to overwrite with its comparisons.
    pub log: Option<&'a mut Log>,
    /// The cost at which it may be cut short.
    pub patience: Option<u64>,
    /// The hits of a run that returns may be left out if this stops them all.
    pub sieve: Option<Sieve<'a>>,
}

/// The search must end: it is done, out of budget or interrupted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop;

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
