//! Tries each technique in turn on the comparison that decides a goal.

use super::copy;
use super::solver::{Interruption, Solver};
use crate::coverage::{BranchId, Operands};
use crate::engine::Evaluator;
use crate::input::{Input, ParsedInput, Variable};
use crate::random::RngExt;
use crate::stop::Stop;

/// One attempt changes at most this many comparisons in a row, where a flag or a helper depends on
/// several.
const LONGEST_CHAIN: u32 = 10;

/// Makes one attempt at a goal. `tries` counts the earlier attempts.
pub(crate) fn solve(evaluator: &mut Evaluator, goal: BranchId, tries: u16) -> Result<(), Stop> {
    let (grammar, shape) = evaluator.input();
    let start = ParsedInput::of(grammar, shape, evaluator.nearest(goal).unwrap_or_default());
    let mut solver = Solver::new(evaluator, goal, start);
    for link in 0..LONGEST_CHAIN {
        match solver.attempt(if link == 0 { tries } else { 0 }) {
            Err(Interruption::Stopped) => return Err(Stop),
            Err(Interruption::Advanced(input)) => solver.start.set(grammar, shape, &input),
            Ok(()) | Err(Interruption::Solved) => break,
        }
    }
    Ok(())
}

impl Solver<'_, '_> {
    /// Applies each technique to one comparison. `tries` counts the earlier attempts at the goal.
    fn attempt(&mut self, tries: u16) -> Result<(), Interruption> {
        self.aim = None;
        self.trace_start()?;
        // The nearest input may be a dead end, so a later attempt starts somewhere else.
        if tries > 1 && !self.evaluator.one_in(4) {
            if !self.move_start()? {
                return Ok(());
            }
            self.trace_start()?;
        }
        let log = self.log.clone();
        self.evaluator.collect_operands(&log);
        let Some(at) = self.choose(self.goal, tries) else { return Ok(()) };
        let key = log.key(at);
        let comparison = &log.comparisons[at];
        self.aim = (key.0 != self.goal.site()).then(|| (key, comparison.answer()));
        if self.evaluator.is_seeding() {
            for candidate in copy::candidates(self.evaluator, &self.start, &log, comparison) {
                self.consider(&candidate)?;
            }
        }
        if comparison.operands.difference().is_none() {
            return Ok(());
        }
        let mut influential = Vec::new();
        for variable in self.variables(&self.start.clone(), &[]) {
            if self.secant(key, comparison, variable)? {
                influential.push(variable);
            }
        }
        if let Operands::Integers(..) = comparison.operands {
            self.linear(&log, at)?;
            if let Some(&variable) =
                self.evaluator.random().pick(&influential).filter(|_| tries > 0)
            {
                self.match_bits(key, comparison, variable)?;
            }
        }
        Ok(())
    }

    /// Moves the start to another input that reaches the goal's site. Returns whether one was
    /// found.
    fn move_start(&mut self) -> Result<bool, Interruption> {
        let mut offspring = Input::new();
        let mut donor = ParsedInput::default();
        self.evaluator.pick_archived(&mut donor);
        let scalars: Vec<_> = self.start.scalars(self.evaluator.input().0).collect();
        match (self.evaluator.random().below(4), self.evaluator.random().pick(&scalars)) {
            (0, _) => offspring.clone_from(&donor.words),
            (1 | 2, Some(&Variable { at, domain })) => {
                offspring.clone_from(&self.start.words);
                offspring[at] = self.nudge(domain, offspring[at]);
            }
            _ => self.evaluator.sampler().mutate(&self.start, &donor, &mut offspring),
        }
        let reached = self.consider(&offspring)?;
        Ok(reached.inspect(|input| self.evaluator.parse(&mut self.start, input)).is_some())
    }
}
