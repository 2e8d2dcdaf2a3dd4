//! Picks a goal, and tries each technique in turn on the comparison that decides it.

use super::copy;
use super::solver::{End, Solver};
use crate::coverage::{Log, Operands, Split};
use crate::engine::{Gate, Purpose};
use crate::input::{Input, Specimen, Variable};
use crate::random::Dice;
use crate::stop::Stop;

/// How many moves that lose the way to the goal one attempt repairs.
const MOST_REPAIRS: u32 = 3;

/// How many comparisons behind a flag or a helper one attempt changes in a row.
const LONGEST_CHAIN: u32 = 10;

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
}
