//! Several objectives at once: dominance, the front of the solutions that nothing dominates, and its measure.

use std::cmp::Ordering;

use super::problem::Fitness;
use super::ranked::is_nan;

/// A fitness of several numbers, each to be minimised. One is less than another if it *dominates*
/// that: it is better in some objective, and worse in none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Objectives<const N: usize>(pub [f64; N]);

impl<const N: usize> PartialOrd for Objectives<N> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.iter().zip(&other.0).try_fold(Ordering::Equal, |so_far, (own, others)| {
            let next = own.partial_cmp(others)?;
            (so_far.is_eq() || next != so_far.reverse()).then(|| so_far.then(next))
        })
    }
}

impl<const N: usize> Fitness for Objectives<N> {
    /// The greatest loss in any objective.
    fn loss(self, worse: Self) -> f64 {
        self.0.iter().zip(worse.0).map(|(own, worse)| worse - own).fold(0.0, f64::max)
    }
}

/// The solutions that no other has dominated, each with other objectives than the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Front<S, const N: usize>(Vec<(S, Objectives<N>)>);

impl<S, const N: usize> Default for Front<S, N> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<S: Clone, const N: usize> Front<S, N> {
    /// Adds a solution and drops those that it dominates, unless one is as good. Returns whether it was added.
    pub fn offer(&mut self, solution: &S, objectives: Objectives<N>) -> bool {
        if is_nan(objectives) || self.0.iter().any(|(_, known)| *known <= objectives) {
            return false;
        }
        self.0.retain(|(_, known)| objectives.partial_cmp(known).is_none());
        let at = self.0.partition_point(|(_, known)| known.0 < objectives.0);
        self.0.insert(at, (solution.clone(), objectives));
        true
    }

    /// The solutions, from the best in the first objective.
    pub fn solutions(&self) -> &[(S, Objectives<N>)] {
        &self.0
    }
}

impl<S> Front<S, 2> {
    /// The area that the solutions dominate, up to a `reference` point that is worse than any of interest
    /// (Zitzler and Thiele, 1998). More is better.
    pub fn hypervolume(&self, [right, mut top]: [f64; 2]) -> f64 {
        let mut area = 0.0;
        for (_, Objectives([x, y])) in &self.0 {
            if *x < right && *y < top {
                area += (right - x) * (std::mem::replace(&mut top, *y) - y);
            }
        }
        area
    }
}
