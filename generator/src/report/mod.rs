//! Stage 8b: what a run found, for people and as JSON. Coverage is that of the tests that passed.

mod collect;
mod progress;
mod terminal;

use std::path::PathBuf;

use serde::Serialize;

pub use collect::Results;
pub use progress::Progress;
pub use terminal::{show_list, show_report};

use crate::execute::{FailureKind, SearchSettings};
use crate::os::Sandbox;

/// The version of the JSON. Fields are added without changing it.
const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub struct Report {
    schema: u32,
    seed: u64,
    algorithm: &'static str,
    sandbox: Sandbox,
    pub evaluations: u64,
    pub seconds: Seconds,
    pub targets: Vec<Target>,
    pub findings: Vec<Finding>,
}

#[derive(Default, Serialize)]
pub struct Seconds {
    pub build: f64,
    pub search: f64,
    pub verify: f64,
}

#[derive(Serialize)]
pub struct Target {
    #[serde(flatten)]
    function: Listed,
    covered: usize,
    tests: usize,
    test_file: Option<PathBuf>,
    uncovered: Vec<Uncovered>,
    /// The inputs that did not become tests.
    left_out: Vec<LeftOut>,
    /// Anything else that limited its search.
    notes: Vec<String>,
}

/// A function, as it is known before any search.
#[derive(Serialize)]
pub struct Listed {
    name: String,
    r#trait: Option<String>,
    file: PathBuf,
    line: usize,
    branches: usize,
    skipped: Option<String>,
}

#[derive(Serialize)]
struct Uncovered {
    file: PathBuf,
    line: usize,
    condition: String,
    /// "true", "false", "taken" for a `match` arm, or "called".
    outcome: &'static str,
    closest: Option<Closest>,
}

#[derive(Serialize)]
struct Closest {
    input: String,
    approach_level: u32,
    /// As text, because it may be infinite, or too large for a JSON number.
    distance: String,
    fitness: f64,
}

#[derive(PartialEq, Serialize)]
struct LeftOut {
    input: String,
    reason: String,
}

#[derive(Serialize)]
pub struct Finding {
    target: String,
    kind: FailureKind,
    /// Whether the author meant it. Any other is a likely bug.
    pub deliberate: bool,
    message: Option<String>,
    /// The file, line and column of a panic.
    place: Option<String>,
    input: String,
    test: String,
}

impl Report {
    pub fn new(search: &SearchSettings, sandbox: Sandbox) -> Self {
        Self {
            schema: SCHEMA,
            seed: search.seed,
            algorithm: search.algorithm.name(),
            sandbox,
            evaluations: 0,
            seconds: Seconds::default(),
            targets: Vec::new(),
            findings: Vec::new(),
        }
    }

    pub fn tests(&self) -> usize {
        self.targets.iter().map(|target| target.tests).sum()
    }

    /// The branches that are covered, and all those in scope.
    pub fn coverage(&self) -> (usize, usize) {
        let targets = || self.targets.iter();
        (
            targets().map(|target| target.covered).sum(),
            targets().map(|target| target.function.branches).sum(),
        )
    }
}

impl Listed {
    fn label(&self) -> String {
        let of_trait = self.r#trait.as_ref().map(|of| format!(" ({of})"));
        crate::util::printable(&format!("{}{}", self.name, of_trait.unwrap_or_default()))
    }
}
