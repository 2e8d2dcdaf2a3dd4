//! A generational genetic algorithm (Holland, 1975).

use serde::{Deserialize, Serialize};

use super::problem::Problem;
use super::random::Random;
use crate::stop::Stop;

/// The settings of a genetic algorithm. Parents win tournaments of two, and the best solution of
/// each generation lives on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Genetic {
    /// The number of solutions in a generation. Less than two counts as two.
    pub population: usize,
    /// The chance that a child has a second parent.
    pub crossover: f64,
    /// The chance that a child is then moved to a neighbour.
    pub mutation: f64,
}

impl Default for Genetic {
    fn default() -> Self {
        Self { population: 32, crossover: 0.75, mutation: 0.9 }
    }
}

type Population<P> = Vec<(<P as Problem>::Solution, <P as Problem>::Fitness)>;

impl Genetic {
    /// Breeds the next generation. If there are no parents, it is random.
    pub(crate) fn breed<P: Problem>(
        &self,
        parents: &Population<P>,
        problem: &mut P,
        random: &mut Random,
    ) -> Result<Population<P>, Stop> {
        let fitter = |a: usize, b: usize| if parents[b].1 < parents[a].1 { b } else { a };
        let mut children =
            Vec::from_iter((0..parents.len()).reduce(fitter).map(|best| parents[best].clone()));
        while children.len() < self.population.max(2) {
            let [parent, donor] = [(); 2].map(|()| [(); 2].map(|()| random.below(parents.len())));
            let child = match parents.is_empty() {
                true => problem.random_solution(random),
                false => self.child(
                    &parents[fitter(parent[0], parent[1])].0,
                    &parents[fitter(donor[0], donor[1])].0,
                    problem,
                    random,
                ),
            };
            let fitness = problem.fitness(&child)?;
            children.push((child, fitness));
        }
        Ok(children)
    }

    pub(super) fn child<P: Problem>(
        &self,
        parent: &P::Solution,
        donor: &P::Solution,
        problem: &mut P,
        random: &mut Random,
    ) -> P::Solution {
        let mut child = parent.clone();
        if random.chance(self.crossover) {
            problem.crossover(&mut child, donor, random);
        }
        if random.chance(self.mutation)
            && let count @ 1.. = problem.neighbours(&child)
        {
            problem.step(&mut child, random.below(count), random);
        }
        child
    }
}
