//! A round: a short piece of one target's search.
//!
//! Between rounds the search's whole state is a plain value, the random generator included. So a
//! round can run in any process, and after a crash it can be run again to the same point.

use serde::{Deserialize, Serialize};

use crate::algorithms::AlgorithmState;
use crate::coverage::{Archive, BranchSet, Executor, Problem, TargetId};
use crate::engine::{Aim, Evaluator, RoundContext};
use crate::input::Input;

/// A short piece of one target's search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    /// The target that is searched.
    pub target: TargetId,
    /// A target may have several lanes: independent searches that share its archive, and run at
    /// once.
    pub(crate) lane: usize,
    pub(crate) algorithm: AlgorithmState,
    pub(crate) archive: Archive,
    pub(crate) context: RoundContext,
    /// The inputs of an earlier search, which run first.
    pub(crate) starting_points: Vec<Input>,
    /// The effort after which no new step is started.
    pub(crate) effort: u64,
}

impl Round {
    /// Whether the implicit checks have to report their distances.
    pub fn has_checks(&self, problem: &Problem) -> bool {
        self.context.aim == Aim::Failures && !problem.is_law(self.target)
    }

    /// Runs the round, and returns it with what it found.
    pub fn run(mut self, problem: &Problem, executor: &mut dyn Executor) -> Self {
        let inputs = self.archive.inputs.len();
        let stepping_stones = self.archive.stepping_stones.len();
        let target = &problem.targets[self.target.0];
        let mut evaluator =
            Evaluator::new(problem, target, executor, &mut self.context, self.archive);
        let mut starting_points = std::mem::take(&mut self.starting_points).into_iter();
        let _ = starting_points.try_for_each(|input| evaluator.evaluate(&input));
        while evaluator.effort() < self.effort && self.algorithm.step(&mut evaluator).is_ok() {}
        self.archive = evaluator.finish();
        // The campaign still has the old inputs and stepping stones, so they are not sent back.
        self.archive.inputs[..inputs].fill(Input::new());
        self.archive.stepping_stones.drain(..stepping_stones);
        self.context.fragments = Vec::new();
        self.context.settled = BranchSet::default();
        self
    }
}
