//! Turns the paths that an exploration found into inputs and test cases.

use std::collections::BTreeSet;

use sbst_search::sweep::Label;
use sbst_search::{Input, Problem, TargetId, Value};

use crate::execute::{Counterexample, ExploreRound, ExploreRounds};
use crate::model::{
    Failure, FailureKind, Intent, Outcome, Recipe, Replay, ReplayCheck, Target, TestCase,
};
use crate::plan::{Machine, Moves, Query};

/// The test of a dead end makes at most this many calls of a method, unless they fit in a range.
const MOST_LISTED_CALLS: usize = 256;

/// An exploration's rounds, and the targets that their calls are of.
pub struct ExploredPaths<'a> {
    pub machine: &'a Machine,
    pub rounds: &'a ExploreRounds<'a>,
    pub targets: &'a [Target<'a>],
    pub problem: &'a Problem,
}

impl ExploredPaths<'_> {
    /// For each target, the inputs that came nearest to some branch.
    pub fn inputs(&self) -> Vec<Vec<Input>> {
        let mut inputs = vec![Vec::new(); self.targets.len()];
        for ExploreRound { moves, traversal } in &self.rounds.all {
            for (at, input) in traversal.paths.iter().filter_map(|path| self.last_call(moves, path))
            {
                inputs[at].push(self.problem.encode(TargetId(at), &input));
            }
        }
        inputs
    }

    /// The cases that show dead ends and broken invariants.
    pub fn replays(&self) -> Vec<TestCase> {
        let mut replays = Vec::new();
        // The earliest round has the plainest calls, so a later one adds only what is new.
        let mut shown = BTreeSet::new();
        for ExploreRound { moves, traversal } in &self.rounds.all {
            let new = traversal.counterexamples.iter().filter(|one| !shown.contains(&one.broken));
            replays.extend(new.filter_map(|counterexample| self.replay(moves, counterexample)));
            shown.extend(traversal.counterexamples.iter().map(|one| one.broken));
        }
        replays
    }

    /// The target that ends a path, and its input. A first state that no function makes is shown
    /// by the first call on it.
    fn last_call(&self, moves: &Moves, path: &[Label]) -> Option<(usize, Value)> {
        let calls: Vec<_> = self.targets.iter().map(|target| target.call).collect();
        moves.last_call(path, &calls).or_else(|| moves.last_call(&[path, &[0]].concat(), &calls))
    }

    fn replay(
        &self,
        moves: &Moves,
        Counterexample { path, broken, idle }: &Counterexample,
    ) -> Option<TestCase> {
        let Self { machine, problem, .. } = self;
        // A test goes in the file of a function, and the way to a state may call none.
        let any = || Some((0, problem.grammar.simplest(problem.targets.first()?.input)));
        let (at, input) = self.last_call(moves, path).or_else(any)?;
        let dead_end = |labels: &[Label]| ReplayCheck::DeadEnd {
            idle: idle_calls(moves, labels),
            is_copy: machine.is_copy,
        };
        let (failure, check) = match broken.map(|query| &machine.queries[query as usize]) {
            Some(Query { name, template, has_value, .. }) => (
                Failure::of_invariant(name),
                ReplayCheck::Invariant { template: template.clone(), has_value: *has_value },
            ),
            // Where every call panics, the first one stands for them all.
            None if idle.is_empty() => {
                let message = Some("it refuses every call in this state".into());
                (Failure { message, ..Failure::of(FailureKind::DeadEnd) }, dead_end(&[0]))
            }
            None => (Failure::of(FailureKind::DeadEnd), dead_end(idle)),
        };
        Some(TestCase {
            intent: Some(Intent::Accident),
            replay: Some(Replay {
                type_recipe: machine.type_recipe,
                state: moves.state(path),
                check,
            }),
            ..TestCase::new(TargetId(at), input, Outcome::Failed(failure))
        })
    }
}

/// The steps with these labels, thinned out where a method has too many to list.
fn idle_calls(moves: &Moves, labels: &[Label]) -> Vec<Value> {
    let way = |label: &Label| moves.way(true, *label).map(|(way, _)| way);
    let is_alike =
        |a: &Label, b: &Label| way(a).map(std::ptr::from_ref) == way(b).map(std::ptr::from_ref);
    let listed = labels.chunk_by(is_alike).flat_map(|labels| {
        let mut arguments = way(&labels[0]).into_iter().flat_map(|way| &way.arguments);
        let is_range = arguments.all(|one| matches!(one.recipe, Recipe::Int(..) | Recipe::Bool));
        labels.iter().step_by(if is_range { 1 } else { labels.len().div_ceil(MOST_LISTED_CALLS) })
    });
    listed.filter_map(|&label| moves.steps.get(label as usize).cloned()).collect()
}
