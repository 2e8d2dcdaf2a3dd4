//! Tabu search (Díaz et al., 2008), where a neighbour is a random mutation of the input.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::walk::Walker;
use crate::engine::{Evaluator, Moves};
use crate::input::Input;
use crate::optimise;
use crate::stop::Stop;

const PATIENCE: u32 = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tabu {
    walker: Walker,
    recent: VecDeque<Input>,
}

impl Tabu {
    /// Makes one move.
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        self.walker.step(evaluator, PATIENCE, |walk, buffers, evaluator| {
            if walk.steps == 0 {
                self.recent.clear();
            }
            let tabu = evaluator.tuning().tabu(optimise::Tabu::default());
            let mut problem = walk.problem(Moves::Mutations(tabu.neighbours), buffers, evaluator);
            let mut random = problem.fork();
            tabu.iterate(&mut self.recent, &mut walk.at, &mut problem, &mut random).map(drop)
        })
    }
}
