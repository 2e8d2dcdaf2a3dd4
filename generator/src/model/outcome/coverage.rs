//! The coverage of one function, branch by branch.

use std::path::PathBuf;

use serde::Serialize;

use crate::util;

#[derive(Serialize)]
pub struct TargetOutcome {
    #[serde(flatten)]
    pub function: ListedFunction,
    pub covered: usize,
    pub tests: usize,
    /// How many of the tests this run adds.
    pub new_tests: usize,
    pub test_file: Option<PathBuf>,
    pub taken: Vec<CoveredBranch>,
    pub uncovered: Vec<UncoveredBranch>,
    /// The inputs that did not become tests.
    pub left_out: Vec<LeftOutInput>,
    /// Anything else that limited the function's search.
    pub notes: Vec<String>,
}

impl TargetOutcome {
    /// The function's branches, each with whether it is covered.
    pub fn branches(&self) -> impl Iterator<Item = (&Branch, bool)> {
        self.taken
            .iter()
            .map(|one| (&one.branch, true))
            .chain(self.uncovered.iter().map(|one| (&one.branch, false)))
    }
}

/// A function, as it is known before any search.
#[derive(Serialize)]
pub struct ListedFunction {
    pub name: String,
    pub r#trait: Option<String>,
    pub file: PathBuf,
    pub line: usize,
    pub branches: usize,
    pub skipped: Option<String>,
    /// The type whose factory would let it be called, as the crate's root would spell it.
    #[serde(skip)]
    pub wanted: Option<String>,
}

impl ListedFunction {
    pub fn label(&self) -> String {
        let of_trait = self.r#trait.as_ref().map(|of| format!(" ({of})"));
        util::printable(&format!("{}{}", self.name, of_trait.unwrap_or_default()))
    }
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

impl Branch {
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.display(), self.line)
    }
}

#[derive(Serialize)]
pub struct CoveredBranch {
    #[serde(flatten)]
    pub branch: Branch,
    pub test: String,
    /// Whether no test took it before this run.
    pub is_new: bool,
    /// The call, if the test is new.
    pub input: Option<String>,
}

#[derive(Serialize)]
pub struct UncoveredBranch {
    #[serde(flatten)]
    pub branch: Branch,
    pub closest: Option<ClosestInput>,
}

#[derive(Serialize)]
pub struct ClosestInput {
    pub input: String,
    pub approach_level: u32,
    /// The branch distance as text, because it may be infinite, or too large for a JSON number.
    pub distance: String,
    pub fitness: f64,
    /// Why no test covers the branch, if the input does take it.
    #[serde(skip)]
    pub obstacle: &'static str,
}

impl ClosestInput {
    /// Whether the input does take the branch, but is no test.
    pub fn gets_there(&self) -> bool {
        self.approach_level == 0 && self.distance == "0"
    }
}

#[derive(PartialEq, Serialize)]
pub struct LeftOutInput {
    pub input: String,
    pub reason: String,
}
