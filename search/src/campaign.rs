//! Shares a budget among targets, in waves of rounds.
//!
//! What a round is given depends only on the waves before it, and results merge in the order of
//! the targets. So the rounds of a wave may run in any order, or at once, with the same result.

use rand::SeedableRng;

use crate::Random;
use crate::algorithms::Algorithm;
use crate::fitness::Distance;
use crate::graph::BranchSet;
use crate::pantry::Pantry;
use crate::round::{LEAST_EVALUATIONS, Problem, Round, Search, TargetId};

/// Rounds start short, so that every target is heard early, and double up to the longest.
const FIRST_ROUND: u64 = 512;
const LONGEST_ROUND: u64 = 262_144;
/// Targets learn from each other only between waves, so many targets get shorter rounds.
const LONGEST_WAVE: u64 = 2_000_000;
/// The effort without an improvement after which a target has stalled.
const STALL: u64 = 300_000;
/// The same, where all that is left is to find passing inputs for branches that failing ones took.
const STALL_AFTER_FAILURES: u64 = 5_000;

/// When to stop, short of covering everything. A time limit is the caller's to keep.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most evaluations, over all targets.
    pub evaluations: Option<u64>,
    /// Whether to give up on a target that has stopped improving.
    pub until_stalled: bool,
}

/// The search of a whole crate.
pub struct Campaign<'a> {
    problem: &'a Problem,
    budget: Budget,
    searches: Vec<Search>,
    retired: Vec<bool>,
    covered: BranchSet,
    round_effort: u64,
    pantry: Pantry,
    random: Random,
}

impl<'a> Campaign<'a> {
    /// Starts a search of every target in `problem`.
    pub fn new(problem: &'a Problem, algorithm: Algorithm, seed: u64, budget: Budget) -> Self {
        let searches = problem.targets.iter().map(|t| Search::new(algorithm, seed ^ t.salt));
        Self {
            problem,
            budget,
            searches: searches.collect(),
            retired: vec![false; problem.targets.len()],
            covered: BranchSet::default(),
            round_effort: FIRST_ROUND,
            pantry: Pantry::default(),
            random: Random::seed_from_u64(seed),
        }
    }

    /// The next rounds, at most one for each target. There are none when the search is over.
    pub fn next_wave(&mut self) -> Vec<Round> {
        let mut active: Vec<_> =
            (0..self.searches.len()).filter(|&at| self.is_active(at)).collect();
        let left = self.budget.evaluations.map_or(u64::MAX, |most| most - self.evaluations());
        active.truncate(usize::try_from(left).unwrap_or(usize::MAX));
        let effort = self.round_effort;
        self.round_effort = (2 * effort)
            .min(LONGEST_ROUND)
            .min(FIRST_ROUND.max(LONGEST_WAVE / active.len().max(1) as u64));
        let evaluations = left / active.len().max(1) as u64;
        let has_progress = active.iter().any(|&at| self.searches[at].progress.idle < STALL);
        let rounds = active.into_iter().map(|at| Round {
            target: TargetId(at),
            search: self.searches[at].clone(),
            settled: self.covered.clone(),
            parts: self.pantry.serve(
                &self.problem.grammar,
                self.problem.targets[at].input,
                &mut self.random,
            ),
            // A target that has stalled gives way to those that have not.
            effort: if has_progress && self.searches[at].progress.idle >= STALL {
                effort / 8
            } else {
                effort
            },
            evaluations,
        });
        rounds.collect()
    }

    fn is_active(&self, at: usize) -> bool {
        let (target, progress) = (&self.problem.targets[at], &self.searches[at].progress);
        let open = target.open_goals(&self.problem.graph, &progress.archive, &self.covered);
        let has_failed =
            |goal| progress.archive.entry(goal).is_some_and(|e| e.distance == Distance::FAILED);
        let idle = progress.idle;
        !self.retired[at]
            && match open.is_empty() {
                true => progress.evaluations < LEAST_EVALUATIONS,
                false if open.into_iter().all(has_failed) => idle < STALL_AFTER_FAILURES,
                false => !self.budget.until_stalled || idle < STALL,
            }
    }

    /// Takes the result of a round.
    pub fn merge(&mut self, target: TargetId, search: Search) {
        let new = search
            .archive()
            .covered()
            .filter(|(branch, _)| self.problem.seeding && !self.covered.contains(*branch));
        for (_, input) in new {
            self.pantry.store(&self.problem.grammar, self.problem.targets[target.0].input, input);
        }
        self.covered.extend(search.archive().covered().map(|(branch, _)| branch));
        self.searches[target.0] = search;
    }

    /// Gives a target no more rounds.
    pub fn retire(&mut self, target: TargetId) {
        self.retired[target.0] = true;
    }

    /// The evaluations so far, over all targets.
    pub fn evaluations(&self) -> u64 {
        self.searches.iter().map(|search| search.progress.evaluations).sum()
    }

    /// The branches that a passing input of any target has taken.
    pub fn covered(&self) -> &BranchSet {
        &self.covered
    }

    /// Each target's search, in the order of the targets.
    pub fn finish(self) -> Vec<Search> {
        self.searches
    }
}
