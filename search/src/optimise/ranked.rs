//! Puts NaN last, so that a search leaves a solution that has no fitness and never prefers one.

use std::cmp::Ordering;

use super::problem::{Fitness, Problem, same_moves};
use crate::stop::Stop;

pub(super) struct Ranked<'a, P> {
    pub problem: &'a mut P,
}

#[derive(Clone, Copy)]
pub(super) struct Rank<F>(F);

pub(super) fn is_nan<F: Fitness>(fitness: F) -> bool {
    fitness.partial_cmp(&fitness).is_none()
}

impl<F: Fitness> PartialOrd for Rank<F> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (is_nan(self.0), is_nan(other.0)) {
            (false, false) => self.0.partial_cmp(&other.0),
            (own, others) => Some(own.cmp(&others)),
        }
    }
}

impl<F: Fitness> PartialEq for Rank<F> {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl<F: Fitness> Fitness for Rank<F> {
    fn loss(self, worse: Self) -> f64 {
        if is_nan(worse.0) { f64::INFINITY } else { self.0.loss(worse.0) }
    }
}

impl<P: Problem> Problem for Ranked<'_, P> {
    type Solution = P::Solution;
    type Fitness = Rank<P::Fitness>;

    same_moves!();

    fn fitness(&mut self, solution: &P::Solution) -> Result<Self::Fitness, Stop> {
        self.problem.fitness(solution).map(Rank)
    }
}
