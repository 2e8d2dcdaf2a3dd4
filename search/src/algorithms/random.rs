//! Random search. No fitness guides it, so it is the baseline for the others.

use serde::{Deserialize, Serialize};

use crate::engine::Evaluator;
use crate::input::Input;
use crate::stop::Stop;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RandomSearch {
    #[serde(skip)]
    input: Input,
}

impl RandomSearch {
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        evaluator.sampler().draw(&mut self.input);
        evaluator.evaluate(&self.input)
    }

    /// Evaluates a random input whose integers are at their limits.
    pub fn extreme_step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        evaluator.sampler().draw_extreme(&mut self.input);
        evaluator.evaluate(&self.input)
    }
}
