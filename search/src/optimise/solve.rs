//! Runs a method on a problem, within a budget.

use std::time::{Duration, Instant};

use super::method::Method;
use super::problem::{Problem, same_moves};
use super::random::Random;
use super::ranked::is_nan;
use crate::stop::Stop;

/// What a search found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Best<S, F> {
    /// The first solution with the least fitness.
    pub solution: S,
    /// The solution's fitness.
    pub fitness: F,
    /// The number of the evaluation that found the solution, counted from one.
    pub evaluation: u64,
}

/// Searches until the `evaluations` are spent or the problem says [`Stop`]. The same seed gives the
/// same result. Returns `None` if nothing was evaluated, or if every fitness was NaN.
pub fn solve<P: Problem>(
    problem: &mut P,
    method: &Method,
    evaluations: u64,
    seed: u64,
) -> Option<Best<P::Solution, P::Fitness>> {
    solve_with(problem, method, Options::new(evaluations, seed))
}

/// As [`solve`], with a time limit, a first solution or an observer.
///
/// ```
/// use std::time::Duration;
/// use sbst_search::optimise::{BitString, Bits, Method, Options, solve_with};
///
/// let mut gains = Vec::new();
/// let options = Options::new(1_000, 1)
///     .time_limit(Duration::from_secs(60))
///     .first_solution([true, false, false].into_iter().collect())
///     .observer(|seen| {
///         gains.extend(seen.is_best.then_some(seen.fitness));
///         Ok(())
///     });
/// let zeroes = |bits: &BitString| (3 - bits.ones().count()) as f64;
/// solve_with(&mut Bits::new(3, zeroes), &Method::HillClimb, options);
/// assert_eq!(gains, [2.0, 1.0, 0.0]);
/// ```
pub fn solve_with<P: Problem>(
    problem: &mut P,
    method: &Method,
    options: Options<P::Solution, P::Fitness>,
) -> Option<Best<P::Solution, P::Fitness>> {
    let random = &mut Random::new(options.seed);
    let end = options.time.and_then(|time| Instant::now().checked_add(time));
    let mut monitor = Monitor { problem, options, end, spent: 0, best: None };
    method.run(&mut monitor, u64::MAX, random);
    monitor.best
}

type Observer<'a, S, F> = Box<dyn FnMut(&Evaluation<S, F>) -> Result<(), Stop> + 'a>;

/// The budget and the seed of a search, and what else [`solve_with`] is given.
pub struct Options<'a, S, F> {
    evaluations: u64,
    seed: u64,
    time: Option<Duration>,
    first: Option<S>,
    observer: Option<Observer<'a, S, F>>,
}

/// What an observer is told.
#[derive(Debug)]
#[non_exhaustive]
pub struct Evaluation<'a, S, F> {
    /// The solution that has just been evaluated.
    pub solution: &'a S,
    /// The solution's fitness.
    pub fitness: F,
    /// The number of the evaluation, counted from one.
    pub number: u64,
    /// Whether it is better than all before it.
    pub is_best: bool,
}

impl<'a, S, F> Options<'a, S, F> {
    /// The options that [`solve`] has.
    pub fn new(evaluations: u64, seed: u64) -> Self {
        Self { evaluations, seed, time: None, first: None, observer: None }
    }

    /// No evaluation starts after this time. The result then depends on the machine's speed.
    pub fn time_limit(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// The search starts from this solution, or has it in its first population. It must be feasible.
    pub fn first_solution(self, solution: S) -> Self {
        Self { first: Some(solution), ..self }
    }

    /// This is called after each evaluation, and may end the search with [`Stop`].
    pub fn observer(
        self,
        observer: impl FnMut(&Evaluation<S, F>) -> Result<(), Stop> + 'a,
    ) -> Self {
        Self { observer: Some(Box::new(observer)), ..self }
    }
}

struct Monitor<'p, 'o, P: Problem> {
    problem: &'p mut P,
    options: Options<'o, P::Solution, P::Fitness>,
    end: Option<Instant>,
    spent: u64,
    best: Option<Best<P::Solution, P::Fitness>>,
}

impl<P: Problem> Problem for Monitor<'_, '_, P> {
    type Solution = P::Solution;
    type Fitness = P::Fitness;

    same_moves!(from a solution);

    fn random_solution(&mut self, random: &mut Random) -> P::Solution {
        self.options.first.take().unwrap_or_else(|| self.problem.random_solution(random))
    }

    fn fitness(&mut self, solution: &P::Solution) -> Result<P::Fitness, Stop> {
        if self.spent == self.options.evaluations
            || self.end.is_some_and(|end| Instant::now() >= end)
        {
            return Err(Stop);
        }
        let fitness = self.problem.fitness(solution)?;
        self.spent += 1;
        let is_best =
            !is_nan(fitness) && self.best.as_ref().is_none_or(|best| fitness < best.fitness);
        if is_best {
            self.best = Some(Best { solution: solution.clone(), fitness, evaluation: self.spent });
        }
        if let Some(observer) = &mut self.options.observer {
            observer(&Evaluation { solution, fitness, number: self.spent, is_best })?;
        }
        Ok(fitness)
    }
}
