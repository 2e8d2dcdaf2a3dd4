//! A cheap model of a costly fitness, which decides what is really evaluated (Jin, 2011).

use std::collections::VecDeque;

use super::problem::{Fitness, Problem, same_moves};
use super::ranked::is_nan;
use super::regression::{estimate, squared_distance};
use crate::stop::Stop;

/// The model remembers so many evaluations, and looks at so many of the nearest.
const REMEMBERED: usize = 1024;
const NEAREST: usize = 48;
/// It estimates nothing until it has so many.
const LEAST: usize = 12;
/// An estimate is promising if it is among the best of so many recent ones.
const RECENT: usize = 40;

/// Learns the fitness from the problem's [`coordinates`](Problem::coordinates) during the run, and
/// really evaluates only the solutions that look promising. With no coordinates, it evaluates them all.
///
/// Any other solution gets the fitness of a real evaluation that is like its estimate, so the best
/// result of a search is always a real one. An estimate counts against the budget of
/// [`solve`](super::solve()), so a search always ends.
///
/// ```
/// use sbst_search::optimise::{Genetic, Method, Reals, Surrogate, solve};
///
/// let bowl = |x: &[f64]| x.iter().map(|x| (x - 1.0).powi(2)).sum();
/// let mut problem = Surrogate::new(Reals::new(vec![-5.0..=5.0; 4], bowl), 0.2);
/// let best = solve(&mut problem, &Method::Genetic(Genetic::default()), 1_000, 1).unwrap();
/// assert!(best.fitness < 0.01 && problem.evaluations() < 500);
/// ```
pub struct Surrogate<P: Problem> {
    problem: P,
    share: f64,
    known: VecDeque<(Vec<f64>, P::Fitness)>,
    /// The recent estimates, each as its loss against the `first` fitness.
    recent: VecDeque<f64>,
    first: Option<P::Fitness>,
    evaluations: u64,
    /// The solutions that have been estimated since the last evaluation.
    skipped: usize,
    estimates: u64,
}

impl<P: Problem> Surrogate<P> {
    /// Wraps a problem. About this `share` of the solutions are really evaluated, those with the best
    /// estimates, and so is any that looks better than the best.
    pub fn new(problem: P, share: f64) -> Self {
        let (known, recent) = Default::default();
        Self {
            problem,
            share,
            known,
            recent,
            first: None,
            evaluations: 0,
            skipped: 0,
            estimates: 0,
        }
    }

    /// How many solutions were really evaluated.
    pub fn evaluations(&self) -> u64 {
        self.evaluations
    }

    /// How many evaluations the model has saved.
    pub fn estimates(&self) -> u64 {
        self.estimates
    }

    /// The fitness that stands for a place's, unless that place should be evaluated.
    fn stand_in(&mut self, place: &[f64]) -> Option<P::Fitness> {
        let first = self.first.filter(|_| self.known.len() >= LEAST)?;
        let height = |fitness: P::Fitness| {
            if fitness < first { -fitness.loss(first) } else { first.loss(fitness) }
        };
        let mut points = Vec::from_iter(
            self.known.iter().map(|(at, it)| (squared_distance(at, place), &at[..], height(*it))),
        );
        points.retain(|(distance, _, height)| (distance + height).is_finite());
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let least = points.iter().map(|it| it.2).reduce(f64::min)?;
        let estimate =
            estimate(&Vec::from_iter(points.iter().take(NEAREST).map(|it| (it.1, it.2))), place);

        let better = self.recent.iter().filter(|&&it| it <= estimate).count();
        let is_promising =
            estimate < least || (better as f64) < self.share * self.recent.len() as f64;
        self.recent.push_front(estimate);
        self.recent.truncate(RECENT);
        // A model that is wrong everywhere would otherwise never learn so.
        if is_promising || self.skipped >= RECENT {
            return None;
        }
        let gap = |it: &P::Fitness| (height(*it) - estimate).abs();
        let worse = self.known.iter().map(|it| it.1).filter(|&it| height(it) > least);
        worse.min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }
}

impl<P: Problem> Problem for Surrogate<P> {
    type Solution = P::Solution;
    type Fitness = P::Fitness;

    same_moves!();

    fn fitness(&mut self, solution: &P::Solution) -> Result<P::Fitness, Stop> {
        let place = self.problem.coordinates(solution);
        if let Some(fitness) = self.stand_in(&place) {
            (self.estimates, self.skipped) = (self.estimates + 1, self.skipped + 1);
            return Ok(fitness);
        }
        let fitness = self.problem.fitness(solution)?;
        (self.evaluations, self.skipped) = (self.evaluations + 1, 0);
        if !place.is_empty() && !is_nan(fitness) {
            self.first = self.first.or(Some(fitness).filter(|it| it.loss(*it).is_finite()));
            self.known.push_front((place, fitness));
            self.known.truncate(REMEMBERED);
        }
        Ok(fitness)
    }
}
