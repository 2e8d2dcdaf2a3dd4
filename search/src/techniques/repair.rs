//! Repairs the earlier conditions that a move has broken, without undoing the move. So a byte can
//! change although a checksum covers it.

use super::copy;
use super::solver::{Interruption, Solver};
use crate::coverage::{BranchId, Fitness};
use crate::engine::line_search;
use crate::input::{Input, ParsedInput, Variable};
use crate::random::RngExt;

const MOST_TURNS: u32 = 12;
const SIDESTEPS: usize = 32;

impl Solver<'_, '_> {
    /// Runs an input, and repairs it if it no longer reaches the goal's site. Returns the input
    /// that does reach the site, if there is one.
    pub(super) fn consider(&mut self, input: &[u128]) -> Result<Option<Input>, Interruption> {
        match self.aim {
            Some((key, _)) => self.measure(input, key).map(|_| ())?,
            None => self
                .evaluator
                .evaluate(input)
                .map_err(Interruption::from)
                .and_then(|()| self.check())?,
        }
        if self.is_at_the_goal() { Ok(Some(input.into())) } else { self.repair(input) }
    }

    /// Looks for an input that reaches the goal's site, and keeps what `moved` changed in the
    /// start.
    pub(super) fn repair(&mut self, moved: &[u128]) -> Result<Option<Input>, Interruption> {
        let Some(left) = self.repairs_left.checked_sub(1) else { return Ok(None) };
        self.repairs_left = left;
        let changed = (0..moved.len().min(self.start.words.len()))
            .filter(|&at| moved[at] != self.start.words[at]);
        // If a list was resized, later words have shifted, so only the first difference is real:
        // the length.
        let mut frozen: Vec<_> = changed
            .take(if moved.len() == self.start.words.len() { usize::MAX } else { 1 })
            .collect();
        let (grammar, shape) = self.evaluator.input();
        let mut input = ParsedInput::of(grammar, shape, moved);
        // Changing a number that an equality has pinned would only break that equality.
        if self.evaluator.one_in(2) {
            frozen.extend(self.start.scalars(grammar).map(|one| one.at).filter(|&at| {
                self.pinned.contains(&self.start.words[at]) && moved.len() == self.start.words.len()
            }));
        }

        for _ in 0..MOST_TURNS {
            self.evaluator.trace(&input.words, &mut self.log)?;
            self.check()?;
            match self.evaluator.approach(self.goal) {
                Some((Fitness { level: 0, .. }, _)) => return Ok(Some(input.words)),
                Some((fitness, obstacle)) => {
                    let mut words = self.copy_past(&input, obstacle, fitness, &frozen)?;
                    if words.is_none() {
                        words = self.climb(&input, fitness, &frozen)?;
                    }
                    let Some(words) = words else { break };
                    input.set(grammar, shape, &words);
                }
                None => break,
            }
        }
        Ok(None)
    }

    /// Tries to get past `obstacle` by copying an operand, without changing a `frozen` word.
    fn copy_past(
        &mut self,
        input: &ParsedInput,
        obstacle: BranchId,
        before: Fitness,
        frozen: &[usize],
    ) -> Result<Option<Input>, Interruption> {
        let Some(at) = self.choose(obstacle, 0).filter(|_| self.evaluator.is_seeding()) else {
            return Ok(None);
        };
        for candidate in
            copy::candidates(self.evaluator, input, &self.log, &self.log.comparisons[at])
        {
            let keeps_the_move = frozen.iter().all(|&at| {
                let now = input.words.get(at).copied().unwrap_or_default();
                let was = self.start.words[at];
                // A wide word may pack several fields, so only the bits that the move changed are
                // frozen.
                let mask = if was > u16::MAX.into() && now != was { now ^ was } else { u128::MAX };
                candidate.get(at).is_some_and(|new| (new ^ now) & mask == 0)
            });
            if keeps_the_move && self.evaluator.fitness(&candidate, self.goal)?.level < before.level
            {
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    /// Follows the fitness along each number that is not frozen. At a local optimum, moves one
    /// number and lets another make up for it, as a day does for a month.
    fn climb(
        &mut self,
        input: &ParsedInput,
        before: Fitness,
        frozen: &[usize],
    ) -> Result<Option<Input>, Interruption> {
        let mut words = input.words.clone();
        let mut fitness = before;
        let mut variables = self.variables(input, frozen);
        for &variable in &variables {
            if fitness.level >= before.level {
                line_search::descend(
                    self.evaluator,
                    self.goal,
                    &mut words,
                    &mut fitness,
                    variable,
                )?;
            }
        }
        variables.retain(|one| !one.domain.is_char());
        for _ in 0..SIDESTEPS.min(2 * variables.len().pow(2)) {
            if fitness < before {
                break;
            }
            let [Variable { at, domain }, other] =
                [(); 2].map(|()| variables[self.evaluator.random().below(variables.len())]);
            words.clone_from(&input.words);
            words[at] = match other.at == at {
                true => self.nudge(domain, words[at]),
                false => domain.step(words[at], self.evaluator.one_in(2), 1),
            };
            fitness = self.evaluator.fitness(&words, self.goal)?;
            if fitness >= before && other.at != at {
                line_search::descend(self.evaluator, self.goal, &mut words, &mut fitness, other)?;
            }
        }
        Ok((fitness < before).then_some(words))
    }
}
