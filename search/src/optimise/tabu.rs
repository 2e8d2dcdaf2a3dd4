//! Tabu search (Glover, 1989).

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::position::PositionIn;
use super::problem::Problem;
use super::random::Random;
use crate::stop::Stop;

/// The settings of tabu search, which always moves to the best of some neighbours, even a worse
/// one, but never back to a solution that it has just left.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tabu {
    /// For how many iterations a solution stays tabu.
    pub tenure: usize,
    /// The most neighbours that an iteration tries.
    pub neighbours: usize,
}

impl Default for Tabu {
    fn default() -> Self {
        Self { tenure: 24, neighbours: 32 }
    }
}

impl Tabu {
    /// Makes one move. Returns whether any neighbour was allowed.
    pub(crate) fn iterate<P: Problem>(
        &self,
        recent: &mut VecDeque<P::Solution>,
        at: &mut PositionIn<P>,
        problem: &mut P,
        random: &mut Random,
    ) -> Result<bool, Stop> {
        match (recent.len() >= self.tenure).then(|| recent.pop_back()).flatten() {
            Some(mut oldest) => {
                oldest.clone_from(&at.solution);
                recent.push_front(oldest);
            }
            None => recent.push_front(at.solution.clone()),
        }
        // The neighbours that are tried are evenly spaced, so that none is tried twice.
        let count = problem.neighbours(&at.solution);
        let tried = self.neighbours.min(count);
        let first = random.below(count);
        let indices = (0..tried).map(|turn| (first + turn * count / tried) % count);
        at.move_to_best(problem, indices, random, |solution, _| !recent.contains(solution))
    }
}
