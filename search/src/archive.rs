//! The best input so far for each branch, and an input for each distinct failure.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::executor::FailureId;
use crate::fitness::{Distance, Fitness};
use crate::graph::{BranchId, Graph};
use crate::input::Value;

/// A target with more distinct failures than this is not told apart any further.
const MOST_FAILURES: usize = 32;

/// What the search of one target has found. Every algorithm feeds the same one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Archive {
    /// For both sides of each site that was reached, the input that came nearest. Sorted.
    entries: Vec<Entry>,
    failures: BTreeMap<FailureId, Value>,
    /// For each branch that can be taken many times, the input that took it most often.
    repeats: BTreeMap<BranchId, (u32, Value)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub branch: BranchId,
    pub distance: Distance,
    pub input: Value,
    /// The cost of running the input.
    pub cost: u64,
}

/// The input that came nearest to a branch.
#[derive(Clone, Copy, Debug)]
pub struct Closest<'a> {
    /// The input.
    pub input: &'a Value,
    /// How near it came.
    pub fitness: Fitness,
}

impl Archive {
    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn entry(&self, branch: BranchId) -> Option<&Entry> {
        self.position(branch).ok().map(|at| &self.entries[at])
    }

    fn position(&self, branch: BranchId) -> Result<usize, usize> {
        self.entries.binary_search_by_key(&branch, |entry| entry.branch)
    }

    pub(crate) fn store(&mut self, branch: BranchId, distance: Distance, input: &Value, cost: u64) {
        match self.position(branch) {
            Ok(at) => {
                (self.entries[at].distance, self.entries[at].cost) = (distance, cost);
                self.entries[at].input.clone_from(input);
            }
            Err(at) => {
                self.entries.insert(at, Entry { branch, distance, input: input.clone(), cost })
            }
        }
    }

    pub(crate) fn repeats(&self) -> &BTreeMap<BranchId, (u32, Value)> {
        &self.repeats
    }

    pub(crate) fn store_repeat(&mut self, branch: BranchId, count: u32, input: &Value) {
        self.repeats.insert(branch, (count, input.clone()));
    }

    pub(crate) fn store_failure(&mut self, failure: FailureId, input: &Value) {
        if self.failures.len() < MOST_FAILURES {
            self.failures.entry(failure).or_insert_with(|| input.clone());
        }
    }

    /// The branches that an input took and then returned, each with that input.
    pub fn covered(&self) -> impl Iterator<Item = (BranchId, &Value)> {
        self.at(Distance::ZERO)
    }

    /// The branches that only failing inputs took, each with such an input.
    pub fn covered_by_failures(&self) -> impl Iterator<Item = (BranchId, &Value)> {
        self.at(Distance::FAILED)
    }

    fn at(&self, distance: Distance) -> impl Iterator<Item = (BranchId, &Value)> {
        let entries = self.entries.iter().filter(move |entry| entry.distance == distance);
        entries.map(|entry| (entry.branch, &entry.input))
    }

    /// The first input of each distinct failure.
    pub fn failures(&self) -> impl Iterator<Item = (FailureId, &Value)> {
        self.failures.iter().map(|(failure, input)| (*failure, input))
    }

    /// The input that came nearest to `goal`, if any entered its function.
    pub fn closest(&self, graph: &Graph, goal: BranchId) -> Option<Closest<'_>> {
        let (fitness, at) = graph.approach(goal, |branch| Some(self.entry(branch)?.distance))?;
        Some(Closest { input: &self.entry(at)?.input, fitness })
    }
}
