//! Takes the needless calls out of a path to a dead end or to a broken invariant.

use sbst_search::sweep::Label;
use sbst_search::{Grammar, IntRange, Shape, Stop, Value};

use super::driver::State;
use super::explorer::{Effect, Explorer};
use crate::execute::protocol::{Counterexample, ExploreJob, Move};
use crate::execute::worker::runner::Runner;

/// Shortening one path may take this many calls.
const MOST_CALLS: u64 = 2_000_000;

pub fn shorten(
    runner: &Runner,
    job: &ExploreJob,
    Counterexample { path, broken, .. }: Counterexample,
) -> Counterexample {
    let mut explorer = Explorer::new(runner, job);
    let maker = path[0];
    let mut arrives = |steps: &[Label]| {
        let mut idle = Vec::new();
        let state = follow(&mut explorer, maker, steps);
        let is_wrong = state.is_some_and(|state| match broken {
            Some(query) => explorer.breaks(&state, query),
            None => explorer.try_all(&state, None, |label, _| idle.push(label)),
        });
        (is_wrong.then_some(idle), explorer.calls())
    };
    let labels =
        |list: &Value| Vec::from_iter(list.items().iter().map(|one| one.ordinal() as Label));

    let mut grammar = Grammar::default();
    let last = job.calls[1].len().saturating_sub(1) as u128;
    let item = grammar.add(Shape::Int(IntRange { max: last, ..IntRange::of(false, Label::BITS) }));
    let shape = grammar.add(Shape::List { item, min: 0, max: path.len() });
    let found = Value::List(path[1..].iter().map(|&label| Value::Int(label.into())).collect());
    let shrunk = labels(&sbst_search::shrink(&grammar, shape, found, &mut |list| {
        let (idle, calls) = arrives(&labels(list));
        if calls > MOST_CALLS { Err(Stop) } else { Ok(idle.is_some()) }
    }));
    // Where the order does not matter, like calls go together and become a loop.
    let mut sorted = shrunk.clone();
    sorted.sort_unstable();
    let (steps, idle) = match arrives(&sorted).0 {
        Some(idle) => (sorted, idle),
        None => (shrunk.clone(), arrives(&shrunk).0.unwrap_or_default()),
    };
    Counterexample { path: [vec![maker], steps].concat(), broken, idle }
}

fn follow(explorer: &mut Explorer, maker: Label, steps: &[Label]) -> Option<State> {
    let mut calls =
        [Move::Make(maker)].into_iter().chain(steps.iter().map(|&label| Move::Step(label)));
    calls.try_fold(None, |state, call| match explorer.attempt(call, state.as_ref(), None) {
        Effect::Returned(next, _) => Some(next.or(state)),
        _ => None,
    })?
}
