//! Gives a shrunk input values that show something, inside a worker, while its test loses nothing.

use sbst::abi::{Datum, SideEffects};
use sbst_search::{BranchId, Enrichment, Stop, Value, Wish};

use super::examiner::MutantTrial;
use super::goal_check::GoalCheck;

pub fn enrich(check: &mut GoalCheck, input: Value, wishes: &[Wish]) -> Value {
    let (problem, target) = (check.trial.runner.problem, check.trial.runner.target);
    let words = problem.encode(target, &input);
    let Ok(mut before) =
        check.trial.start(&words).and_then(|()| Behaviour::of(&mut check.trial, &words))
    else {
        return input;
    };
    let mut is_negative = telling_parts(&before.result) == 0;
    let shape = problem.targets[target.0].input;
    sbst_search::enrich(&problem.grammar, shape, input, wishes, &mut |input, how| {
        let words = problem.encode(target, input);
        if !check.takes_its_branches(&words)? {
            return Ok(false);
        }
        let after = Behaviour::of(&mut check.trial, &words)?;
        let is_worth_it = match how {
            Enrichment::Wished => true,
            Enrichment::Replaced => after.covers_all_of(&before),
            // That something is missing shows more where other things are there.
            Enrichment::Called if std::mem::take(&mut is_negative) => true,
            Enrichment::Called => after.result != before.result,
            Enrichment::Grown => after.covers_all_of(&before) && after.result != before.result,
        };
        let is_taken =
            is_worth_it && after.shows_as_much_as(&before) && check.kills_its_mutants(&words)?;
        if is_taken {
            before = after;
        }
        Ok(is_taken)
    })
}

struct Behaviour {
    covered: Vec<BranchId>,
    effects: SideEffects,
    result: Datum,
}

impl Behaviour {
    /// That of the input which the `trial` has just started.
    fn of(trial: &mut MutantTrial, words: &[u128]) -> Result<Self, Stop> {
        let covered = trial.run.covered(&trial.runner.problem.graph);
        let result = trial.steady_result(words)?;
        Ok(Self { covered, effects: trial.runner.shared.trace.effects(), result })
    }

    /// A new side effect, such as the order of a hash map, could make the test flaky.
    fn shows_as_much_as(&self, other: &Self) -> bool {
        self.effects == other.effects && telling_parts(&self.result) >= telling_parts(&other.result)
    }

    fn covers_all_of(&self, other: &Self) -> bool {
        other.covered.iter().all(|branch| self.covered.binary_search(branch).is_ok())
    }
}

/// How many parts of a result are not what a default has, as zero, `false`, `None` and "" are.
fn telling_parts(result: &Datum) -> usize {
    match result {
        Datum::List(parts) => parts.iter().map(telling_parts).sum(),
        Datum::Unknown | Datum::Unsigned(0) | Datum::Signed(0) => 0,
        Datum::Float(x) => usize::from(*x != 0.0),
        Datum::Text(text) => usize::from(!text.is_empty()),
        _ => 1,
    }
}
