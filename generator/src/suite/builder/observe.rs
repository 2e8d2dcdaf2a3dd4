//! Runs inputs, and makes a case of each with what it did.

use anyhow::Result;
use sbst_search::{TargetId, Value};

use super::{Refused, SuiteBuilder, laws};
use crate::codegen::call_text;
use crate::execute::{Observation, RawOutcome};
use crate::model::{Intent, LeftOut, Outcome, Place, TestCase};
use crate::suite::{intent, stability};

impl SuiteBuilder<'_, '_> {
    /// The inputs that could be tests, and those that never can.
    pub(super) fn observe(
        &self,
        inputs: Vec<(TargetId, Value)>,
    ) -> Result<(Vec<TestCase>, Vec<Refused>)> {
        let mut cases = Vec::new();
        let mut refused = Vec::new();
        let observations = self.pool.observe(&inputs)?;
        for ((id, input), observation) in inputs.into_iter().zip(observations) {
            let Some(Observation { run, outcome }) = observation else { continue };
            let target = &self.targets[id.0];
            let spell = || (call_text(target, &input), target.observed_shapes(&input));
            let Some((_, shapes)) = self.faults.contain("spelling", || target.entry.label(), spell)
            else {
                continue;
            };
            let outcome = match outcome {
                Ok(mut outcome) => {
                    self.hide_the_harness(&mut outcome);
                    outcome.typed(&shapes)
                }
                Err(_) if target.is_law => continue,
                Err(effect) => {
                    refused.push((
                        LeftOut { target: id, input, reason: stability::refusal(effect).into() },
                        run.failure,
                    ));
                    continue;
                }
            };
            let law = target.variation(&input).0.law.as_ref();
            // A law that holds is of interest only if another version may break it.
            let holds = matches!(outcome, Outcome::Returned(_))
                && self.probed.planner.catalogue.is_compared;
            let outcome = match law {
                Some(law) if !holds => laws::outcome_of(law, outcome),
                _ => Some(outcome),
            };
            let Some(outcome) = outcome else { continue };
            let intent = match &outcome {
                Outcome::Failed(failure) => {
                    Some(intent::of(failure, law, target.function, self.probed))
                }
                Outcome::Returned(_) => None,
            };
            if target.is_law && !holds && intent != Some(Intent::Accident) {
                continue;
            }
            cases.push(TestCase {
                intent,
                covered: run.covered(&self.pool.problem().graph),
                failure_id: run.failure,
                cost: run.cost,
                ..TestCase::new(id, input, outcome)
            });
        }
        self.keep_what_no_seed_changes(&mut cases)?;
        self.trace_last_calls(&mut cases)?;
        Ok((cases, refused))
    }

    /// A law panics in the harness, and `Index::index` blames its caller there. That is no
    /// place in the user's files.
    pub(super) fn hide_the_harness(&self, outcome: &mut RawOutcome) {
        if let RawOutcome::Failed(failure) = outcome {
            failure.place.take_if(|at| {
                let file = self.probed.unit.invocation.resolve(&at.file);
                self.probed.build.is_in_the_harness(&Place { file, line: at.line })
            });
        }
    }

    fn trace_last_calls(&self, cases: &mut [TestCase]) -> Result<()> {
        cases.iter_mut().for_each(|case| case.covered_by_call.clone_from(&case.covered));
        let is_prepared = |case: &&mut TestCase| {
            case.failure().is_none() && self.targets[case.target.0].has_set_up(&case.input)
        };
        let prepared: Vec<_> = cases.iter_mut().filter(is_prepared).collect();
        let inputs: Vec<_> = prepared.iter().map(|case| (case.target, &case.input)).collect();
        let runs = self.pool.trace_last_calls(&inputs)?;
        for (case, run) in prepared.into_iter().zip(runs) {
            let covered = run.covered(&self.pool.problem().graph);
            case.covered_by_call.retain(|branch| covered.binary_search(branch).is_ok());
        }
        Ok(())
    }
}
