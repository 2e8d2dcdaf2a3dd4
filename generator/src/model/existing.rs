//! What a project's existing tests cover, and how generated ones have stopped passing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use sbst_search::{BranchSet, MutantSet, TargetId};
use serde::Serialize;

use super::function::FunctionIndex;
use super::place::PanicPlace;

/// How the reason to ignore a reproduction starts.
pub const LIKELY_BUG: &str = "likely bug: ";

/// What the tests that are already there do.
#[derive(Default)]
pub struct ExistingCoverage {
    pub covered: BranchSet,
    /// The mutants that would change the state in some existing test.
    pub infected: MutantSet,
    /// The branches that the run is not about.
    pub out_of_scope: BranchSet,
    /// The targets that need no tests of their own for what others cover.
    pub served: BTreeSet<TargetId>,
    pub failures: Vec<ExistingFailure>,
    /// For each function, the names or the globs of the tests that the user does not want.
    pub declined: BTreeMap<FunctionIndex, Vec<String>>,
}

/// A test that shows a failure.
pub struct ExistingFailure {
    pub test: String,
    pub target: Option<TargetId>,
    pub place: Option<PanicPlace>,
    /// The reason in the test's `#[ignore]`, if it has one.
    pub reason: Option<String>,
}

impl ExistingFailure {
    pub fn is_a_reproduction(&self) -> bool {
        self.reason.as_ref().is_some_and(|reason| reason.starts_with(LIKELY_BUG))
    }
}

/// A way in which a generated test no longer holds.
#[derive(Clone, Serialize)]
pub struct Regression {
    pub test: String,
    pub file: PathBuf,
    pub line: usize,
    /// The function that the test's file is for.
    pub function: String,
    /// The expression that the test checks, if one assertion is at fault.
    pub expression: Option<String>,
    pub old: String,
    pub new: String,
    /// What `--accept` does to the test.
    pub remedy: Remedy,
    /// The statements of a test that stops running, which no new value is compared with.
    pub uncompared: Vec<String>,
    pub is_accepted: bool,
}

/// How a test is made to pass again. Nothing that someone wrote by hand is lost.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    Update,
    /// The test uses something that has another name or path now.
    Rename,
    Remove,
    /// The test reproduces a bug that is fixed now, so it need not be ignored.
    Enable,
    Ignore,
    CommentOut,
    /// The test holds for the features that it was made with, so it is left out of this build
    /// alone.
    Gate,
    /// The test's function is gone, and may be one of the new ones. Only the user can tell.
    Stop,
}
