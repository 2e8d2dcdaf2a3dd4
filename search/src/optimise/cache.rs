//! A fitness cache.

use std::collections::HashMap;
use std::hash::Hash;

use super::problem::{Problem, same_moves};
use crate::stop::Stop;

/// Remembers the fitness of solutions, which pays where an evaluation costs more than a look-up.
///
/// A look-up still counts against the budget of [`solve`](super::solve()), so a search always ends.
pub struct Cached<P: Problem> {
    problem: P,
    known: HashMap<P::Solution, P::Fitness>,
    capacity: usize,
    hits: u64,
}

impl<P: Problem> Cached<P> {
    /// Wraps a problem. The cache is emptied whenever it holds `capacity` solutions.
    pub fn new(problem: P, capacity: usize) -> Self {
        Self { problem, known: HashMap::new(), capacity, hits: 0 }
    }

    /// How many evaluations the cache has saved.
    pub fn hits(&self) -> u64 {
        self.hits
    }
}

impl<P: Problem<Solution: Eq + Hash>> Problem for Cached<P> {
    type Solution = P::Solution;
    type Fitness = P::Fitness;

    same_moves!();

    fn fitness(&mut self, solution: &P::Solution) -> Result<P::Fitness, Stop> {
        if let Some(&fitness) = self.known.get(solution) {
            self.hits += 1;
            return Ok(fitness);
        }
        let fitness = self.problem.fitness(solution)?;
        if self.known.len() >= self.capacity {
            self.known.clear();
        }
        self.known.insert(solution.clone(), fitness);
        Ok(fitness)
    }
}
