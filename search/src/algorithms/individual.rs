//! What the algorithms with a population share: a test, and the ways to get a new one.

use serde::{Deserialize, Serialize};

use crate::coverage::{BranchId, Distance};
use crate::engine::Gate;
use crate::input::{Input, Specimen};
use crate::stop::Stop;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Test {
    pub input: Input,
    /// For each goal that was open and whose site it reached: how often, and the least distance.
    pub misses: Vec<(BranchId, u32, Distance)>,
}

/// Holds the buffers that making a test needs.
#[derive(Clone, Debug, Default)]
pub struct Nursery {
    parent: Specimen,
    donor: Specimen,
}

impl Test {
    pub fn run(input: Input, gate: &mut Gate) -> Result<Self, Stop> {
        gate.evaluate(&input)?;
        Ok(Self { input, misses: gate.misses().collect() })
    }

    pub fn distance(&self, goal: BranchId) -> Distance {
        self.misses.iter().find(|miss| miss.0 == goal).map_or(Distance::UNREACHED, |miss| miss.2)
    }
}

impl Nursery {
    /// A new input, or now and then one from the archive.
    pub fn random(&mut self, gate: &mut Gate) -> Result<Test, Stop> {
        let mut input = Input::new();
        match gate.one_in(4) && gate.pick_archived(&mut self.parent) {
            true => input.clone_from(&self.parent.words),
            false => gate.sampler().draw(&mut input),
        }
        Test::run(input, gate)
    }

    /// A mutant of `parent`, which may take parts of `donor`.
    pub fn mutant(
        &mut self,
        parent: &[u128],
        donor: &[u128],
        gate: &mut Gate,
    ) -> Result<Test, Stop> {
        gate.survey(&mut self.parent, parent);
        gate.survey(&mut self.donor, donor);
        let mut input = Input::new();
        gate.sampler().mutate(&self.parent, &self.donor, &mut input);
        Test::run(input, gate)
    }
}
