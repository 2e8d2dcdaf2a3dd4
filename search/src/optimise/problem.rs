//! The traits that a problem implements.

use super::random::Random;
use crate::stop::Stop;

/// Something to minimise. To maximise a value, make the fitness its negation.
pub trait Problem {
    /// A point of the search space.
    type Solution: Clone + PartialEq;
    /// The type of a solution's fitness, usually `f64`.
    type Fitness: Fitness;

    /// Draws a random solution.
    fn random_solution(&mut self, random: &mut Random) -> Self::Solution;

    /// How many neighbours a solution has. If there are too many to list, how many to draw.
    fn neighbours(&mut self, solution: &Self::Solution) -> usize;

    /// Changes a solution into one of its neighbours. The last call of [`neighbours`] was for an
    /// equal solution, and `index` is less than what it returned.
    ///
    /// A solution may carry sums that this method keeps up to date, which makes its fitness
    /// incremental.
    ///
    /// [`neighbours`]: Self::neighbours
    fn step(&mut self, solution: &mut Self::Solution, index: usize, random: &mut Random);

    /// Evaluates a solution. Less is better. Return [`Stop`] to end the search.
    fn fitness(&mut self, solution: &Self::Solution) -> Result<Self::Fitness, Stop>;

    /// Mixes a donor into a child. By default nothing happens, and the genetic algorithm only
    /// selects and mutates.
    fn crossover(
        &mut self,
        child: &mut Self::Solution,
        donor: &Self::Solution,
        random: &mut Random,
    ) {
        let _ = (child, donor, random);
    }

    /// Describes a solution as numbers, such that like solutions have like numbers. A swarm moves
    /// through them, and a [`Surrogate`](super::Surrogate) learns from them. By default there are none.
    fn coordinates(&mut self, solution: &Self::Solution) -> Vec<f64> {
        let _ = solution;
        Vec::new()
    }

    /// Changes a solution into the one that is nearest to some [`coordinates`](Self::coordinates).
    /// By default nothing happens, and a swarm's particles only step to neighbours.
    fn place(&mut self, solution: &mut Self::Solution, coordinates: &[f64], random: &mut Random) {
        let _ = (solution, coordinates, random);
    }
}

/// How bad a solution is. A value that does not compare with itself, as NaN does not, is worse
/// than any other.
pub trait Fitness: Copy + PartialOrd {
    /// What it costs to move to a `worse` fitness, on the scale of annealing's temperature.
    fn loss(self, worse: Self) -> f64;
}

impl Fitness for f64 {
    fn loss(self, worse: Self) -> f64 {
        worse - self
    }
}

/// Implements the moves of a `Problem` by passing them on to `self.problem`.
macro_rules! same_moves {
    () => {
        fn random_solution(&mut self, random: &mut super::random::Random) -> Self::Solution {
            self.problem.random_solution(random)
        }

        same_moves!(from a solution);
    };
    (from a solution) => {
        fn coordinates(&mut self, solution: &Self::Solution) -> Vec<f64> {
            self.problem.coordinates(solution)
        }

        fn place(&mut self, solution: &mut Self::Solution, to: &[f64], random: &mut super::random::Random) {
            self.problem.place(solution, to, random);
        }

        fn neighbours(&mut self, solution: &Self::Solution) -> usize {
            self.problem.neighbours(solution)
        }

        fn step(
            &mut self,
            solution: &mut Self::Solution,
            index: usize,
            random: &mut super::random::Random,
        ) {
            self.problem.step(solution, index, random);
        }

        fn crossover(
            &mut self,
            child: &mut Self::Solution,
            donor: &Self::Solution,
            random: &mut super::random::Random,
        ) {
            self.problem.crossover(child, donor, random);
        }
    };
}
pub(super) use same_moves;
