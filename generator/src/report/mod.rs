//! Stage 9b: what a run found, for people and as JSON. Coverage is that of the tests that passed.

mod collect;
mod covering;
mod exploration;
mod html;
mod lcov;
mod plot;
mod progress;
mod recognise;
mod terminal;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

pub use collect::Results;
pub use exploration::Exploration;
pub use html::html;
pub use lcov::lcov;
pub use progress::Progress;
pub use recognise::is_report;
pub use terminal::{
    show_check, show_list, show_out_of_scope, show_recorded, show_regressions, show_report,
};

use crate::execute::{FailureKind, SearchSettings};
use crate::fault::InternalError;
use crate::kept::Regression;
use crate::os::Sandbox;
use crate::source::OutOfScope;

/// The version of the JSON. Fields are added without changing it.
const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub struct Report {
    schema: u32,
    seed: u64,
    pub algorithm: &'static str,
    sandbox: Sandbox,
    pub evaluations: u64,
    pub seconds: Seconds,
    pub targets: Vec<TargetOutcome>,
    pub findings: Vec<Finding>,
    pub regressions: Vec<Regression>,
    pub recorded_anew: Vec<Recorded>,
    pub out_of_scope: Vec<OutOfScope>,
    /// How many branches are taken only by tests that `cargo test` does not run.
    pub branches_not_run: usize,
    mutants: Mutants,
    /// The seconds of search after which more branches in scope were reached, and how many by then.
    history: Vec<(f64, usize)>,
    pub notes: Vec<String>,
    pub internal_errors: Vec<InternalError>,
    #[serde(flatten)]
    pub exploration: Option<Exploration>,
    /// The text of each source file.
    #[serde(skip)]
    sources: BTreeMap<PathBuf, String>,
}

/// A new test in the place of ones whose values could not be compared with it.
#[derive(Serialize)]
pub struct Recorded {
    test: String,
    file: PathBuf,
    statements: Vec<String>,
}

#[derive(Default, Serialize)]
struct Mutants {
    hunted: usize,
    /// Those of them that a new test kills.
    killed: usize,
}

#[derive(Default, Serialize)]
pub struct Seconds {
    pub build: f64,
    pub search: f64,
    pub mutation: f64,
    pub verify: f64,
}

#[derive(Serialize)]
pub struct TargetOutcome {
    #[serde(flatten)]
    function: Listed,
    covered: usize,
    tests: usize,
    /// Those of them that this run adds.
    new_tests: usize,
    test_file: Option<PathBuf>,
    taken: Vec<Taken>,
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
pub struct Branch {
    pub file: PathBuf,
    pub line: usize,
    pub condition: String,
    /// "true", "false", "taken" for a `match` arm, or "called".
    pub outcome: &'static str,
    #[serde(skip)]
    pub id: sbst_search::BranchId,
}

#[derive(Serialize)]
pub struct Taken {
    #[serde(flatten)]
    branch: Branch,
    test: String,
    /// Whether no test took it before this run.
    is_new: bool,
    /// The call, if the test is new.
    input: Option<String>,
}

#[derive(Serialize)]
struct Uncovered {
    #[serde(flatten)]
    branch: Branch,
    closest: Option<Closest>,
}

#[derive(Serialize)]
struct Closest {
    input: String,
    approach_level: u32,
    /// As text, because it may be infinite, or too large for a JSON number.
    distance: String,
    fitness: f64,
    /// Why no test covers the branch, if the input does take it.
    #[serde(skip)]
    obstacle: &'static str,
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
    /// The same as statements.
    calls: Vec<String>,
    test: Option<String>,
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
            regressions: Vec::new(),
            recorded_anew: Vec::new(),
            out_of_scope: Vec::new(),
            branches_not_run: 0,
            mutants: Mutants::default(),
            history: Vec::new(),
            notes: Vec::new(),
            internal_errors: Vec::new(),
            exploration: None,
            sources: BTreeMap::new(),
        }
    }

    pub fn tests(&self) -> usize {
        self.targets.iter().map(|target| target.tests).sum()
    }

    /// The branches that only a new test takes.
    pub fn untested(&self) -> impl Iterator<Item = &Taken> {
        self.targets.iter().flat_map(|target| &target.taken).filter(|taken| taken.is_new)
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

impl TargetOutcome {
    /// Each with whether it is covered.
    fn branches(&self) -> impl Iterator<Item = (&Branch, bool)> {
        self.taken
            .iter()
            .map(|one| (&one.branch, true))
            .chain(self.uncovered.iter().map(|one| (&one.branch, false)))
    }
}

impl Branch {
    fn place(&self) -> String {
        format!("{}:{}", self.file.display(), self.line)
    }
}

impl Closest {
    /// Whether the input does take the branch, but is no test.
    fn gets_there(&self) -> bool {
        self.approach_level == 0 && self.distance == "0"
    }
}

impl Seconds {
    fn total(&self) -> f64 {
        self.build + self.search + self.mutation + self.verify
    }
}

impl Listed {
    fn label(&self) -> String {
        let of_trait = self.r#trait.as_ref().map(|of| format!(" ({of})"));
        crate::util::printable(&format!("{}{}", self.name, of_trait.unwrap_or_default()))
    }
}
