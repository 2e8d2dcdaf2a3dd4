//! Simulated annealing (Kirkpatrick et al., 1983).

use serde::{Deserialize, Serialize};

use super::position::PositionIn;
use super::problem::{Fitness, Problem};
use super::random::Random;
use crate::stop::Stop;

/// The settings of simulated annealing, which takes a worse neighbour with a chance that falls as
/// the search cools.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annealing {
    /// The first temperature. A loss of this size is then taken about one time in three.
    pub temperature: f64,
    /// What the temperature is multiplied by after each iteration.
    pub cooling: f64,
    /// How many neighbours an iteration tries.
    pub moves: usize,
}

impl Default for Annealing {
    fn default() -> Self {
        Self { temperature: 10.0, cooling: 0.95, moves: 24 }
    }
}

impl Annealing {
    /// Makes the moves of one temperature. Returns whether any of them changed the fitness.
    pub(crate) fn iterate<P: Problem>(
        &self,
        iteration: u32,
        at: &mut PositionIn<P>,
        problem: &mut P,
        random: &mut Random,
    ) -> Result<bool, Stop> {
        let temperature = self.temperature * self.cooling.powf(iteration.into());
        let mut has_moved = false;
        for _ in 0..self.moves {
            let count @ 1.. = problem.neighbours(&at.solution) else { break };
            let fitness = at.try_neighbour(problem, random.below(count), random)?;
            if fitness <= at.fitness
                || random.chance((-at.fitness.loss(fitness) / temperature).exp())
            {
                has_moved |= fitness != at.fitness;
                at.accept(fitness);
            }
        }
        Ok(has_moved)
    }
}
