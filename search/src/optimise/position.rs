//! The current solution of a local search.

use serde::{Deserialize, Serialize};

use super::problem::{Fitness, Problem};
use super::random::Random;
use crate::stop::Stop;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Position<S, F> {
    pub solution: S,
    pub fitness: F,
    /// The neighbour that was tried last. This buffer and `chosen` are reused, so a move allocates
    /// nothing.
    pub candidate: S,
    chosen: S,
}

pub(crate) type PositionIn<P> = Position<<P as Problem>::Solution, <P as Problem>::Fitness>;

impl<S: Clone, F: Fitness> Position<S, F> {
    pub fn new(solution: S, fitness: F) -> Self {
        Self { candidate: solution.clone(), chosen: solution.clone(), solution, fitness }
    }

    pub fn random<P: Problem<Solution = S, Fitness = F>>(
        problem: &mut P,
        random: &mut Random,
    ) -> Result<Self, Stop> {
        let solution = problem.random_solution(random);
        let fitness = problem.fitness(&solution)?;
        Ok(Self::new(solution, fitness))
    }

    /// Makes the candidate a neighbour, and returns its fitness.
    pub fn try_neighbour<P: Problem<Solution = S, Fitness = F>>(
        &mut self,
        problem: &mut P,
        index: usize,
        random: &mut Random,
    ) -> Result<F, Stop> {
        self.candidate.clone_from(&self.solution);
        problem.step(&mut self.candidate, index, random);
        problem.fitness(&self.candidate)
    }

    /// Moves to the candidate.
    pub fn accept(&mut self, fitness: F) {
        std::mem::swap(&mut self.solution, &mut self.candidate);
        self.fitness = fitness;
    }

    /// Moves to the best of these neighbours that `is_allowed`. Returns whether there was one.
    pub fn move_to_best<P: Problem<Solution = S, Fitness = F>>(
        &mut self,
        problem: &mut P,
        indices: impl Iterator<Item = usize>,
        random: &mut Random,
        is_allowed: impl Fn(&S, F) -> bool,
    ) -> Result<bool, Stop> {
        let mut least = None;
        for index in indices {
            let fitness = self.try_neighbour(problem, index, random)?;
            if least.is_none_or(|least| fitness < least) && is_allowed(&self.candidate, fitness) {
                least = Some(fitness);
                std::mem::swap(&mut self.chosen, &mut self.candidate);
            }
        }
        let Some(fitness) = least else { return Ok(false) };
        std::mem::swap(&mut self.solution, &mut self.chosen);
        self.fitness = fitness;
        Ok(true)
    }
}
