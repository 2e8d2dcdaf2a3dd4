//! The state of one attempt at a goal, and the steps that all techniques share.

use crate::coverage::{BranchId, Cause, Comparison, Key, Log};
use crate::engine::Evaluator;
use crate::input::{Domain, Input, ParsedInput, Variable};
use crate::random::RngExt;
use crate::stop::Stop;

/// How many of an input's numbers one attempt looks at.
const MOST_VARIABLES: usize = 10;

const MOST_CHARACTERS: usize = 2;

/// Why an attempt ends early.
pub(super) enum Interruption {
    Solved,
    /// The comparison has changed, but is only one of those that the goal needs. This input goes on.
    Advanced(Input),
    Stopped,
}

impl From<Stop> for Interruption {
    fn from(_: Stop) -> Self {
        Self::Stopped
    }
}

/// One attempt at one goal.
pub(super) struct Solver<'g, 'a> {
    pub evaluator: &'g mut Evaluator<'a>,
    pub goal: BranchId,
    /// The input that it starts from, which reaches the goal's site.
    pub start: ParsedInput,
    /// That of the last traced run.
    pub log: Log,
    pub repairs_left: u32,
    /// The integers that the start has made equal to something.
    pub pinned: Vec<u128>,
    /// If the comparison is not the goal's own: which it is, and how it came out in the start.
    pub aim: Option<(Key, Option<bool>)>,
}

impl Solver<'_, '_> {
    /// Mostly a small step, which the conditions so far are likeliest to bear.
    pub fn nudge(&mut self, domain: Domain, word: u128) -> u128 {
        match matches!(domain, Domain::Int(_)) && !self.evaluator.one_in(3) {
            true => {
                domain.step(word, self.evaluator.one_in(2), self.evaluator.random().of_any_scale(4))
            }
            false => self.evaluator.sampler().vary(domain, word),
        }
    }

    /// The comparison in the log that decides `branch`, as far as is known.
    pub fn choose(&mut self, branch: BranchId, tries: u16) -> Option<usize> {
        let way =
            self.evaluator.graph().causes(branch.site())[usize::from(branch.side())].as_slice();
        let causes = self.evaluator.random().pick(way).into_iter().flatten();
        let unmet: Vec<_> = causes
            .filter(|cause| self.evaluator.took(cause.branch()) == matches!(cause, Cause::Avoid(_)))
            .collect();
        let random = self.evaluator.random();
        let all = &self.log.comparisons;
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
    pub fn variables(&mut self, input: &ParsedInput, frozen: &[usize]) -> Vec<Variable> {
        let free = input
            .variables(self.evaluator.input().0)
            .filter(|one| !frozen.contains(&one.at) && one.domain.bits() > 1);
        let (mut characters, mut numbers): (Vec<_>, Vec<_>) =
            free.partition(|one| one.domain.is_char());
        self.evaluator.random().sample(&mut numbers, MOST_VARIABLES);
        self.evaluator.random().sample(&mut characters, MOST_CHARACTERS);
        numbers.extend(characters);
        numbers
    }

    /// Runs an input, and returns what became of a comparison.
    pub fn measure(
        &mut self,
        input: &[u128],
        key: Key,
    ) -> Result<Option<Comparison>, Interruption> {
        self.evaluator.trace(input, &mut self.log)?;
        self.check()?;
        let found = self.log.find(key).cloned();
        let has_changed =
            self.aim.zip(found.as_ref()).is_some_and(|((_, before), now)| now.answer() != before);
        if has_changed && self.is_at_the_goal() {
            Err(Interruption::Advanced(input.into()))
        } else {
            Ok(found)
        }
    }

    pub fn is_at_the_goal(&mut self) -> bool {
        self.evaluator.approach(self.goal).is_some_and(|(fitness, _)| fitness.level == 0)
    }

    pub fn check(&self) -> Result<(), Interruption> {
        if self.evaluator.is_covered(self.goal) { Err(Interruption::Solved) } else { Ok(()) }
    }
}
