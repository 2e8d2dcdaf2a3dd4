//! Orders of some items, as for a tour or a schedule.

use std::ops::{Deref, Range};

use serde::{Deserialize, Serialize};

use super::problem::Problem;
use super::random::Random;
use crate::stop::Stop;

/// The numbers below some length, each once. It reads as a slice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Permutation(Vec<usize>);

/// How a permutation changes into a neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Rearrangement {
    /// Two items change places. This suits a problem in which an item's position matters.
    Swap,
    /// A stretch is reversed. This suits a problem in which an item's neighbours matter, as in a tour.
    Inversion,
}

impl Permutation {
    /// The items in this order, if they are the numbers below their count.
    pub fn new(items: Vec<usize>) -> Option<Self> {
        let mut sorted = items.clone();
        sorted.sort_unstable();
        sorted.into_iter().eq(0..items.len()).then_some(Self(items))
    }

    /// An order of `len` items, where each order is as likely.
    pub fn random(len: usize, random: &mut Random) -> Self {
        let mut items = Vec::from_iter(0..len);
        random.shuffle(&mut items);
        Self(items)
    }

    /// Swaps the items at two positions. Panics if either is past the end.
    pub fn swap(&mut self, first: usize, second: usize) {
        self.0.swap(first, second);
    }

    /// Reverses the items at some positions. Panics if those go past the end.
    pub fn invert(&mut self, positions: Range<usize>) {
        self.0[positions].reverse();
    }

    /// Partially mapped crossover (Goldberg and Lingle, 1985): takes the donor's items at some
    /// positions, and puts each item that it displaces where the new one was. Panics if the lengths differ.
    pub fn pmx(&mut self, donor: &Self, positions: Range<usize>) {
        assert_eq!(self.len(), donor.len(), "the permutations must have one length");
        let mut places = self.places();
        for at in positions {
            let (displaced, from) = (self[at], places[donor[at]]);
            self.swap(at, from);
            places.swap(displaced, donor[at]);
        }
    }

    /// The position of each item.
    fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.len()];
        self.iter().enumerate().for_each(|(at, &item)| places[item] = at);
        places
    }
}

impl Deref for Permutation {
    type Target = [usize];

    fn deref(&self) -> &[usize] {
        &self.0
    }
}

/// The problem of finding the permutation for which a function is least. Its crossover is [PMX](Permutation::pmx).
///
/// ```
/// use sbst_search::optimise::{Method, Permutation, Permutations, Rearrangement, solve};
///
/// let stops: [f64; 6] = [4.0, 1.0, 9.0, 0.0, 7.0, 3.0];
/// let length = |tour: &Permutation| tour.windows(2).map(|it| (stops[it[0]] - stops[it[1]]).abs()).sum();
/// let problem = &mut Permutations::new(6, Rearrangement::Inversion, length);
/// assert_eq!(solve(problem, &Method::HillClimb, 500, 1).unwrap().fitness, 9.0);
/// ```
pub struct Permutations<F> {
    len: usize,
    rearrangement: Rearrangement,
    fitness: F,
}

impl<F: FnMut(&Permutation) -> f64> Permutations<F> {
    /// The problem over the orders of `len` items.
    pub fn new(len: usize, rearrangement: Rearrangement, fitness: F) -> Self {
        Self { len, rearrangement, fitness }
    }
}

impl<F: FnMut(&Permutation) -> f64> Problem for Permutations<F> {
    type Solution = Permutation;
    type Fitness = f64;

    fn random_solution(&mut self, random: &mut Random) -> Permutation {
        Permutation::random(self.len, random)
    }

    /// There is one for each pair of positions.
    fn neighbours(&mut self, _: &Permutation) -> usize {
        self.len * self.len.saturating_sub(1) / 2
    }

    fn step(&mut self, order: &mut Permutation, index: usize, _: &mut Random) {
        let last = (8 * index + 1).isqrt().div_ceil(2);
        let first = index - last * (last - 1) / 2;
        match self.rearrangement {
            Rearrangement::Swap => order.swap(first, last),
            Rearrangement::Inversion => order.invert(first..last + 1),
        }
    }

    fn fitness(&mut self, order: &Permutation) -> Result<f64, Stop> {
        Ok((self.fitness)(order))
    }

    fn crossover(&mut self, child: &mut Permutation, donor: &Permutation, random: &mut Random) {
        let [a, b] = [(); 2].map(|()| random.below(self.len + 1));
        child.pmx(donor, a.min(b)..a.max(b));
    }

    fn coordinates(&mut self, order: &Permutation) -> Vec<f64> {
        order.places().into_iter().map(|at| at as f64).collect()
    }

    /// Sorts the items by their coordinates (Bean, 1994).
    fn place(&mut self, order: &mut Permutation, coordinates: &[f64], _: &mut Random) {
        order.0.sort_by(|&a, &b| coordinates[a].total_cmp(&coordinates[b]));
    }
}
