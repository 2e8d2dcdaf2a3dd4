//! The walks and climbs from which a landscape is judged.

use std::collections::BTreeMap;

use super::correlation;
use crate::coverage::{BranchId, Fitness};
use crate::engine::Approach;
use crate::input::{Input, Specimen};
use crate::optimise::{Position, Problem, Random, hill_climb};
use crate::stop::Stop;

/// The random walk starts again after this many steps, so that it sees the whole space.
const LEG: usize = 20;
/// The steps that are tried at each predicate.
const PROBES: usize = 400;
const CLIMBS: usize = 12;
/// A climb ends after this many evaluations, or this many passes that gained nothing.
const LONGEST_CLIMB: usize = 20_000;
const PATIENCE: u32 = 3;
const MOST_SOLUTIONS: usize = 64;

#[derive(Clone, Copy)]
pub struct Point {
    pub fitness: Fitness,
    /// The branch that it would have had to take next.
    pub barrier: Option<BranchId>,
}

pub struct Step {
    pub from: Point,
    pub to: Point,
}

/// Where a climb ended.
pub struct End {
    pub input: Input,
    pub point: Point,
    /// Otherwise it was still gaining.
    pub is_stuck: bool,
    /// Whether no neighbour has another fitness.
    pub is_level: bool,
}

#[derive(Default)]
pub struct Sample {
    pub walk: Vec<Step>,
    /// For each barrier, steps from the inputs that it turns away.
    pub probes: BTreeMap<BranchId, Vec<Step>>,
    pub climbs: Vec<End>,
    /// Where each leg of the walk began.
    starts: Vec<(Input, Fitness)>,
    solutions: Vec<Input>,
    /// Some inputs that each barrier turns away.
    waiting: BTreeMap<BranchId, Vec<(Input, Point)>>,
}

impl Sample {
    pub fn take(approach: &mut Approach, footholds: &[&Input], steps: usize) -> Result<Self, Stop> {
        let (mut sample, random) = (Self::default(), &mut approach.fork());
        for leg in 0..steps.div_ceil(LEG) {
            let mut input = approach.random_solution(random);
            let mut from = sample.visit(approach, &input)?;
            sample.starts.push((input.clone(), from.fitness));
            for _ in 0..LEG.min(steps - leg * LEG) {
                wander(approach, &mut input, random);
                let to = sample.visit(approach, &input)?;
                sample.walk.push(Step { from: std::mem::replace(&mut from, to), to });
            }
        }
        footholds.iter().try_for_each(|input| sample.visit(approach, input).map(drop))?;
        (0..CLIMBS).try_for_each(|_| sample.climb(approach, random))?;
        for (barrier, inputs) in std::mem::take(&mut sample.waiting) {
            sample.probes.insert(barrier, probe(approach, inputs, random)?);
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

    fn visit(&mut self, approach: &mut Approach, input: &Input) -> Result<Point, Stop> {
        let point = measure(approach, input)?;
        if point.fitness.is_zero() && self.solutions.len() < MOST_SOLUTIONS {
            self.solutions.push(input.clone());
        }
        let waiting = point.barrier.map(|barrier| self.waiting.entry(barrier).or_default());
        waiting
            .into_iter()
            .filter(|inputs| inputs.len() < PROBES)
            .for_each(|inputs| inputs.push((input.clone(), point)));
        Ok(point)
    }

    fn climb(&mut self, approach: &mut Approach, random: &mut Random) -> Result<(), Stop> {
        let (mut at, mut spent, mut idle) = (Position::random(approach, random)?, 0, 0);
        while !at.fitness.is_zero() && idle < PATIENCE && spent < LONGEST_CLIMB {
            spent += approach.neighbours(&at.solution);
            idle = if hill_climb::next(&mut at, approach, random)? { 0 } else { idle + 1 };
        }
        let mut is_level = true;
        for index in 0..approach.neighbours(&at.solution) {
            // One that falls back to an earlier predicate says nothing of this one.
            let fitness = at.try_neighbour(approach, index, random)?;
            is_level &= fitness == at.fitness || fitness.level > at.fitness.level;
        }
        let point = self.visit(approach, &at.solution)?;
        self.climbs.push(End { input: at.solution, point, is_stuck: idle == PATIENCE, is_level });
        Ok(())
    }

    pub fn fitness_distance_correlation(
        &self,
        approach: &Approach,
        solution: &Input,
    ) -> Option<f64> {
        let (grammar, shape) = approach.gate.input();
        let numbers = |input: &Input| {
            let specimen = Specimen::of(grammar, shape, input);
            specimen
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

/// The gaps between the numbers of two inputs, each as a share of its range. A number that only one
/// of them has counts as one.
fn distance(a: &[(u128, u32)], b: &[(u128, u32)]) -> f64 {
    let gaps =
        a.iter().zip(b).map(|(a, b)| (a.0.abs_diff(b.0) as f64 / f64::from(a.1).exp2()).min(1.0));
    gaps.sum::<f64>() + a.len().abs_diff(b.len()) as f64
}

fn measure(approach: &mut Approach, input: &Input) -> Result<Point, Stop> {
    approach.measure(input).map(|(fitness, barrier)| Point { fitness, barrier })
}

fn wander(approach: &mut Approach, input: &mut Input, random: &mut Random) {
    if let count @ 1.. = approach.neighbours(input) {
        approach.step(input, random.below(count), random);
    }
}

/// Takes steps from inputs that one barrier turns away. One that stays there is a start in its turn.
fn probe(
    approach: &mut Approach,
    mut inputs: Vec<(Input, Point)>,
    random: &mut Random,
) -> Result<Vec<Step>, Stop> {
    let mut steps = Vec::new();
    for _ in 0..PROBES {
        let (mut input, from) = inputs[random.below(inputs.len())].clone();
        wander(approach, &mut input, random);
        let to = measure(approach, &input)?;
        steps.push(Step { from, to });
        inputs.extend((to.barrier == from.barrier).then_some((input, to)));
    }
    Ok(steps)
}
