//! Tabu search over the mutants of an input (Díaz et al., 2008).

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::walk::Walker;
use crate::engine::{Gate, Moves};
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
    /// One move.
    pub fn step(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        self.walker.step(gate, PATIENCE, |walk, buffers, gate| {
            if walk.steps == 0 {
                self.recent.clear();
            }
            let tabu = optimise::Tabu::default();
            let mut problem = walk.problem(Moves::Mutants(tabu.neighbours), buffers, gate);
            let mut random = problem.fork();
            tabu.iterate(&mut self.recent, &mut walk.at, &mut problem, &mut random).map(drop)
        })
    }
}
