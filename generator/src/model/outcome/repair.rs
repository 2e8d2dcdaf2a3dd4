//! All that one run of `repair` found.

use std::path::PathBuf;

use serde::Serialize;

use super::run::SCHEMA;
use crate::model::settings::Sandbox;

#[derive(Clone, Default, Serialize)]
pub struct RepairOutcome {
    pub schema: u32,
    pub seed: u64,
    pub sandbox: Sandbox,
    pub seconds: f64,
    pub failing_tests: Vec<FailingTest>,
    pub passing_tests: usize,
    /// How many patches were compiled and run.
    pub candidates: usize,
    /// How many of those passed the project's tests, and were then found to be wrong.
    pub refuted: usize,
    /// The best first.
    pub patches: Vec<Patch>,
    /// The most suspicious first.
    pub suspicious: Vec<SuspiciousLine>,
    /// Whether the first patch was made in the sources.
    pub applied: bool,
    /// The stage in which the deadline came, if it did.
    pub stopped_while: Option<&'static str>,
    pub notes: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct FailingTest {
    pub test: String,
    pub message: Option<String>,
}

#[derive(Clone, Default, Serialize)]
pub struct Patch {
    /// The file that has the diff.
    pub file: PathBuf,
    pub diff: String,
    /// How many calls were made with and without it, and their results compared.
    pub calls: u64,
    /// Inputs that fail without it, and return with it.
    pub mends: Vec<Effect>,
    /// Inputs that gave another result before.
    pub changes: Vec<Effect>,
    pub new_failures: Vec<Effect>,
    /// The generated tests that have recorded a result which it changes.
    pub outdated_tests: Vec<String>,
    /// The conditions that no input was found for once it was made, each with the outcome.
    pub unreached: Vec<(String, &'static str)>,
    pub edits_unsafe_code: bool,
    /// Why there was no search for what else it changes, if there was none.
    pub not_searched: Option<String>,
}

/// What a patch does to one call.
#[derive(Clone, PartialEq, Serialize)]
pub struct Effect {
    pub target: String,
    /// The statements that prepare the call, and then the call.
    pub input: Vec<String>,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Serialize)]
pub struct SuspiciousLine {
    pub file: PathBuf,
    pub line: usize,
    /// Ochiai's coefficient, from 0 to 1.
    pub score: f64,
    pub code: String,
}

impl RepairOutcome {
    pub fn new(seed: u64, sandbox: Sandbox) -> Self {
        Self { schema: SCHEMA, seed, sandbox, ..Self::default() }
    }
}
