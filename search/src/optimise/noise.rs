//! Averaging, for a fitness that differs from one measurement to the next.

use super::problem::{Problem, same_moves};
use crate::stop::Stop;

/// Takes the mean of several measurements, which count as one evaluation. Four halve the noise.
pub struct Averaged<P> {
    problem: P,
    samples: u32,
}

impl<P: Problem<Fitness = f64>> Averaged<P> {
    /// Wraps a problem. A `samples` of zero counts as one.
    pub fn new(problem: P, samples: u32) -> Self {
        Self { problem, samples: samples.max(1) }
    }
}

impl<P: Problem<Fitness = f64>> Problem for Averaged<P> {
    type Solution = P::Solution;
    type Fitness = f64;

    same_moves!();

    fn fitness(&mut self, solution: &P::Solution) -> Result<f64, Stop> {
        let sum: Result<f64, Stop> =
            (0..self.samples).map(|_| self.problem.fitness(solution)).sum();
        Ok(sum? / f64::from(self.samples))
    }
}
