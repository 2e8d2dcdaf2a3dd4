//! Makes an input read better, inside a worker, while it goes on meeting its goals.

use sbst::abi::Datum;
use sbst_search::{Stop, Value};

use super::goal_check::{ATTEMPT_COST, GoalCheck, SHRINK_EFFORT};
use super::runner::Runner;
use crate::execute::protocol::{Keeps, Suspect};

pub fn shrink(runner: &mut Runner, input: Value, keeps: &Keeps) -> Value {
    let problem = runner.problem;
    let target = runner.target;
    let smallest = |runner: &mut Runner, input| {
        let mut check = GoalCheck::new(runner, keeps);
        sbst_search::shrink(
            &problem.grammar,
            problem.targets[target.0].input,
            input,
            &mut |input| check.passes(&problem.encode(target, input)),
        )
    };
    let shrunk = smallest(runner, input);
    if keeps.failure.is_some() {
        return shrunk;
    }
    let words = problem.encode(target, &shrunk);
    let better = runner.paraphrases(&words).map(|offers| {
        let mut check = GoalCheck::new(runner, keeps);
        paraphrased(&words, &offers, &mut |words| check.passes(words))
    });
    match better {
        Some(better) if better != words => smallest(runner, problem.decode(target, &better)),
        _ => shrunk,
    }
}

/// The smallest input on which the versions still differ in the same way, and that meets no further change.
pub fn shrink_suspect(runner: &mut Runner, suspect: &Suspect) -> Value {
    let (problem, target) = (runner.problem, runner.target);
    let mut effort = 0;
    let mut keeps = |runner: &mut Runner, words: &[u128]| {
        let (found, cost) = runner.suspect(words)?;
        effort += ATTEMPT_COST + cost;
        let is_alike = |it: Suspect| {
            it.divergence == suspect.divergence && it.changes.is_subset(&suspect.changes)
        };
        if effort > SHRINK_EFFORT { Err(Stop) } else { Ok(found.is_some_and(is_alike)) }
    };
    let mut words = suspect.input.clone();
    for is_first in [true, false] {
        let (shape, input) = (problem.targets[target.0].input, problem.decode(target, &words));
        let mut still_differs = |input: &Value| keeps(runner, &problem.encode(target, input));
        words = problem.encode(
            target,
            &sbst_search::shrink(&problem.grammar, shape, input, &mut still_differs),
        );
        let offers = runner.paraphrases(&words).filter(|_| is_first);
        match offers.map(|offers| paraphrased(&words, &offers, &mut |words| keeps(runner, words))) {
            Some(better) if better != words => words = better,
            _ => break,
        }
    }
    problem.decode(target, &words)
}

/// Takes each offer that `keeps` allows. The last are tried first, so that the places of the others
/// still hold, and a value comes before its parts.
fn paraphrased(
    words: &[u128],
    offers: &Datum,
    keeps: &mut dyn FnMut(&[u128]) -> Result<bool, Stop>,
) -> Vec<u128> {
    let mut best = words.to_vec();
    let mut untouched = words.len();
    for offer in offers.parts().iter().rev() {
        let number = |datum: &Datum| if let Datum::Unsigned(n) = datum { Some(*n) } else { None };
        let offer: Vec<_> = offer.parts().iter().filter_map(number).collect();
        let [left_before, left_after, new @ ..] = &offer[..] else { continue };
        let [start, end] =
            [left_before, left_after].map(|left| words.len().saturating_sub(*left as usize));
        if end <= untouched {
            let candidate = [&best[..start], new, &best[end..]].concat();
            if keeps(&candidate) == Ok(true) {
                (best, untouched) = (candidate, start);
            }
        }
    }
    best
}
