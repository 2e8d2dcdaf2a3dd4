//! The search of one target, which goes in short rounds.
//!
//! Between rounds its whole state is a plain value, the random generator included. So a round can
//! run in any process, and after a crash it can be run again to the same point.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::algorithms::State;
use crate::archive::Archive;
use crate::dice::Random;
use crate::executor::Executor;
use crate::gate::Gate;
use crate::graph::BranchSet;
use crate::input::{Constants, Input, ShapeId};
use crate::problem::{Problem, TargetId};

/// An overflow lies on no branch, so even a function that is covered at once gets this many inputs.
pub(crate) const LEAST_EVALUATIONS: u64 = 48;

/// A short piece of one target's search.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Round {
    /// Which target.
    pub target: TargetId,
    /// Which of the searches that go side by side from the target's one archive.
    pub(crate) lane: usize,
    pub(crate) algorithm: State,
    pub(crate) archive: Archive,
    pub(crate) tools: Tools,
    /// The effort after which no new step is started.
    pub(crate) effort: u64,
}

/// What the gate works with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Tools {
    pub random: Random,
    /// The operands that were seen at run time.
    pub operands: Constants,
    /// What other targets have covered.
    pub settled: BranchSet,
    /// Parts of inputs that did well for any target, sorted by their shapes.
    pub parts: Vec<(ShapeId, Input)>,
    pub tally: Tally,
}

/// The counts of one round.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// The evaluations of the rounds before it.
    pub earlier: u64,
    pub most_evaluations: u64,
    /// Whether it goes on when nothing is left to cover.
    pub is_tireless: bool,
    pub evaluations: u64,
    /// Evaluations weighted by their cost. It stands in for time, and is the same on every run.
    pub effort: u64,
    /// The effort since the last clear improvement of the archive, or else since the start.
    pub idle: u64,
    pub gains: u64,
}

impl Tools {
    /// For a search of one target that is no part of a campaign, and that its executor ends.
    pub fn alone(seed: u64) -> Self {
        Self {
            random: Random::seed_from_u64(seed),
            operands: Constants::default(),
            settled: BranchSet::default(),
            parts: Vec::new(),
            tally: Tally { most_evaluations: u64::MAX, is_tireless: true, ..Tally::default() },
        }
    }
}

impl Tally {
    pub fn is_first_round(&self) -> bool {
        self.earlier == 0
    }

    pub fn note_gain(&mut self) {
        (self.idle, self.gains) = (0, self.gains + 1);
    }
}

impl Round {
    /// Runs the round, and returns it with what it found.
    pub fn run(mut self, problem: &Problem, executor: &mut dyn Executor) -> Self {
        let (inputs, stones) = (self.archive.inputs.len(), self.archive.stones.len());
        let target = &problem.targets[self.target.0];
        let mut gate = Gate::new(problem, target, executor, &mut self.tools, self.archive);
        while gate.effort() < self.effort && self.algorithm.step(&mut gate).is_ok() {}
        self.archive = gate.finish();
        // The campaign has these already.
        self.archive.inputs[..inputs].fill(Input::new());
        self.archive.stones.drain(..stones);
        (self.tools.parts, self.tools.settled) = Default::default();
        self
    }
}
