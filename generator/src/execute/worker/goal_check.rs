//! Tells whether a changed input still does what its test is kept for.

use sbst_search::{Examiner, Goal, MutantId, Stop};

use super::examiner::MutantTrial;
use super::runner::Runner;
use crate::execute::protocol::Keeps;

/// Shrinking one input may cost this much.
pub const SHRINK_EFFORT: u64 = 600_000;
pub const ATTEMPT_COST: u64 = 20;
/// A hang takes all its steps each time, and must still get enough attempts.
const FAILURE_DISCOUNT: u64 = 3;

/// Gives `Stop` once it has used up its effort.
pub struct GoalCheck<'r, 'a> {
    pub trial: MutantTrial<'r, 'a>,
    keeps: &'r Keeps,
    mutants: Vec<MutantId>,
    attempts: u64,
}

impl<'r, 'a> GoalCheck<'r, 'a> {
    pub fn new(runner: &'r mut Runner<'a>, keeps: &'r Keeps) -> Self {
        let mut mutants: Vec<_> = keeps.goals.iter().filter_map(|goal| goal.mutant()).collect();
        mutants.retain(|mutant| !runner.spared.contains(mutant));
        Self { trial: MutantTrial::new(runner, &[], None), keeps, mutants, attempts: 0 }
    }

    pub fn passes(&mut self, words: &[u128]) -> Result<bool, Stop> {
        Ok(self.takes_its_branches(words)? && self.kills_its_mutants(words)?)
    }

    /// Starts the trial of an input, which must also have the failure or the lack of one.
    pub fn takes_its_branches(&mut self, words: &[u128]) -> Result<bool, Stop> {
        let &Keeps { ref goals, ref in_call, failure } = self.keeps;
        let discount = if failure.is_some() { FAILURE_DISCOUNT } else { 1 };
        self.attempts += 1;
        if self.trial.effort() / discount + ATTEMPT_COST * self.attempts > SHRINK_EFFORT {
            return Err(Stop);
        }
        self.trial.start(words)?;
        let graph = &self.trial.runner.problem.graph;
        let covered = self.trial.run.covered(graph);
        let is_missed = |goal: &Goal| matches!(goal, Goal::Cover(branch) if covered.binary_search(branch).is_err());
        if self.trial.run.failure != failure || goals.iter().any(is_missed) {
            return Ok(false);
        }
        if in_call.is_empty() {
            return Ok(true);
        }
        let covered = self.trial.runner.trace_last_call(words)?.covered(graph);
        Ok(in_call.iter().all(|branch| covered.binary_search(branch).is_ok()))
    }

    /// For the input whose trial has been started.
    pub fn kills_its_mutants(&mut self, words: &[u128]) -> Result<bool, Stop> {
        for at in 0..self.mutants.len() {
            if !self.trial.kills(words, self.mutants[at])? {
                // The mutant that has just got away is the likeliest to do so again.
                self.mutants[..=at].rotate_right(1);
                return Ok(false);
            }
        }
        Ok(true)
    }
}
