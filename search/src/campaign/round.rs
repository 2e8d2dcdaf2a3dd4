//! The search of one target, which goes in short rounds.
//!
//! Between rounds its whole state is a plain value, the random generator included. So a round can
//! run in any process, and after a crash it can be run again to the same point.

use serde::{Deserialize, Serialize};

use crate::algorithms::State;
use crate::coverage::{Archive, Executor, Problem, TargetId};
use crate::engine::{Gate, Tools};
use crate::input::Input;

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
