//! Runs a method on a problem, within a budget.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::anneal::Annealing;
use super::genetic::Genetic;
use super::hill_climb;
use super::position::{Position, PositionIn};
use super::problem::{Problem, same_moves};
use super::random::Random;
use super::ranked::{Ranked, is_nan};
use super::tabu::Tabu;
use crate::stop::Stop;

/// Annealing starts again after this many temperatures at which the fitness stayed the same.
const FROZEN: u32 = 8;

/// A way to search. Each local search starts again from a random solution when it is stuck.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// Independent random solutions. An iteration is one of them.
    Random,
    /// Moves whenever a neighbour is no worse. An iteration is one pass through the neighbours.
    HillClimb,
    /// Moves to the best neighbour. An iteration tries them all.
    SteepestClimb,
    /// Simulated annealing. An iteration is one temperature.
    Anneal(Annealing),
    /// Tabu search. An iteration is one move.
    Tabu(Tabu),
    /// A genetic algorithm. An iteration is one generation.
    Genetic(Genetic),
}

/// What a search found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Best<S, F> {
    /// The first solution with the least fitness.
    pub solution: S,
    /// The solution's fitness.
    pub fitness: F,
    /// The number of the evaluation that found the solution, counted from one.
    pub evaluation: u64,
}

/// Searches until the `evaluations` are spent or the problem says [`Stop`]. The same seed gives the
/// same result. Returns `None` if nothing was evaluated, or if every fitness was NaN.
pub fn solve<P: Problem>(
    problem: &mut P,
    method: &Method,
    evaluations: u64,
    seed: u64,
) -> Option<Best<P::Solution, P::Fitness>> {
    let mut monitor = Monitor { problem, spent: 0, budget: evaluations, best: None };
    method.run(&mut monitor, u64::MAX, &mut Random::new(seed));
    monitor.best
}

impl Method {
    /// Searches until the problem says [`Stop`], or for this many iterations, and returns the
    /// number of iterations begun. Use this in place of [`solve`] for a problem that keeps its own
    /// budget and its own best solution.
    pub fn run<P: Problem>(&self, problem: &mut P, iterations: u64, random: &mut Random) -> u64 {
        let problem = &mut Ranked { problem };
        let mut state = State {
            position: None,
            age: 0,
            failures: 0,
            recent: VecDeque::new(),
            population: Vec::new(),
        };
        (1..=iterations)
            .find(|_| state.iterate(self, problem, random).is_err())
            .unwrap_or(iterations)
    }
}

struct State<P: Problem> {
    position: Option<PositionIn<P>>,
    /// The iterations since the last start.
    age: u32,
    /// How many iterations in a row have got nowhere.
    failures: u32,
    recent: VecDeque<P::Solution>,
    population: Vec<(P::Solution, P::Fitness)>,
}

impl<P: Problem> State<P> {
    fn iterate(
        &mut self,
        method: &Method,
        problem: &mut P,
        random: &mut Random,
    ) -> Result<(), Stop> {
        if let Method::Genetic(genetic) = method {
            self.population = genetic.breed(&self.population, problem, random)?;
            return Ok(());
        }
        let at = match &mut self.position {
            Some(at) => at,
            none => none.insert(Position::random(problem, random)?),
        };
        let (has_moved, patience) = match method {
            Method::Random | Method::Genetic(_) => (false, 1),
            Method::HillClimb => (hill_climb::next(at, problem, random)?, 1),
            Method::SteepestClimb => (hill_climb::steepest(at, problem, random)?, 1),
            Method::Anneal(annealing) => {
                (annealing.iterate(self.age, at, problem, random)?, FROZEN)
            }
            Method::Tabu(tabu) => (tabu.iterate(&mut self.recent, at, problem, random)?, 1),
        };
        self.age = self.age.saturating_add(1);
        self.failures = if has_moved { 0 } else { self.failures + 1 };
        if self.failures >= patience {
            self.position = None;
            self.age = 0;
            self.failures = 0;
            self.recent.clear();
        }
        Ok(())
    }
}

struct Monitor<'a, P: Problem> {
    problem: &'a mut P,
    spent: u64,
    budget: u64,
    best: Option<Best<P::Solution, P::Fitness>>,
}

impl<P: Problem> Problem for Monitor<'_, P> {
    type Solution = P::Solution;
    type Fitness = P::Fitness;

    same_moves!();

    fn fitness(&mut self, solution: &P::Solution) -> Result<P::Fitness, Stop> {
        if self.spent == self.budget {
            return Err(Stop);
        }
        let fitness = self.problem.fitness(solution)?;
        self.spent += 1;
        if !is_nan(fitness) && self.best.as_ref().is_none_or(|best| fitness < best.fitness) {
            self.best = Some(Best { solution: solution.clone(), fitness, evaluation: self.spent });
        }
        Ok(fitness)
    }
}
