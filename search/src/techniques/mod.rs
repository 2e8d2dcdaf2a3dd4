//! Ways to make one comparison come out differently, by looking at its operands.
//!
//! A distance only says how far an input is. The operands also say in which direction, and often
//! what the input should have held.

mod bits;
mod copy;
mod lattice;
pub(crate) mod line;
mod linear;
mod repair;
mod secant;

use crate::agenda::Purpose;
use crate::comparison::{Comparison, Key, Log, Operands, Split};
use crate::dice::Dice;
use crate::executor::Stop;
use crate::flag::Cause;
use crate::gate::Gate;
use crate::graph::BranchId;
use crate::input::{Domain, Input, Specimen, Variable};

/// How many of an input's numbers one attempt looks at.
const MOST_VARIABLES: usize = 10;
const MOST_CHARACTERS: usize = 2;
/// How many moves that lose the way to the goal one attempt repairs.
const MOST_REPAIRS: u32 = 3;

/// How many comparisons behind a flag or a helper one attempt changes in a row.
const LONGEST_CHAIN: u32 = 10;

/// Why an attempt ends early.
enum End {
    Solved,
    /// The comparison has changed, but is only one of those that the goal needs. This input goes on.
    Advanced(Input),
    Stopped,
}

impl From<Stop> for End {
    fn from(_: Stop) -> Self {
        Self::Stopped
    }
}

/// One attempt at one goal.
struct Solver<'g, 'a> {
    gate: &'g mut Gate<'a>,
    goal: BranchId,
    /// The input that it starts from, which reaches the goal's site.
    start: Specimen,
    /// That of the last traced run.
    log: Log,
    repairs_left: u32,
    /// The integers that the start has made equal to something.
    pinned: Vec<u128>,
    /// If the comparison is not the goal's own: which it is, and how it came out in the start.
    aim: Option<(Key, Option<bool>)>,
}

/// Makes one attempt at some goal. Returns whether there was any.
pub(crate) fn solve(gate: &mut Gate) -> Result<bool, Stop> {
    let Some((goal, tries)) = gate.pick_goal(Purpose::Solve) else { return Ok(false) };
    let (grammar, shape) = gate.input();
    let start = Specimen::of(grammar, shape, gate.nearest(goal).unwrap_or_default());
    let mut solver = Solver {
        gate,
        goal,
        start,
        log: Log::default(),
        repairs_left: MOST_REPAIRS,
        pinned: Vec::new(),
        aim: None,
    };
    for link in 0..LONGEST_CHAIN {
        match solver.attempt(if link == 0 { tries } else { 0 }) {
            Err(End::Stopped) => return Err(Stop),
            Err(End::Advanced(input)) => solver.start.set(grammar, shape, &input),
            Ok(()) | Err(End::Solved) => break,
        }
    }
    Ok(true)
}

impl Solver<'_, '_> {
    fn attempt(&mut self, tries: u16) -> Result<(), End> {
        self.aim = None;
        self.trace_start()?;
        // The nearest input may be a dead end, so a later attempt starts somewhere else.
        if tries > 1 && !self.gate.one_in(4) {
            if !self.wander()? {
                return Ok(());
            }
            self.trace_start()?;
        }
        let log = self.log.clone();
        self.gate.harvest(&log);
        let Some(at) = self.choose(self.goal, tries) else { return Ok(()) };
        let (key, comparison) = (log.key(at), &log.comparisons[at]);
        self.aim = (key.0 != self.goal.site()).then(|| (key, comparison.answer()));
        if self.gate.is_seeding() {
            for candidate in copy::candidates(self.gate, &self.start, &log, comparison) {
                self.consider(&candidate)?;
            }
        }
        if comparison.operands.difference().is_none() {
            return Ok(());
        }
        let mut telling = Vec::new();
        for variable in self.variables(&self.start.clone(), &[]) {
            if self.secant(key, comparison, variable)? {
                telling.push(variable);
            }
        }
        if let Operands::Integers(..) = comparison.operands {
            self.linear(&log, at)?;
            if let Some(&variable) = self.gate.random().pick(&telling).filter(|_| tries > 0) {
                self.match_bits(key, comparison, variable)?;
            }
        }
        Ok(())
    }

    fn trace_start(&mut self) -> Result<(), End> {
        self.gate.trace(&self.start.words, &mut self.log)?;
        let equal = self.log.comparisons.iter().filter_map(|one| match one.operands {
            Operands::Integers(left, right) if left == right && one.split == Split::Equal => {
                Some(left as u128)
            }
            _ => None,
        });
        self.pinned = equal.collect();
        Ok(())
    }

    /// Moves the start to a mutant that reaches the goal's site too. Returns whether it found one.
    fn wander(&mut self) -> Result<bool, End> {
        let (mut mutant, mut donor) = (Input::new(), Specimen::default());
        self.gate.pick_archived(&mut donor);
        let scalars: Vec<_> = self.start.scalars(self.gate.input().0).collect();
        match (self.gate.random().below(4), self.gate.random().pick(&scalars)) {
            (0, _) => mutant.clone_from(&donor.words),
            (1 | 2, Some(&Variable { at, domain })) => {
                mutant.clone_from(&self.start.words);
                mutant[at] = self.nudge(domain, mutant[at]);
            }
            _ => self.gate.sampler().mutate(&self.start, &donor, &mut mutant),
        }
        let reached = self.consider(&mutant)?;
        Ok(reached.inspect(|input| self.gate.survey(&mut self.start, input)).is_some())
    }

    /// Mostly a small step, which the conditions so far are likeliest to bear.
    fn nudge(&mut self, domain: Domain, word: u128) -> u128 {
        match matches!(domain, Domain::Int(_)) && !self.gate.one_in(3) {
            true => domain.step(word, self.gate.one_in(2), self.gate.random().of_any_scale(4)),
            false => self.gate.sampler().vary(domain, word),
        }
    }

    /// The comparison in the log that decides `branch`, as far as is known.
    fn choose(&mut self, branch: BranchId, tries: u16) -> Option<usize> {
        let way = self.gate.graph().causes(branch.site())[usize::from(branch.side())].as_slice();
        let causes = self.gate.random().pick(way).into_iter().flatten();
        let unmet: Vec<_> = causes
            .filter(|cause| self.gate.took(cause.branch()) == matches!(cause, Cause::Avoid(_)))
            .collect();
        let (random, all) = (self.gate.random(), &self.log.comparisons);
        let site = random.pick(&unmet).map_or(branch, |cause| cause.branch()).site();
        let own: Vec<_> = (0..all.len()).filter(|&at| all[at].site == site).collect();
        let gap = |at: &&usize| all[**at].operands.difference().map(|gap| gap.abs().to_bits());
        let at = match if tries == 0 && (unmet.is_empty() || own.len() == 1) {
            0
        } else {
            random.below(8)
        } {
            0 | 1 if !own.is_empty() => own.iter().rev().min_by_key(gap).copied(),
            2 | 3 if !own.is_empty() => own.last().copied(),
            4..7 if !own.is_empty() => random.pick(&own).copied(),
            // What decides it may be any comparison, but is likelier to be a late one.
            _ => {
                all.len().checked_sub(1 + (random.of_any_scale(8) as usize - 1) % all.len().max(1))
            }
        };
        at.map(|at| self.log.original(at))
    }

    /// Some of an input's numbers, but none that is `frozen`.
    fn variables(&mut self, input: &Specimen, frozen: &[usize]) -> Vec<Variable> {
        let free = input
            .variables(self.gate.input().0)
            .filter(|one| !frozen.contains(&one.at) && one.domain.bits() > 1);
        let (mut characters, mut numbers): (Vec<_>, Vec<_>) =
            free.partition(|one| one.domain.is_char());
        self.gate.random().sample(&mut numbers, MOST_VARIABLES);
        self.gate.random().sample(&mut characters, MOST_CHARACTERS);
        numbers.extend(characters);
        numbers
    }

    /// Runs an input, and repairs it if it has lost the way. Returns it if it reaches the goal's site.
    fn consider(&mut self, input: &[u128]) -> Result<Option<Input>, End> {
        match self.aim {
            Some((key, _)) => self.measure(input, key).map(|_| ())?,
            None => self.gate.evaluate(input).map_err(End::from).and_then(|()| self.check())?,
        }
        if self.is_at_the_goal() { Ok(Some(input.into())) } else { self.repair(input) }
    }

    /// Runs an input, and returns what became of a comparison.
    fn measure(&mut self, input: &[u128], key: Key) -> Result<Option<Comparison>, End> {
        self.gate.trace(input, &mut self.log)?;
        self.check()?;
        let found = self.log.find(key).cloned();
        let has_changed =
            self.aim.zip(found.as_ref()).is_some_and(|((_, before), now)| now.answer() != before);
        if has_changed && self.is_at_the_goal() {
            Err(End::Advanced(input.into()))
        } else {
            Ok(found)
        }
    }

    fn is_at_the_goal(&mut self) -> bool {
        self.gate.approach(self.goal).is_some_and(|(fitness, _)| fitness.level == 0)
    }

    fn check(&self) -> Result<(), End> {
        if self.gate.is_covered(self.goal) { Err(End::Solved) } else { Ok(()) }
    }
}
