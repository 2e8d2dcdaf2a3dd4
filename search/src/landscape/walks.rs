//! The walks and climbs from which a landscape is judged.

use std::collections::BTreeMap;

use super::correlation;
use crate::coverage::{BranchId, Fitness};
use crate::engine::BranchProblem;
use crate::input::{Input, ParsedInput};
use crate::optimise::{Position, Problem, Random, hill_climb};
use crate::stop::Stop;

/// The random walk starts again after this many steps, so that it sees the whole space.
const WALK_LENGTH: usize = 20;
/// The number of steps that are tried at each critical branch.
const PROBES: usize = 400;
const CLIMBS: usize = 12;
/// A climb ends after this many evaluations, or after `PATIENCE` passes that gained nothing.
const LONGEST_CLIMB: usize = 20_000;
const PATIENCE: u32 = 3;
const MOST_SOLUTIONS: usize = 64;

#[derive(Clone, Copy)]
pub struct Point {
    pub fitness: Fitness,
    /// The branch at which the run turned away from the goal.
    pub critical_branch: Option<BranchId>,
}

pub struct Step {
    pub from: Point,
    pub to: Point,
}

/// Where a climb ended.
pub struct ClimbEnd {
    pub input: Input,
    pub point: Point,
    /// Whether the climb had stopped gaining, and did not just run out of evaluations.
    pub is_stuck: bool,
    /// Whether every neighbour that gets as far has the same fitness.
    pub is_level: bool,
}

#[derive(Default)]
pub struct Sample {
    pub walk: Vec<Step>,
    /// For each critical branch, steps from inputs that turned away there.
    pub probes: BTreeMap<BranchId, Vec<Step>>,
    pub climbs: Vec<ClimbEnd>,
    /// The random input at which each walk began.
    starts: Vec<(Input, Fitness)>,
    solutions: Vec<Input>,
    /// For each critical branch, some inputs that turned away there.
    turned_away: BTreeMap<BranchId, Vec<(Input, Point)>>,
}

impl Sample {
    pub fn take(
        problem: &mut BranchProblem,
        archived: &[&Input],
        steps: usize,
    ) -> Result<Self, Stop> {
        let mut sample = Self::default();
        let random = &mut problem.fork();
        for walk in 0..steps.div_ceil(WALK_LENGTH) {
            let mut input = problem.random_solution(random);
            let mut from = sample.visit(problem, &input)?;
            sample.starts.push((input.clone(), from.fitness));
            for _ in 0..WALK_LENGTH.min(steps - walk * WALK_LENGTH) {
                random_step(problem, &mut input, random);
                let to = sample.visit(problem, &input)?;
                sample.walk.push(Step { from: std::mem::replace(&mut from, to), to });
            }
        }
        archived.iter().try_for_each(|input| sample.visit(problem, input).map(drop))?;
        (0..CLIMBS).try_for_each(|_| sample.climb(problem, random))?;
        for (critical_branch, inputs) in std::mem::take(&mut sample.turned_away) {
            sample.probes.insert(critical_branch, probe(problem, inputs, random)?);
        }
        Ok(sample)
    }

    pub fn solutions(&self) -> impl Iterator<Item = &Input> {
        self.solutions.iter()
    }

    /// Of the random inputs that get as far as this approach level, the share that get further.
    pub fn share_past(&self, level: u32) -> Option<f64> {
        let arrivals =
            self.starts.iter().map(|(_, fitness)| fitness).filter(|fitness| fitness.level <= level);
        correlation::share(arrivals, |fitness| fitness.level < level || fitness.is_zero())
    }

    pub fn share_of_solutions(&self) -> f64 {
        correlation::share(self.starts.iter(), |(_, fitness)| fitness.is_zero()).unwrap_or(0.0)
    }

    fn visit(&mut self, problem: &mut BranchProblem, input: &Input) -> Result<Point, Stop> {
        let point = measure(problem, input)?;
        if point.fitness.is_zero() && self.solutions.len() < MOST_SOLUTIONS {
            self.solutions.push(input.clone());
        }
        let turned_away = point
            .critical_branch
            .map(|critical_branch| self.turned_away.entry(critical_branch).or_default());
        turned_away
            .into_iter()
            .filter(|inputs| inputs.len() < PROBES)
            .for_each(|inputs| inputs.push((input.clone(), point)));
        Ok(point)
    }

    fn climb(&mut self, problem: &mut BranchProblem, random: &mut Random) -> Result<(), Stop> {
        let mut at = Position::random(problem, random)?;
        let mut spent = 0;
        let mut idle = 0;
        while !at.fitness.is_zero() && idle < PATIENCE && spent < LONGEST_CLIMB {
            spent += problem.neighbours(&at.solution);
            idle = if hill_climb::next(&mut at, problem, random)? { 0 } else { idle + 1 };
        }
        let mut is_level = true;
        for index in 0..problem.neighbours(&at.solution) {
            // A neighbour that turns away at an earlier predicate says nothing about this
            // predicate.
            let fitness = at.try_neighbour(problem, index, random)?;
            is_level &= fitness == at.fitness || fitness.level > at.fitness.level;
        }
        let point = self.visit(problem, &at.solution)?;
        self.climbs.push(ClimbEnd {
            input: at.solution,
            point,
            is_stuck: idle == PATIENCE,
            is_level,
        });
        Ok(())
    }

    pub fn fitness_distance_correlation(
        &self,
        problem: &BranchProblem,
        solution: &Input,
    ) -> Option<f64> {
        let (grammar, shape) = problem.evaluator.input();
        let numbers = |input: &Input| {
            let parsed = ParsedInput::of(grammar, shape, input);
            parsed
                .variables(grammar)
                .map(|one| (one.domain.ordinal(input[one.at]), one.domain.bits()))
                .collect::<Vec<_>>()
        };
        let solutions: Vec<_> = self.solutions().chain([solution]).map(numbers).collect();
        correlation::of_ranks(self.starts.iter().map(|(input, fitness)| {
            let own = numbers(input);
            let nearest =
                solutions.iter().map(|other| distance(&own, other)).fold(f64::MAX, f64::min);
            (*fitness, if fitness.is_zero() { 0.0 } else { nearest })
        }))
    }
}

/// The correlation of the fitness before each step with the fitness after it (Weinberger, 1990).
pub(super) fn autocorrelation<'a>(steps: impl Iterator<Item = &'a Step>) -> Option<f64> {
    correlation::of_ranks(steps.map(|step| (step.from.fitness, step.to.fitness)))
}

pub(super) fn plateau_share<'a>(steps: impl Iterator<Item = &'a Step>) -> Option<f64> {
    correlation::share(steps.filter(|step| !step.from.fitness.is_zero()), |step| {
        step.from.fitness == step.to.fitness
    })
}

/// Sums the gaps between the numbers of two inputs, each as a share of its range. A number that
/// only one input has counts as one.
fn distance(a: &[(u128, u32)], b: &[(u128, u32)]) -> f64 {
    let gaps =
        a.iter().zip(b).map(|(a, b)| (a.0.abs_diff(b.0) as f64 / f64::from(a.1).exp2()).min(1.0));
    gaps.sum::<f64>() + a.len().abs_diff(b.len()) as f64
}

fn measure(problem: &mut BranchProblem, input: &Input) -> Result<Point, Stop> {
    problem.measure(input).map(|(fitness, critical_branch)| Point { fitness, critical_branch })
}

fn random_step(problem: &mut BranchProblem, input: &mut Input, random: &mut Random) {
    if let count @ 1.. = problem.neighbours(input) {
        problem.step(input, random.below(count), random);
    }
}

/// Takes random steps from inputs that turn away at one branch. A step that still turns away there
/// becomes a further start.
fn probe(
    problem: &mut BranchProblem,
    mut inputs: Vec<(Input, Point)>,
    random: &mut Random,
) -> Result<Vec<Step>, Stop> {
    let mut steps = Vec::new();
    for _ in 0..PROBES {
        let (mut input, from) = inputs[random.below(inputs.len())].clone();
        random_step(problem, &mut input, random);
        let to = measure(problem, &input)?;
        steps.push(Step { from, to });
        inputs.extend((to.critical_branch == from.critical_branch).then_some((input, to)));
    }
    Ok(steps)
}
