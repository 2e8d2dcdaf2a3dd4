//! Chooses few tests that keep every goal: a greedy set cover.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::graph::{BranchId, BranchSet};
use crate::problem::{Problem, TargetId};

/// A test that could be written.
pub struct Candidate<'a> {
    /// The function that it calls.
    pub target: TargetId,
    /// The goals that it takes.
    pub covered: &'a [BranchId],
    /// It is chosen only for what no test of an earlier rank covers.
    pub rank: Rank,
}

/// How good a test a call makes, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    /// It returns, and is made in the usual way.
    Plain,
    /// It returns, but takes something unusual, such as a writer that fails.
    Unusual,
    /// It fails.
    Fails,
}

/// A test that should be written.
#[derive(Debug, PartialEq, Eq)]
pub struct Choice {
    /// Its index among the candidates.
    pub candidate: usize,
    /// The goals that it was chosen for. Shrinking it must keep these.
    pub goals: Vec<BranchId>,
}

/// Each target's tests cover its own branches, so that they stand alone. Any test may then cover
/// the branches of callees. Ties go to the earlier candidate.
pub fn choose_tests(problem: &Problem, candidates: &[Candidate]) -> Vec<Choice> {
    let mut chosen: BTreeMap<usize, Vec<BranchId>> = BTreeMap::new();
    let mut covered = BranchSet::default();
    for rank in [Rank::Plain, Rank::Unusual, Rank::Fails] {
        for own_only in [true, false] {
            let is_wanted = |candidate: &Candidate, goal: BranchId| {
                let own = &problem.targets[candidate.target.0].functions;
                candidate.rank == rank
                    && (!own_only || own.contains(&problem.graph.function(goal.site())))
            };
            let mut offers: Vec<(usize, Vec<BranchId>)> = Vec::new();
            for (at, candidate) in candidates.iter().enumerate() {
                let goals = candidate.covered.iter().copied();
                offers.push((at, goals.filter(|&goal| is_wanted(candidate, goal)).collect()));
            }
            loop {
                offers.retain_mut(|(_, goals)| {
                    goals.retain(|&goal| !covered.contains(goal));
                    !goals.is_empty()
                });
                // A test that is written anyway covers more for free.
                let worth = |(at, goals): &&(usize, Vec<_>)| {
                    (chosen.contains_key(at), goals.len(), Reverse(*at))
                };
                let Some((at, goals)) = offers.iter().max_by_key(worth) else { break };
                covered.extend(goals.iter().copied());
                chosen.entry(*at).or_default().extend(goals);
            }
        }
    }
    chosen.into_iter().map(|(candidate, goals)| Choice { candidate, goals }).collect()
}
