//! The state of one attempt at a goal, and the steps that all techniques share.

use crate::coverage::{BranchId, Cause, Comparison, Key, Log, Operands, Split};
use crate::engine::Evaluator;
use crate::input::{Domain, Input, ParsedInput, Variable};
use crate::random::RngExt;
use crate::stop::Stop;

/// One attempt looks at this many of an input's numbers, and at `MOST_CHARACTERS` of its
/// characters.
const MOST_VARIABLES: usize = 10;

const MOST_CHARACTERS: usize = 2;
/// One attempt repairs at most this many moves that no longer reach the goal's site.
const MOST_REPAIRS: u32 = 3;

/// Why an attempt ends early.
pub(super) enum Interruption {
    Solved,
    /// The comparison has changed, but the goal needs others too. The attempt goes on from this
    /// input.
    Advanced(Input),
    Stopped,
}

impl From<Stop> for Interruption {
    fn from(_: Stop) -> Self {
        Self::Stopped
    }
}

/// One attempt at one goal.
pub(super) struct Solver<'e, 'a> {
    pub evaluator: &'e mut Evaluator<'a>,
    pub goal: BranchId,
    /// The input that the attempt starts from, which reaches the goal's site.
    pub start: ParsedInput,
    /// The comparisons of the last traced run.
    pub log: Log,
    pub repairs_left: u32,
    /// The integers that satisfied an equality in the run of the start.
    pub pinned: Vec<u128>,
    /// If the comparison to change is not the goal's own: its key, and its result in the run of the
    /// start.
    pub aim: Option<(Key, Option<bool>)>,
}

impl<'e, 'a> Solver<'e, 'a> {
    pub fn new(evaluator: &'e mut Evaluator<'a>, goal: BranchId, start: ParsedInput) -> Self {
        Self {
            evaluator,
            goal,
            start,
            log: Log::default(),
            repairs_left: MOST_REPAIRS,
            pinned: Vec::new(),
            aim: None,
        }
    }

    /// Runs the start input, and keeps its comparisons.
    pub fn trace_start(&mut self) -> Result<(), Interruption> {
        self.evaluator.trace(&self.start.words, &mut self.log)?;
        let equal = self.log.comparisons.iter().filter_map(|one| match one.operands {
            Operands::Integers(left, right) if left == right && one.split == Split::Equal => {
                Some(left as u128)
            }
            _ => None,
        });
        self.pinned = equal.collect();
        Ok(())
    }

    /// Changes a number, usually by a small step, which is the likeliest to keep the earlier
    /// conditions.
    pub fn nudge(&mut self, domain: Domain, word: u128) -> u128 {
        match matches!(domain, Domain::Int(_)) && !self.evaluator.one_in(3) {
            true => {
                domain.step(word, self.evaluator.one_in(2), self.evaluator.random().of_any_scale(4))
            }
            false => self.evaluator.sampler().vary(domain, word),
        }
    }

    /// Picks the comparison in the log that probably decides `branch`, and returns its index.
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
            // Any comparison may decide the branch, but a late one is likelier.
            _ => {
                all.len().checked_sub(1 + (random.of_any_scale(8) as usize - 1) % all.len().max(1))
            }
        };
        at.map(|at| self.log.original(at))
    }

    /// A random sample of the input's numbers that are not `frozen`.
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

    /// Runs an input, and returns the comparison with this key, if the run made it.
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

    /// Ends the attempt if the goal is covered.
    pub fn check(&self) -> Result<(), Interruption> {
        if self.evaluator.is_covered(self.goal) { Err(Interruption::Solved) } else { Ok(()) }
    }
}
