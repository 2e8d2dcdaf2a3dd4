//! The alternating variable method (Korel, 1990): each number in turn moves to its own optimum, by
//! geometric search. When a whole cycle gains nothing, the search starts again.

use serde::{Deserialize, Serialize};

use super::walk::Walker;
use crate::engine::{Evaluator, line_search};
use crate::input::Domain;
use crate::random::RngExt;
use crate::stop::Stop;

/// A cycle over a long list takes only this many of its numbers.
const LONGEST_CYCLE: usize = 12;
/// AVM moves only numbers, so each cycle ends with mutations, which also change lengths and
/// variants.
const MUTATIONS_PER_CYCLE: usize = 16;
const PATIENCE: u32 = 2;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Avm(Walker);

impl Avm {
    /// Makes one cycle through the input's numbers.
    pub fn step(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        self.0.step(evaluator, PATIENCE, |walk, buffers, evaluator| {
            let grammar = evaluator.input().0;
            let count = buffers.parsed.variables(grammar).count();
            let first = evaluator.random().below(count);
            for turn in 0..count.min(LONGEST_CYCLE) {
                let Some(variable) = buffers.parsed.variables(grammar).nth((first + turn) % count)
                else {
                    break;
                };
                if let Domain::Float(_) = variable.domain {
                    walk.step_in_decimal(variable, buffers, evaluator)?;
                }
                line_search::descend(
                    evaluator,
                    walk.goal,
                    &mut walk.at.solution,
                    &mut walk.at.fitness,
                    variable,
                )?;
            }
            walk.drift(MUTATIONS_PER_CYCLE, buffers, evaluator)
        })
    }
}
