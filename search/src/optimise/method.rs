//! The methods, and when each starts again.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::anneal::Annealing;
use super::genetic::Genetic;
use super::hill_climb;
use super::position::{Position, PositionIn};
use super::problem::Problem;
use super::random::Random;
use super::ranked::Ranked;
use super::swarm::{ParticleIn, Swarm};
use super::tabu::Tabu;
use crate::stop::Stop;

/// Annealing starts again after this many temperatures at which the fitness stayed the same.
const FROZEN: u32 = 8;
/// A swarm starts again after this many iterations without a gain.
const SETTLED: u32 = 40;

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
    /// A particle swarm. An iteration moves each particle.
    Swarm(Swarm),
}

impl Method {
    /// Searches until the problem says [`Stop`], or for this many iterations, and returns the
    /// number of iterations begun. Use this in place of [`solve`](super::solve()) for a problem that keeps its own
    /// budget and its own best solution.
    pub fn run<P: Problem>(&self, problem: &mut P, iterations: u64, random: &mut Random) -> u64 {
        let problem = &mut Ranked { problem };
        let mut state = State {
            position: None,
            age: 0,
            failures: 0,
            recent: VecDeque::new(),
            population: Vec::new(),
            particles: Vec::new(),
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
    particles: Vec<ParticleIn<P>>,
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
        } else if let Method::Swarm(swarm) = method {
            let has_gained = swarm.iterate(&mut self.particles, problem, random)?;
            self.failures = if has_gained { 0 } else { self.failures + 1 };
            if self.failures >= SETTLED {
                self.particles.clear();
            }
            return Ok(());
        }
        let at = match &mut self.position {
            Some(at) => at,
            none => none.insert(Position::random(problem, random)?),
        };
        let (has_moved, patience) = match method {
            Method::Random | Method::Genetic(_) | Method::Swarm(_) => (false, 1),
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
