//! Tabu search (Glover, 1989; for test data, Díaz et al., 2008): it always moves to the best of
//! some neighbours, even a worse one, but never back to an input that it has just left.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::walk::Walker;
use crate::executor::Stop;
use crate::fitness::Fitness;
use crate::gate::Gate;
use crate::input::Input;
use crate::thrift::digest;

const NEIGHBOURS: usize = 32;
const TENURE: usize = 24;
const PATIENCE: u32 = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tabu {
    walker: Walker,
    /// The digests of the last inputs.
    recent: VecDeque<u64>,
    #[serde(skip)]
    best: Input,
}

impl Tabu {
    /// One move.
    pub fn step(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        self.walker.step(gate, PATIENCE, |walk, buffers, gate| {
            self.recent.truncate(if walk.steps == 0 { 0 } else { TENURE - 1 });
            self.recent.push_front(digest(&walk.input));
            let mut least = Fitness::WORST;
            for _ in 0..NEIGHBOURS {
                let fitness = walk.neighbour(buffers, gate)?;
                if fitness < least && !self.recent.contains(&digest(&buffers.candidate)) {
                    least = fitness;
                    self.best.clone_from(&buffers.candidate);
                }
            }
            if least < Fitness::WORST {
                walk.input.clone_from(&self.best);
                walk.fitness = least;
            }
            Ok(())
        })
    }
}
