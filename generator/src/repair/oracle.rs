//! The tests that a patch is judged by.

use std::collections::BTreeSet;
use std::time::Duration;

use super::build::Program;
use crate::edits::LocationId;

/// What a test's result says of a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It fails now, and a patch has to make it pass.
    Bug,
    /// It passes now, and has to stay so.
    Required,
    /// It passes now, and fails where a patch has brought a likely bug.
    Guarding,
    /// sbst has recorded in it what the code does now, which may be the bug.
    Recorded,
    /// It fails now, and it is to a patch's credit if it passes.
    Unrelated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestId(pub usize);

pub struct Test {
    /// The index of its program.
    pub program: usize,
    pub path: String,
    /// What a report calls it. One that an attack has found has the name of its function.
    pub name: String,
    pub role: Role,
    /// Whether an attack has found it, so that the project does not have it.
    pub is_added: bool,
    pub reached: BTreeSet<LocationId>,
    /// The steps that it may take with an edit on. One that only works in the real build has none.
    pub most_steps: Option<u64>,
    pub time: Duration,
}

#[derive(Default)]
pub struct Tests {
    pub programs: Vec<Program>,
    pub all: Vec<Test>,
}

impl Role {
    pub fn passes_now(self) -> bool {
        !matches!(self, Self::Bug | Self::Unrelated)
    }

    /// Whether a patch that fails such a test is none.
    pub fn is_binding(self) -> bool {
        matches!(self, Self::Bug | Self::Required)
    }
}

impl Tests {
    /// The tests that something holds of, the quickest first.
    pub fn that(&self, is_wanted: impl Fn(&Test) -> bool) -> Vec<TestId> {
        let mut ids =
            Vec::from_iter((0..self.all.len()).map(TestId).filter(|&id| is_wanted(&self[id])));
        ids.sort_by_key(|&id| self[id].most_steps);
        ids
    }
}

impl std::ops::Index<TestId> for Tests {
    type Output = Test;

    fn index(&self, id: TestId) -> &Test {
        &self.all[id.0]
    }
}
