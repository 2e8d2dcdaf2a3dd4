//! Three ways to deal with solutions that break a constraint (Michalewicz, 1995).

use super::bits::{BitString, bit_moves};
use super::problem::{Problem, same_moves};
use super::random::Random;
use crate::stop::Stop;

/// Adds a penalty to the fitness. The search can then cross infeasible solutions, but may end on
/// one if the penalty is too small.
pub struct Penalised<P, F> {
    problem: P,
    penalty: F,
}

impl<P: Problem<Fitness = f64>, F: FnMut(&P::Solution) -> f64> Penalised<P, F> {
    /// `penalty` is zero for a feasible solution, and grows with the violation.
    pub fn new(problem: P, penalty: F) -> Self {
        Self { problem, penalty }
    }
}

impl<P: Problem<Fitness = f64>, F: FnMut(&P::Solution) -> f64> Problem for Penalised<P, F> {
    type Solution = P::Solution;
    type Fitness = f64;

    same_moves!();

    fn fitness(&mut self, solution: &P::Solution) -> Result<f64, Stop> {
        Ok(self.problem.fitness(solution)? + (self.penalty)(solution))
    }
}

/// Mends each new solution, so that the search only ever holds feasible ones.
pub struct Repaired<P, F> {
    problem: P,
    repair: F,
}

impl<P: Problem, F: FnMut(&mut P::Solution, &mut Random)> Repaired<P, F> {
    /// `repair` makes a solution feasible, and should change it little.
    pub fn new(problem: P, repair: F) -> Self {
        Self { problem, repair }
    }
}

impl<P: Problem, F: FnMut(&mut P::Solution, &mut Random)> Problem for Repaired<P, F> {
    type Solution = P::Solution;
    type Fitness = P::Fitness;

    fn random_solution(&mut self, random: &mut Random) -> P::Solution {
        let mut solution = self.problem.random_solution(random);
        (self.repair)(&mut solution, random);
        solution
    }

    fn neighbours(&mut self, solution: &P::Solution) -> usize {
        self.problem.neighbours(solution)
    }

    fn step(&mut self, solution: &mut P::Solution, index: usize, random: &mut Random) {
        self.problem.step(solution, index, random);
        (self.repair)(solution, random);
    }

    fn fitness(&mut self, solution: &P::Solution) -> Result<P::Fitness, Stop> {
        self.problem.fitness(solution)
    }

    fn crossover(&mut self, child: &mut P::Solution, donor: &P::Solution, random: &mut Random) {
        self.problem.crossover(child, donor, random);
        (self.repair)(child, random);
    }

    fn coordinates(&mut self, solution: &P::Solution) -> Vec<f64> {
        self.problem.coordinates(solution)
    }

    fn place(&mut self, solution: &mut P::Solution, coordinates: &[f64], random: &mut Random) {
        self.problem.place(solution, coordinates, random);
        (self.repair)(solution, random);
    }
}

/// Searches bit strings, each of which stands for a feasible solution of another problem. Only that
/// problem's fitness is used.
pub struct Decoded<P, F> {
    problem: P,
    len: usize,
    decode: F,
}

impl<P: Problem, F: FnMut(&BitString) -> P::Solution> Decoded<P, F> {
    /// `decode` builds a feasible solution from any string of this length.
    pub fn new(problem: P, len: usize, decode: F) -> Self {
        Self { problem, len, decode }
    }
}

impl<P: Problem, F: FnMut(&BitString) -> P::Solution> Problem for Decoded<P, F> {
    type Solution = BitString;
    type Fitness = P::Fitness;

    bit_moves!();

    fn fitness(&mut self, bits: &BitString) -> Result<P::Fitness, Stop> {
        self.problem.fitness(&(self.decode)(bits))
    }
}
