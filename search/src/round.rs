//! The search of one target, which goes in short rounds.
//!
//! Between rounds its whole state is a plain value, the random generator included. So a round can
//! run in any process, and after a crash it can be run again to the same point.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::Random;
use crate::algorithms::{Algorithm, State};
use crate::archive::Archive;
use crate::executor::Executor;
use crate::fitness::Distance;
use crate::gate::{Gate, Progress};
use crate::graph::{BranchId, BranchSet, FunctionId, Graph, SiteKind};
use crate::input::{Constants, Grammar, ShapeId, Value};

/// An overflow lies on no branch, so even a function that is covered at once gets this many inputs.
pub(crate) const LEAST_EVALUATIONS: u64 = 48;

/// Everything about a crate that stays the same during a search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    /// The branches.
    pub graph: Graph,
    /// The shapes of the inputs.
    pub grammar: Grammar,
    /// The functions that can be called.
    pub targets: Vec<Target>,
    /// The literals of the whole crate.
    pub literals: Constants,
    /// Whether inputs are drawn from literals, operands, limits and small values. Without it they
    /// are uniform, and nothing but the fitness guides the search.
    pub seeding: bool,
}

/// An index into a problem's targets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TargetId(pub usize);

/// A function that the search calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    /// Mixed into the seed, so that adding a target does not change the search of another.
    pub salt: u64,
    /// The shape of its arguments.
    pub input: ShapeId,
    /// Its own probes, and those of the macros that it expands.
    pub functions: Vec<FunctionId>,
    /// The literals in its body.
    pub literals: Constants,
}

impl Target {
    /// What it has yet to cover: all its own goals, and those of its callees that are not `settled`.
    pub(crate) fn open_goals(
        &self,
        graph: &Graph,
        archive: &Archive,
        settled: &BranchSet,
    ) -> Vec<BranchId> {
        let reached = archive.entries().iter().map(|entry| entry.branch.site());
        let entered = reached.filter(|&site| graph.kind(site) == SiteKind::Entry);
        let callees =
            entered.map(|site| graph.function(site)).filter(|f| !self.functions.contains(f));
        let own = self.functions.iter().flat_map(|&function| graph.goals(function));
        let others = callees.flat_map(|f| graph.goals(f)).filter(|&goal| !settled.contains(goal));
        let is_open =
            |goal: &BranchId| archive.entry(*goal).is_none_or(|e| e.distance != Distance::ZERO);
        own.chain(others).filter(is_open).collect()
    }
}

/// The state of one target's search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Search {
    pub(crate) progress: Progress,
    algorithm: State,
}

impl Search {
    pub(crate) fn new(algorithm: Algorithm, seed: u64) -> Self {
        let progress = Progress {
            random: Random::seed_from_u64(seed),
            archive: Archive::default(),
            operands: Constants::default(),
            evaluations: 0,
            effort: 0,
            idle: 0,
        };
        Self { progress, algorithm: State::new(algorithm) }
    }

    /// What it has found.
    pub fn archive(&self) -> &Archive {
        &self.progress.archive
    }
}

/// A short piece of one target's search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    /// Which target.
    pub target: TargetId,
    pub(crate) search: Search,
    pub(crate) settled: BranchSet,
    /// Parts of inputs that did well for any target, sorted by their shapes.
    pub(crate) parts: Vec<(ShapeId, Value)>,
    /// The effort after which no new step is started.
    pub(crate) effort: u64,
    /// The evaluations that are never exceeded.
    pub(crate) evaluations: u64,
}

impl Round {
    /// Runs the round, and returns the state to go on from.
    pub fn run(mut self, problem: &Problem, executor: &mut dyn Executor) -> Search {
        let Search { progress, algorithm } = &mut self.search;
        let effort_limit = progress.effort.saturating_add(self.effort);
        let limit = progress.evaluations.saturating_add(self.evaluations);
        let subject = (problem, &problem.targets[self.target.0]);
        let mut gate = Gate::new(subject, executor, progress, (&self.settled, &self.parts), limit);
        while gate.effort() < effort_limit && algorithm.step(&mut gate).is_ok() {}
        self.search
    }
}
