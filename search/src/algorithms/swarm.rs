//! A particle swarm for one goal at a time (Windisch, Wappler and Wegener, 2007). It moves an input's
//! numbers, and a particle that has come to rest is mutated.

use serde::{Deserialize, Serialize};

use super::walk::Walker;
use crate::coverage::Fitness;
use crate::engine::{Evaluator, Moves};
use crate::input::Input;
use crate::optimise::{self, Particle};
use crate::stop::Stop;

/// A branch has to be hit exactly, so a small swarm that soon contracts does better than the library's.
const USUAL: optimise::Swarm =
    optimise::Swarm { particles: 6, inertia: 0.4, cognitive: 1.5, social: 1.5 };
const PATIENCE: u32 = 24;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Swarm {
    walker: Walker,
    particles: Vec<Particle<Input, Fitness>>,
}

impl Swarm {
    /// Moves each particle once.
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let swarm = evaluator.tuning().swarm(USUAL);
        self.walker.step(evaluator, PATIENCE, |walk, buffers, evaluator| {
            let mut problem = walk.problem(Moves::Mutations(1), buffers, evaluator);
            if walk.steps == 0 {
                self.particles =
                    vec![Particle::new(&mut problem, walk.at.solution.clone(), walk.at.fitness)];
            }
            let mut random = problem.fork();
            swarm.iterate(&mut self.particles, &mut problem, &mut random)?;
            walk.at.fitness =
                self.particles.iter().map(|it| it.least).fold(walk.at.fitness, Ord::min);
            Ok(())
        })
    }
}
