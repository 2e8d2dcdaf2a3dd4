//! An exploration, in the place of a search.

mod rounds;

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::Result;
use sbst_search::sweep::Label;
use sbst_search::{Archive, BranchSet, TargetId, Value};

use super::Instrumented;
use super::extend::Run;
use crate::execute::explore::{Counterexample, Round};
use crate::execute::{Pool, Searched};
use crate::plan::explore::{Machine, Moves};
use crate::plan::{Call, Recipe};
use crate::report::{Exploration, Report};
use crate::suite::{Target, TestCase};
use rounds::Explorations;

/// The test of a dead end makes at most this many calls of a method, unless they fit in a range.
const MOST_LISTED_CALLS: usize = 256;

impl Instrumented<'_> {
    /// What a search would give, and the cases for dead ends and broken invariants.
    pub(super) fn explore(
        &self,
        machine: &Machine,
        (pool, targets): (&Pool, &[Target]),
        run: &Run,
        report: &mut Report,
    ) -> Result<(Searched, Vec<TestCase>)> {
        let rounds =
            Explorations { of: self, machine, pool, run, started: Instant::now() }.make()?;
        let calls: Vec<_> = targets.iter().map(|target| target.call).collect();
        let mut inputs = vec![Vec::new(); targets.len()];
        for Round { moves, traversal } in &rounds.all {
            for (at, input) in traversal.paths.iter().filter_map(|path| call(moves, path, &calls)) {
                inputs[at].push(pool.problem().encode(TargetId(at), &input));
            }
        }
        let archives =
            (0..).map(TargetId).zip(inputs).map(|(target, inputs)| pool.score(target, inputs));
        let explored = rounds.all.iter().map(|round| round.traversal.explored.calls);
        let searched = Searched {
            archives: archives.collect::<Result<_>>()?,
            evaluations: rounds.evaluations + explored.sum::<u64>(),
            abandoned: Vec::new(),
            history: Vec::new(),
        };
        // A call that kills its worker leaves its trace only when it is run again.
        let failing = searched.archives.iter().flat_map(Archive::covered_by_failures);
        let failing: BranchSet = failing.map(|(branch, _)| branch).collect();
        report.exploration = Some(Exploration::new(self, machine, &rounds, &failing));

        // The earliest round has the plainest calls.
        let (mut replays, mut shown) = (Vec::new(), BTreeSet::new());
        for Round { moves, traversal } in &rounds.all {
            let counterexamples = traversal
                .counterexamples
                .iter()
                .filter(|counterexample| !shown.contains(&counterexample.broken));
            replays.extend(
                counterexamples.filter_map(|counterexample| {
                    replay(counterexample, machine, moves, &calls, pool)
                }),
            );
            shown.extend(
                traversal.counterexamples.iter().map(|counterexample| counterexample.broken),
            );
        }
        Ok((searched, replays))
    }
}

/// A first state that no function makes is shown by the first call on it.
fn call(moves: &Moves, path: &[Label], calls: &[&Call]) -> Option<(usize, Value)> {
    moves.last_call(path, calls).or_else(|| moves.last_call(&[path, &[0]].concat(), calls))
}

fn replay(
    Counterexample { path, broken, idle }: &Counterexample,
    machine: &Machine,
    moves: &Moves,
    calls: &[&Call],
    pool: &Pool,
) -> Option<TestCase> {
    // A test goes in the file of a function, and the way to a state may have none.
    let problem = pool.problem();
    let any = || Some((0, problem.grammar.simplest(problem.targets.first()?.input)));
    let (at, input) = call(moves, path, calls).or_else(any)?;
    // Where every call panics, the first one stands for them all.
    let any_returns = !idle.is_empty();
    let idle = if any_returns { &idle[..] } else { &[0] };
    let way = |label: &Label| moves.way(true, *label).map(|(way, _)| way);
    let is_alike =
        |a: &Label, b: &Label| way(a).map(std::ptr::from_ref) == way(b).map(std::ptr::from_ref);
    let idle = idle.chunk_by(is_alike).flat_map(|labels| {
        let mut arguments = way(&labels[0]).into_iter().flat_map(|way| &way.arguments);
        let is_range = arguments.all(|one| matches!(one.recipe, Recipe::Int(..) | Recipe::Bool));
        labels.iter().step_by(if is_range { 1 } else { labels.len().div_ceil(MOST_LISTED_CALLS) })
    });
    let idle = idle.filter_map(|&label| moves.steps.get(label as usize).cloned()).collect();
    let broken = broken.map(|query| &machine.queries[query as usize]);
    Some(TestCase::replaying(
        (TargetId(at), input),
        machine,
        moves.state(path),
        broken,
        (idle, any_returns),
    ))
}
