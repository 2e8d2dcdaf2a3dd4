//! Makes an input read better, inside a worker, while it goes on meeting its goals.

use sbst::abi::Datum;
use sbst_search::{BranchId, Examiner, FailureId, Goal, Stop, Value};

use super::examiner::MutantTrial;
use super::runner::Runner;

/// Shrinking one input may cost this much.
const SHRINK_EFFORT: u64 = 600_000;
const ATTEMPT_COST: u64 = 20;
/// A hang takes all its steps each time, and must still get enough attempts.
const FAILURE_DISCOUNT: u64 = 3;

/// What a smaller input must go on doing.
#[derive(Clone, Copy)]
pub struct Keeps<'a> {
    pub goals: &'a [Goal],
    /// The branches that the call under test must take itself.
    pub in_call: &'a [BranchId],
    pub failure: Option<FailureId>,
}

pub fn shrink(runner: &mut Runner, input: Value, keeps: Keeps) -> Value {
    let problem = runner.problem;
    let target = runner.target;
    let smallest = |runner: &mut Runner, input| {
        let mut keeps = goal_check(runner, keeps);
        sbst_search::shrink(
            &problem.grammar,
            problem.targets[target.0].input,
            input,
            &mut |input| keeps(&problem.encode(target, input)),
        )
    };
    let shrunk = smallest(runner, input);
    let words = problem.encode(target, &shrunk);
    let offers = keeps.failure.is_none().then(|| runner.paraphrases(&words)).flatten();
    match offers.map(|offers| paraphrased(&words, &offers, &mut goal_check(runner, keeps))) {
        Some(better) if better != words => smallest(runner, problem.decode(target, &better)),
        _ => shrunk,
    }
}

/// Tells whether an input meets the goals, and has the failure or the lack of one.
fn goal_check<'r, 'a>(
    runner: &'r mut Runner<'a>,
    Keeps { goals, in_call, failure }: Keeps<'r>,
) -> impl FnMut(&[u128]) -> Result<bool, Stop> + use<'r, 'a> {
    let mut mutants: Vec<_> = goals.iter().filter_map(|goal| goal.mutant()).collect();
    mutants.retain(|mutant| !runner.spared.contains(mutant));
    let graph = &runner.problem.graph;
    let mut attempts = 0;
    let discount = if failure.is_some() { FAILURE_DISCOUNT } else { 1 };
    let mut trial = MutantTrial::new(runner, &[], None);
    move |words| {
        attempts += 1;
        if trial.effort() / discount + ATTEMPT_COST * attempts > SHRINK_EFFORT {
            return Err(Stop);
        }
        trial.start(words)?;
        let covered = trial.run.covered(graph);
        let is_missed = |goal: &Goal| matches!(goal, Goal::Cover(branch) if covered.binary_search(branch).is_err());
        if trial.run.failure != failure || goals.iter().any(is_missed) {
            return Ok(false);
        }
        if !in_call.is_empty() {
            let covered = trial.runner.trace_last_call(words)?.covered(graph);
            if in_call.iter().any(|branch| covered.binary_search(branch).is_err()) {
                return Ok(false);
            }
        }
        for at in 0..mutants.len() {
            if !trial.kills(words, mutants[at])? {
                // The mutant that has just got away is the likeliest to do so again.
                mutants[..=at].rotate_right(1);
                return Ok(false);
            }
        }
        Ok(true)
    }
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
