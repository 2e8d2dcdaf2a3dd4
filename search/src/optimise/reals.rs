//! Lists of real numbers, each within its bounds.

use std::ops::RangeInclusive;

use super::problem::Problem;
use super::random::Random;
use crate::stop::Stop;

/// A step is from a number's whole range down to so many powers of ten less, each as likely.
const SCALES: f64 = 6.0;
/// How far beyond either parent a child may lie, as a share of their distance (Eshelman and Schaffer, 1993).
const BLEND: f64 = 0.5;

/// The problem of finding the numbers for which a function is least.
///
/// ```
/// use sbst_search::optimise::{Method, Reals, Swarm, solve};
///
/// let bowl = |x: &[f64]| (x[0] - 1.0).powi(2) + (x[1] + 2.0).powi(2);
/// let problem = &mut Reals::new([-5.0..=5.0, -5.0..=5.0], bowl);
/// let best = solve(problem, &Method::Swarm(Swarm::default()), 5_000, 1).unwrap();
/// assert!(best.fitness < 1e-9);
/// ```
pub struct Reals<F> {
    bounds: Vec<(f64, f64)>,
    fitness: F,
}

impl<F: FnMut(&[f64]) -> f64> Reals<F> {
    /// The problem with a number for each of the `bounds`. Panics if a range is empty, or its width is not finite.
    pub fn new(bounds: impl IntoIterator<Item = RangeInclusive<f64>>, fitness: F) -> Self {
        let bounds = Vec::from_iter(bounds.into_iter().map(RangeInclusive::into_inner));
        let is_valid = |(min, max): &(f64, f64)| min <= max && (max - min).is_finite();
        assert!(bounds.iter().all(is_valid), "each range must have a value, and a finite width");
        Self { bounds, fitness }
    }
}

impl<F: FnMut(&[f64]) -> f64> Problem for Reals<F> {
    type Solution = Vec<f64>;
    type Fitness = f64;

    fn random_solution(&mut self, random: &mut Random) -> Vec<f64> {
        self.bounds
            .iter()
            .map(|&(min, max)| (min + (max - min) * random.fraction()).min(max))
            .collect()
    }

    fn neighbours(&mut self, _: &Vec<f64>) -> usize {
        2 * self.bounds.len()
    }

    fn step(&mut self, numbers: &mut Vec<f64>, index: usize, random: &mut Random) {
        let ((min, max), sign) = (self.bounds[index / 2], [1.0, -1.0][index % 2]);
        let by = (max - min) * 10f64.powf(-SCALES * random.fraction());
        numbers[index / 2] = (numbers[index / 2] + sign * by).clamp(min, max);
    }

    fn fitness(&mut self, numbers: &Vec<f64>) -> Result<f64, Stop> {
        Ok((self.fitness)(numbers))
    }

    fn crossover(&mut self, child: &mut Vec<f64>, donor: &Vec<f64>, random: &mut Random) {
        for ((own, other), &(min, max)) in child.iter_mut().zip(donor).zip(&self.bounds) {
            let share = (1.0 + 2.0 * BLEND) * random.fraction() - BLEND;
            *own = (*own + share * (other - *own)).clamp(min, max);
        }
    }

    /// Each is a share of its range, so that no unit outweighs another.
    fn coordinates(&mut self, numbers: &Vec<f64>) -> Vec<f64> {
        let share = |(x, &(min, max)): (&f64, &(f64, f64))| {
            if min < max { (x - min) / (max - min) } else { 0.0 }
        };
        numbers.iter().zip(&self.bounds).map(share).collect()
    }

    fn place(&mut self, numbers: &mut Vec<f64>, coordinates: &[f64], _: &mut Random) {
        for ((x, share), &(min, max)) in numbers.iter_mut().zip(coordinates).zip(&self.bounds) {
            *x = (min + share * (max - min)).clamp(min, max);
        }
    }
}
