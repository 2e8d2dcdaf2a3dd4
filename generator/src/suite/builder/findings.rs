//! Triages the cases that show a likely bug, and drops those that the user has dismissed.

use anyhow::Result;
use sbst_search::{TargetId, Validator, Value};

use super::SuiteBuilder;
use crate::execute::RawOutcome;
use crate::model::{Confidence, Dismissal, Node, Suite, TestCase};
use crate::suite::triage::{self, Trials};

/// The neighbours of a longer input are not tried.
const MOST_NUMBERS: usize = 12;

impl SuiteBuilder<'_, '_> {
    pub(super) fn triage(&self, cases: &mut [TestCase]) {
        cases.iter_mut().for_each(|case| self.triage_with(case, false));
    }

    fn triage_with(&self, case: &mut TestCase, is_isolated: bool) {
        let Some(failure) = case.failure().filter(|_| case.is_reproduction()) else { return };
        let is_usual = self.usual_laws.contains(&(case.target, case.input.variant().0));
        let (target, trials) = (&self.targets[case.target.0], Trials { is_usual, is_isolated });
        case.triage = Some(triage::of(self.probed, target, (&case.input, failure), trials));
    }

    /// Triages cases whose inputs are shrunk, so that each of their numbers matters.
    pub(super) fn triage_closely(&self, cases: &mut [TestCase]) -> Result<()> {
        self.triage(cases);
        for case in cases.iter_mut().filter(|it| it.is_reproduction()) {
            let is_overflow = case.failure().is_some_and(|it| it.gist().ends_with("with overflow"));
            if is_overflow
                && case.confidence() == Confidence::Low
                && self.is_isolated(case.target, &case.input)?
            {
                self.triage_with(case, true);
            }
        }
        Ok(())
    }

    /// Whether the call returns with one of its numbers one less, and with it one more.
    fn is_isolated(&self, target: TargetId, input: &Value) -> Result<bool> {
        let validator = Validator { problem: self.pool.problem(), target, last_mutant: 0 };
        let pairs = (0..MOST_NUMBERS).map_while(|nth| {
            Some([
                stepped(input, nth, u128::wrapping_sub)?,
                stepped(input, nth, u128::wrapping_add)?,
            ])
        });
        let pairs = pairs.filter(|pair| pair.iter().all(|it| validator.value(it)));
        let inputs: Vec<_> = pairs.flatten().map(|input| (target, input)).collect();
        let observations = self.pool.observe(&inputs)?;
        Ok(observations.chunks(2).any(|pair| {
            let mut outcomes = pair.iter().map(|it| it.as_ref().map(|it| &it.outcome));
            outcomes.all(|it| matches!(it, Some(Ok(RawOutcome::Returned(_)))))
        }))
    }

    /// Gives callers the causes of their callees, and moves the dismissed causes to the `suite`.
    pub(super) fn dismiss(&self, cases: &mut Vec<TestCase>, suite: &mut Suite) {
        triage::blame_callees(cases, self.targets);
        let dismissed = &self.probed.planner.user_rules.dismissed;
        cases.retain(|case| {
            let entry = case.triage.as_ref().and_then(|it| dismissed.get_key_value(&it.id));
            let entry = entry.map(|(id, why)| Dismissal { id: id.clone(), reason: why.clone() });
            let stays = entry.is_none();
            let needs = self.needs();
            let shown = needs.shown_by(case).filter(|it| !stays && it.is_a_reproduction());
            suite.excused.extend(shown.map(|it| it.test.clone()));
            suite.dismissed.extend(entry);
            stays
        });
    }
}

/// An input whose `nth` integer has taken a `step` of one, if it has so many.
fn stepped(input: &Value, mut nth: usize, step: fn(u128, u128) -> u128) -> Option<Value> {
    let mut changed = input.clone();
    let mut pending = vec![&mut changed];
    while let Some(value) = pending.pop() {
        match value {
            Value::Int(ordinal) if nth == 0 => {
                *ordinal = step(*ordinal, 1);
                return Some(changed);
            }
            Value::Int(_) => nth -= 1,
            Value::List(items) => pending.extend(items),
            Value::Variant(_, contents) => pending.push(contents),
            Value::Float(_) => {}
        }
    }
    None
}
