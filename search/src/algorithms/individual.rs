//! What the algorithms with a population share: a test, and the ways to get a new one.

use serde::{Deserialize, Serialize};

use crate::coverage::{BranchId, Distance};
use crate::engine::{Evaluator, Miss};
use crate::input::{Input, ParsedInput};
use crate::stop::Stop;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Individual {
    pub input: Input,
    /// For each goal that was open and whose site it reached: how often, and the least distance.
    pub misses: Vec<Miss>,
}

/// Holds the buffers that making a test needs.
#[derive(Clone, Debug, Default)]
pub struct Breeder {
    parent: ParsedInput,
    donor: ParsedInput,
}

impl Individual {
    pub fn run(input: Input, evaluator: &mut Evaluator) -> Result<Self, Stop> {
        evaluator.evaluate(&input)?;
        Ok(Self { input, misses: evaluator.misses().collect() })
    }

    pub fn distance(&self, goal: BranchId) -> Distance {
        self.misses
            .iter()
            .find(|miss| miss.goal == goal)
            .map_or(Distance::UNREACHED, |miss| miss.distance)
    }
}

impl Breeder {
    /// A new input, or now and then one from the archive.
    pub fn random(&mut self, evaluator: &mut Evaluator) -> Result<Individual, Stop> {
        let mut input = Input::new();
        match evaluator.one_in(4) && evaluator.pick_archived(&mut self.parent) {
            true => input.clone_from(&self.parent.words),
            false => evaluator.sampler().draw(&mut input),
        }
        Individual::run(input, evaluator)
    }

    /// A mutant of `parent`, which may take parts of `donor`.
    pub fn offspring(
        &mut self,
        parent: &[u128],
        donor: &[u128],
        evaluator: &mut Evaluator,
    ) -> Result<Individual, Stop> {
        evaluator.parse(&mut self.parent, parent);
        evaluator.parse(&mut self.donor, donor);
        let mut input = Input::new();
        evaluator.sampler().mutate(&self.parent, &self.donor, &mut input);
        Individual::run(input, evaluator)
    }
}
