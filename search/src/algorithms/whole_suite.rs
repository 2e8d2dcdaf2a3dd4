//! Whole test suite generation (Fraser and Arcuri, 2013): a genetic algorithm whose individuals
//! are suites. A goal that is in the archive counts as covered by every suite (Rojas et al., 2017).

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::individual::{Breeder, Individual};
use crate::coverage::{Distance, SiteKind};
use crate::engine::Evaluator;
use crate::stop::Stop;

const POPULATION: usize = 16;
const ELITE: usize = 2;
const CROSSOVER_RATE: f64 = 0.75;
const LARGEST_SUITE: usize = 8;
/// After this many generations without a gain, the population has converged and is drawn anew.
const PATIENCE: u32 = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct WholeSuite {
    population: Vec<Suite>,
    best: Option<Score>,
    generations_without_gain: u32,
    #[serde(skip)]
    breeder: Breeder,
}

type Suite = Vec<Individual>;

/// The fitness of a suite. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
struct Score {
    fitness: f64,
    /// Breaks ties, because the sum of d/(d+1) cannot tell large distances apart.
    log_distance: f64,
}

impl WholeSuite {
    /// Breeds one generation.
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let tuning = evaluator.tuning();
        let size = tuning.population.unwrap_or(POPULATION);
        if self.generations_without_gain >= tuning.patience.unwrap_or(PATIENCE) {
            *self = Self::default();
        }
        while self.population.len() < size {
            self.population
                .push(vec![self.breeder.random(evaluator)?, self.breeder.random(evaluator)?]);
        }
        self.rank(evaluator);

        let mut next = self.population[..ELITE.min(size - 1)].to_vec();
        while next.len() < size {
            let mut first = self.select(evaluator);
            let mut second = self.select(evaluator);
            if evaluator.random().random_bool(tuning.crossover.unwrap_or(CROSSOVER_RATE)) {
                crossover(&mut first, &mut second, evaluator.random().random());
            }
            next.push(mutate(first, &mut self.breeder, evaluator)?);
            next.push(mutate(second, &mut self.breeder, evaluator)?);
        }
        self.population = next;
        Ok(())
    }

    /// Sorts the population, best first, and shorter first among equals.
    fn rank(&mut self, evaluator: &Evaluator) {
        let mut scored: Vec<_> =
            self.population.drain(..).map(|s| (score(&s, evaluator), s)).collect();
        scored.sort_by(|(a, first), (b, second)| {
            let by_score =
                a.fitness.total_cmp(&b.fitness).then(a.log_distance.total_cmp(&b.log_distance));
            by_score.then(first.len().cmp(&second.len()))
        });
        // The score also changes when goals open or close, and that is progress too.
        let unchanged = self.best.replace(scored[0].0) == Some(scored[0].0);
        self.generations_without_gain =
            if unchanged { self.generations_without_gain + 1 } else { 0 };
        self.population = scored.into_iter().map(|(_, suite)| suite).collect();
    }

    /// Picks a parent by a tournament of three. The population is ranked, so the lowest index wins.
    fn select(&self, evaluator: &mut Evaluator) -> Suite {
        let size = evaluator.tuning().population.unwrap_or(POPULATION);
        let drawn = [(); 3].map(|()| evaluator.random().random_range(0..size));
        self.population[drawn.into_iter().min().unwrap_or(0)].clone()
    }
}

/// Sums a term for each open goal. The term is the goal's least normalised distance if its
/// predicate ran at least twice in the suite, and otherwise one: a single run could only flip
/// between the two sides. A function that was never entered also counts one.
fn score(suite: &Suite, evaluator: &Evaluator) -> Score {
    let mut score = Score { fitness: 0.0, log_distance: 0.0 };
    for &goal in evaluator.open_goals() {
        let misses = suite.iter().flat_map(|test| &test.misses).filter(|miss| miss.goal == goal);
        let (runs, least) = misses.fold((0u32, Distance::UNREACHED), |(runs, least), miss| {
            (runs.saturating_add(miss.executions), least.min(miss.distance))
        });
        let is_measured = runs >= 2 && evaluator.graph().kind(goal.site()) != SiteKind::Entry;
        score.fitness += if is_measured { least.normalised() } else { 1.0 };
        score.log_distance +=
            if is_measured { least.to_f64() } else { f64::MAX }.min(f64::MAX).ln_1p();
    }
    score
}

/// Swaps the tails of two suites, cut at the same share of their lengths, so neither outgrows both.
fn crossover(first: &mut Suite, second: &mut Suite, share: f64) {
    let cut = |suite: &mut Suite| suite.split_off((suite.len() as f64 * share).round() as usize);
    let first_tail = cut(first);
    let second_tail = cut(second);
    first.extend(second_tail);
    second.extend(first_tail);
}

/// Mutates one test of the suite, and each other with probability 1/2n. May also add or drop a
/// test.
fn mutate(
    mut suite: Suite,
    breeder: &mut Breeder,
    evaluator: &mut Evaluator,
) -> Result<Suite, Stop> {
    let len = suite.len();
    let surely = evaluator.random().random_range(0..len.max(1));
    for at in 0..len {
        if at == surely || evaluator.random().random_ratio(1, 2 * len as u32) {
            let donor = evaluator.random().random_range(0..len);
            suite[at] = breeder.offspring(&suite[at].input, &suite[donor].input, evaluator)?;
        }
    }
    if len > 2 && evaluator.random().random_ratio(1, 10) {
        suite.remove(evaluator.random().random_range(0..len));
    }
    if len < 2 || (len < LARGEST_SUITE && evaluator.random().random_ratio(1, 5)) {
        suite.push(breeder.random(evaluator)?);
    }
    Ok(suite)
}
