//! What a run works on, and within which limits.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::model::{Limits, Sandbox};
use crate::plan::{Selection, Shard};
use crate::project::Crates;

/// What to work on, and within which limits.
#[derive(Clone)]
pub struct Scope {
    pub selection: Selection,
    /// The names of the methods that must hold after each call.
    pub invariants: Vec<String>,
    pub limits: Limits,
    pub max_length: usize,
    pub sandbox: Sandbox,
    pub shard: Option<Shard>,
    /// A revision. Only the functions that have changed since then are worked on.
    pub since: Option<String>,
    pub policy: Policy,
    /// How many processes may run at once.
    pub jobs: NonZeroUsize,
    /// The most time for the whole run, without cargo's builds.
    pub deadline: Option<Duration>,
}

impl Scope {
    /// The crates of a package that can have the selected functions.
    pub fn crates(&self) -> Crates {
        if self.selection.all && self.selection.targets.is_empty() {
            Crates::Main
        } else {
            Crates::Every
        }
    }

    /// Other shards may have had all the functions that there are, and a diff may have none.
    pub fn may_be_empty(&self) -> bool {
        self.shard.is_some() || self.since.is_some()
    }
}

/// What to do with the tests that are already there.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    /// Whether the search starts from the inputs of the last one.
    pub resumes: bool,
    pub accepts_changes: bool,
    pub starts_afresh: bool,
    /// Whether the tests that sbst did not write count too.
    pub counts_all_tests: bool,
    /// Whether the run only looks for what they miss, and writes no test.
    pub is_check: bool,
}
