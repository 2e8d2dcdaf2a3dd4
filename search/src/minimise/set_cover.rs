//! Chooses few and small tests that keep every goal: a weighted greedy set cover.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use crate::mutation::Goal;

/// A test that could be written.
pub struct Candidate {
    /// The goals that the test meets in the function that it calls.
    pub own: Vec<Goal>,
    /// The goals that the test meets in other functions.
    pub others: Vec<Goal>,
    /// The test is chosen only for goals that no test of a better rank meets.
    pub rank: Rank,
    /// What the test costs to read and to run. Must not be zero.
    pub weight: usize,
}

/// How good a test a call makes, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// The call returns, and is made in the usual way.
    Plain,
    /// The call returns, but takes something unusual, such as a writer that fails.
    Unusual,
    /// The call fails.
    Fails,
}

/// A test that should be written.
#[derive(Debug, PartialEq, Eq)]
pub struct Choice {
    /// The test's index among the candidates.
    pub candidate: usize,
    /// The goals that the test was chosen for, which shrinking must keep.
    pub goals: Vec<Goal>,
}

impl Candidate {
    fn goals(&self, own_only: bool) -> impl Iterator<Item = Goal> {
        self.own.iter().chain(self.others.iter().filter(move |_| !own_only)).copied()
    }
}

/// Chooses tests that together meet every goal of the candidates.
///
/// A function's own goals are met by its own tests, so that those stand alone. Any test may then
/// meet the goals of callees. Ties go to the earlier candidate.
pub fn choose_tests(candidates: &[Candidate]) -> Vec<Choice> {
    let mut chosen: Vec<usize> = Vec::new();
    // Each goal that is met, with the `rank` and the `own_only` of the pass that first met it.
    let mut met = BTreeMap::new();
    for rank in [Rank::Plain, Rank::Unusual, Rank::Fails] {
        for own_only in [true, false] {
            let meet = |at: usize, met: &mut BTreeMap<_, _>| {
                candidates[at].goals(own_only).for_each(|goal| {
                    met.entry(goal).or_insert((rank, own_only));
                });
            };
            // The tests that are already chosen meet further goals for free.
            chosen.iter().for_each(|&at| meet(at, &mut met));
            let priority = |at: usize, met: &BTreeMap<_, _>| {
                let new = candidates[at].goals(own_only).filter(|goal| !met.contains_key(goal));
                (((new.count() as u64) << 32) / candidates[at].weight as u64, Reverse(at))
            };
            let ranked = (0..candidates.len()).filter(|&at| candidates[at].rank == rank);
            let mut queue: BinaryHeap<_> = ranked.map(|at| priority(at, &met)).collect();
            // A priority only ever falls, so only the top of the queue has to be computed again.
            while let Some(queued @ (1.., Reverse(at))) = queue.pop() {
                match priority(at, &met) {
                    fresh if fresh < queued => queue.push(fresh),
                    _ => {
                        meet(at, &mut met);
                        chosen.push(at);
                    }
                }
            }
        }
    }
    let required = |at: usize| -> BTreeSet<Goal> {
        let one = &candidates[at];
        let others = one.others.iter().filter(|goal| !met[*goal].1);
        one.own.iter().chain(others).copied().filter(|goal| one.rank <= met[goal].0).collect()
    };
    chosen.sort_by_key(|&at| (candidates[at].weight, at));
    assign(chosen.into_iter().map(|at| (at, required(at))).collect())
}

/// Drops the tests that later choices made needless, and gives each goal to the first test that is
/// left.
fn assign(mut tests: Vec<(usize, BTreeSet<Goal>)>) -> Vec<Choice> {
    let mut counts: BTreeMap<Goal, usize> = BTreeMap::new();
    tests
        .iter()
        .flat_map(|(_, goals)| goals)
        .for_each(|&goal| *counts.entry(goal).or_default() += 1);
    for (_, goals) in tests.iter_mut().rev() {
        if goals.iter().all(|goal| counts[goal] > 1) {
            std::mem::take(goals).iter().for_each(|goal| *counts.entry(*goal).or_default() -= 1);
        }
    }
    let choices = tests.into_iter().map(|(candidate, goals)| Choice {
        candidate,
        goals: goals.into_iter().filter(|goal| counts.remove(goal).is_some()).collect(),
    });
    let mut choices: Vec<_> = choices.filter(|choice| !choice.goals.is_empty()).collect();
    choices.sort_by_key(|choice| choice.candidate);
    choices
}
