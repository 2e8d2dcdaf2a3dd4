//! What the algorithms with a population share: an individual, and the ways to make a new one.

use serde::{Deserialize, Serialize};

use crate::coverage::{BranchId, Distance};
use crate::engine::{Evaluator, Miss};
use crate::input::{Input, ParsedInput};
use crate::stop::Stop;

/// A test input that has been evaluated.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Individual {
    pub input: Input,
    /// The open goals whose sites the input reached.
    pub misses: Vec<Miss>,
}

/// Makes individuals, and holds the buffers for doing so.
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
    /// Evaluates a new random input, or now and then an input from the archive.
    pub fn random(&mut self, evaluator: &mut Evaluator) -> Result<Individual, Stop> {
        let mut input = Input::new();
        match evaluator.one_in(4) && evaluator.pick_archived(&mut self.parent) {
            true => input.clone_from(&self.parent.words),
            false => evaluator.sampler().draw(&mut input),
        }
        Individual::run(input, evaluator)
    }

    /// Evaluates a mutation of `parent`, which may take parts of `donor`.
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
