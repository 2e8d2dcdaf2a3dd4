//! Hill climbing with restarts, on one goal at a time (McMinn, 2004).

use serde::{Deserialize, Serialize};

use super::walk::Walker;
use crate::engine::Evaluator;
use crate::random::RngExt;
use crate::stop::Stop;

/// One step tries this many of an input's numbers, and then `MUTATIONS_PER_STEP` mutations.
const NUMBERS_PER_STEP: usize = 6;
const MUTATIONS_PER_STEP: usize = 24;
/// A step only samples the neighbourhood, so a local optimum takes this many steps without a gain.
const PATIENCE: u32 = 3;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HillClimb(Walker);

impl HillClimb {
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        self.0.step(evaluator, PATIENCE, |walk, buffers, evaluator| {
            let mut variables = buffers.parsed.variables(evaluator.input().0).collect();
            evaluator.random().sample(&mut variables, NUMBERS_PER_STEP);
            variables
                .into_iter()
                .try_for_each(|variable| walk.step_in_decimal(variable, buffers, evaluator))?;
            walk.drift(MUTATIONS_PER_STEP, buffers, evaluator)
        })
    }
}
