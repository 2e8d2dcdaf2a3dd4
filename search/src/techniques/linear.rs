//! Solves the conditions along a path together, where they share variables.
//!
//! Probes give each comparison's slope. A probe that breaks an equality never sees the comparisons
//! after it, so probes go only in directions that keep the equalities met so far.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::lattice::{self, Direction};
use super::solver::{Interruption, Solver};
use crate::coverage::{Key, Log, Operands, Split};
use crate::input::{Domain, Input, IntKind, IntRange};

/// A path with more comparisons is a loop over data, where solving does not pay.
const LONGEST_PATH: usize = 160;

const MOST_MEASUREMENTS: usize = 24;

/// A comparison of integers in the run of the start input.
struct Condition {
    key: Key,
    split: Split,
    difference: i128,
}

/// A linear model of a path. Its quantities are the variables, and then each condition's left
/// operand minus its right.
struct System {
    variables: Vec<(usize, IntRange)>,
    conditions: Vec<Condition>,
    /// The index of the condition that is to come out differently.
    target: usize,
    origin: Vec<i128>,
}

fn conditions(log: &Log) -> impl Iterator<Item = Condition> {
    let mut counts = BTreeMap::new();
    log.comparisons.iter().filter_map(move |one| {
        let key =
            Key(one.site, *counts.entry(one.site).and_modify(|count| *count += 1).or_insert(0));
        let Operands::Integers(left, right) = one.operands else { return None };
        Some(Condition { key, split: one.split, difference: left.wrapping_sub(right) })
    })
}

impl Condition {
    fn is_equality(&self) -> bool {
        self.split == Split::Equal && self.difference == 0
    }

    fn is_kept_by(&self, difference: i128) -> bool {
        self.split.answer(difference.cmp(&0)) == self.split.answer(self.difference.cmp(&0))
    }

    /// The differences for which the condition keeps its outcome, or else changes it. A `!=` that
    /// holds is hard to break by chance, so keeping it sets no limit.
    fn limits(&self, keeps: bool) -> RangeInclusive<i128> {
        match (self.split, self.split.answer(self.difference.cmp(&0)) == keeps) {
            (Split::Equal, true) => 0..=0,
            (Split::Equal, false) if keeps => i128::MIN..=i128::MAX,
            (Split::Less, true) => i128::MIN..=-1,
            (Split::Less, false) => 0..=i128::MAX,
            (Split::Greater, true) | (Split::Equal, false) => 1..=i128::MAX,
            (Split::Greater, false) => i128::MIN..=0,
        }
    }
}

impl System {
    /// The limits of each quantity, so that the target condition changes and all others are kept.
    fn limits(&self) -> Vec<RangeInclusive<i128>> {
        let ranges = self
            .variables
            .iter()
            .map(|(_, range)| range.flip(range.min) as i128..=range.flip(range.max) as i128);
        ranges
            .chain(
                self.conditions.iter().enumerate().map(|(at, one)| one.limits(at != self.target)),
            )
            .collect()
    }

    /// The input at a point, or `None` if a variable is out of its range there.
    fn input(&self, start: &[u128], point: &[i128]) -> Option<Input> {
        let mut input = start.to_vec();
        for (&(at, range), &value) in self.variables.iter().zip(point) {
            input[at] = Some(value as u128).filter(|&word| range.fit(word) == word)?;
        }
        Some(input)
    }
}

impl Solver<'_, '_> {
    /// Tries to change the comparison at index `at` of `log`, while the others keep their outcomes.
    pub(super) fn linear(&mut self, log: &Log, at: usize) -> Result<(), Interruption> {
        let variables = self.variables(&self.start.clone(), &[]).into_iter().filter_map(|one| {
            match one.domain {
                Domain::Int(range)
                    if !one.domain.is_char()
                        && (range.bits() < 128 || range.kind == IntKind::Signed) =>
                {
                    Some((one.at, range))
                }
                _ => None,
            }
        });
        let variables: Vec<_> = variables.collect();
        if variables.len() < 2 || log.comparisons.len() > LONGEST_PATH {
            return Ok(());
        }
        let mut conditions: Vec<_> = conditions(log).collect();
        let Some(target) = conditions.iter().position(|one| one.key == log.key(at)) else {
            return Ok(());
        };
        // Later conditions matter only if the comparison's result is stored, and tested together
        // with them.
        if log.comparisons[at].site == self.goal.site() {
            conditions.truncate(target + 1);
        }
        let values = variables.iter().map(|(at, _)| self.start.words[*at] as i128);
        let origin: Vec<_> = values.chain(conditions.iter().map(|one| one.difference)).collect();
        let system = System { variables, conditions, target, origin };
        let unit = |at| (0..system.origin.len()).map(|other| i128::from(other == at)).collect();
        let mut basis: Vec<Direction> = (0..system.variables.len()).map(unit).collect();
        for _ in 0..MOST_MEASUREMENTS {
            let Some((blocker, held)) = self.measure_slopes(&system, &mut basis)? else {
                return self.solve_system(&system, basis);
            };
            let is_freed = self.bend(&system, &mut basis, held, blocker);
            if !is_freed
                && lattice::eliminate(&mut basis, system.variables.len() + blocker).is_none()
            {
                break;
            }
        }
        Ok(())
    }

    /// In a corner, direction `held` breaks an inequality whichever way it points. Adds other
    /// directions to it until it keeps the conditions up to `blocker`, and returns whether that
    /// worked.
    fn bend(
        &mut self,
        system: &System,
        basis: &mut Vec<Direction>,
        held: usize,
        blocker: usize,
    ) -> bool {
        if system.conditions[blocker].is_equality() {
            return false;
        }
        let mut limits = system.limits();
        limits[system.variables.len() + blocker + 1..].fill(i128::MIN..=i128::MAX);
        limits[system.variables.len() + system.target] = i128::MIN..=i128::MAX;
        let mut direction = basis.swap_remove(held);
        let bent = [1, -1].into_iter().find_map(|sign| {
            let mut point = system.origin.clone();
            lattice::add(&mut point, sign, &direction)?;
            lattice::relax(&mut point, basis, &limits, self.evaluator.random()).then_some(())?;
            lattice::add(&mut point, -1, &system.origin).map(|()| point)
        });
        let is_bent = bent.map(|bent| direction = bent).is_some();
        basis.push(direction);
        is_bent
    }

    /// Fills in the slopes of each direction. Returns the first condition that blocks any
    /// direction, and the index of that direction.
    fn measure_slopes(
        &mut self,
        system: &System,
        basis: &mut Vec<Direction>,
    ) -> Result<Option<(usize, usize)>, Interruption> {
        let mut first = None;
        let mut index = 0;
        while index < basis.len() {
            let mut reach = None;
            for sign in [1, -1] {
                if reach != Some(system.conditions.len()) {
                    reach = reach.max(self.probe_along(system, &mut basis[index], sign)?);
                }
            }
            match reach {
                Some(reach) => {
                    first = first
                        .into_iter()
                        .chain((reach < system.conditions.len()).then_some((reach, index)))
                        .min();
                    index += 1;
                }
                None => drop(basis.remove(index)),
            }
        }
        Ok(first)
    }

    /// Takes one step, and records the slopes that it shows. Returns how many conditions the step
    /// kept before it broke one that matters, or `None` if it missed the target for another reason.
    fn probe_along(
        &mut self,
        system: &System,
        direction: &mut Direction,
        sign: i128,
    ) -> Result<Option<usize>, Interruption> {
        let count = system.variables.len();
        let mut point = system.origin.clone();
        let moved = lattice::add(&mut point, sign, &direction[..count]);
        let Some(input) = moved.and_then(|()| system.input(&self.start.words, &point)) else {
            return Ok(None);
        };
        self.evaluator.trace(&input, &mut self.log)?;
        self.check()?;
        let seen: BTreeMap<_, _> =
            conditions(&self.log).map(|one| (one.key, one.difference)).collect();
        let mut broken = Vec::new();
        for (at, condition) in system.conditions.iter().enumerate() {
            let Some(&now) = seen.get(&condition.key) else { continue };
            direction[count + at] = now.wrapping_sub(condition.difference).wrapping_mul(sign);
            broken.extend((at != system.target && !condition.is_kept_by(now)).then_some(at));
        }
        let equality = broken.iter().copied().find(|&at| system.conditions[at].is_equality());
        Ok(match seen.contains_key(&system.conditions[system.target].key) {
            true => equality.or(Some(system.conditions.len())),
            false => broken.pop(),
        })
    }

    fn solve_system(
        &mut self,
        system: &System,
        mut basis: Vec<Direction>,
    ) -> Result<(), Interruption> {
        let limits = system.limits();
        let mut point = system.origin.clone();
        let target = system.variables.len() + system.target;
        if limits[target] == (0..=0) {
            let Some(pivot) = lattice::eliminate(&mut basis, target) else { return Ok(()) };
            let times = point[target].checked_div(pivot[target]).and_then(i128::checked_neg);
            if times.and_then(|times| lattice::add(&mut point, times, &pivot)).is_none() {
                return Ok(());
            }
            point[target] = 0;
        }
        // A condition may not matter to the goal, so a point that breaks some is still worth a run.
        lattice::relax(&mut point, &basis, &limits, self.evaluator.random());
        system
            .input(&self.start.words, &point)
            .map_or(Ok(()), |input| self.consider(&input).map(drop))
    }
}
