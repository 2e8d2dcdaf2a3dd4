//! A method of `sbst_search::optimise`, with all that an experiment can set of it.

use sbst_search::Formulation;
use sbst_search::optimise::{Fitness, Method, Problem, Random, Rearrangement, Stop, Surrogate};
use serde::{Deserialize, Serialize};

/// A method, and how each kind of instance is stated for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Optimiser {
    pub method: Method,
    pub formulation: Formulation,
    pub constraints: Constraints,
    pub rearrangement: Rearrangement,
    /// The share of the candidates that are really evaluated. Below one, a model judges the rest.
    pub surrogate: f64,
    pub iterations: u64,
}

/// What is done about a selection that is over the budget, or lacks a dependency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constraints {
    /// Missing dependencies are added, and then random items are dropped until the selection fits.
    Repair,
    /// The selection loses more value than the violation could bring.
    Penalty,
    /// Each set bit asks for an item, which is added if it still fits, the best value for its cost
    /// first.
    Decoder,
}

impl Constraints {
    pub const NAMED: [(&str, Self); 3] =
        [("repair", Self::Repair), ("penalty", Self::Penalty), ("decoder", Self::Decoder)];
}

impl Optimiser {
    pub fn new(method: Method) -> Self {
        Self {
            method,
            formulation: Formulation::default(),
            constraints: Constraints::Repair,
            rearrangement: Rearrangement::Swap,
            surrogate: 1.0,
            iterations: u64::MAX,
        }
    }

    /// Searches until the problem says stop. Returns the number of iterations.
    pub fn run(&self, mut problem: impl Problem, seed: u64) -> u64 {
        let random = &mut Random::new(seed);
        match self.surrogate < 1.0 {
            true => self.method.run(
                &mut Surrogate::new(problem, self.surrogate),
                self.iterations,
                random,
            ),
            false => self.method.run(&mut problem, self.iterations, random),
        }
    }
}

/// The solutions of a problem, with another fitness, which may end the search.
pub struct Measured<P, F> {
    pub moves: P,
    pub fitness: F,
}

impl<P: Problem, T: Fitness, F: FnMut(&P::Solution) -> Result<T, Stop>> Problem for Measured<P, F> {
    type Solution = P::Solution;
    type Fitness = T;

    fn random_solution(&mut self, random: &mut Random) -> P::Solution {
        self.moves.random_solution(random)
    }

    fn neighbours(&mut self, solution: &P::Solution) -> usize {
        self.moves.neighbours(solution)
    }

    fn step(&mut self, solution: &mut P::Solution, index: usize, random: &mut Random) {
        self.moves.step(solution, index, random);
    }

    fn fitness(&mut self, solution: &P::Solution) -> Result<T, Stop> {
        (self.fitness)(solution)
    }

    fn crossover(&mut self, child: &mut P::Solution, donor: &P::Solution, random: &mut Random) {
        self.moves.crossover(child, donor, random);
    }

    fn coordinates(&mut self, solution: &P::Solution) -> Vec<f64> {
        self.moves.coordinates(solution)
    }

    fn place(&mut self, solution: &mut P::Solution, coordinates: &[f64], random: &mut Random) {
        self.moves.place(solution, coordinates, random);
    }
}
