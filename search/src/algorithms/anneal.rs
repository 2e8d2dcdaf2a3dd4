//! Simulated annealing (Tracey et al., 1998), where a neighbour is a random mutation of the input.

use serde::{Deserialize, Serialize};

use super::walk::Walker;
use crate::engine::{Evaluator, Moves};
use crate::optimise::Annealing;
use crate::stop::Stop;

/// At first, doubling the distance is accepted more often than not.
const SCHEDULE: Annealing = Annealing { temperature: 2.0, cooling: 0.9, moves: 24 };
/// The search is frozen, and restarts, after this many temperatures without a gain.
const PATIENCE: u32 = 12;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Anneal(Walker);

impl Anneal {
    /// Makes the moves of one temperature.
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let schedule = evaluator.tuning().annealing(SCHEDULE);
        self.0.step(evaluator, PATIENCE, |walk, buffers, evaluator| {
            let mut problem = walk.problem(Moves::Mutations(1), buffers, evaluator);
            let mut random = problem.fork();
            schedule.iterate(walk.steps, &mut walk.at, &mut problem, &mut random).map(drop)
        })
    }
}
