//! What a reviewer needs to know of the new tests: their code, and what they would not notice.

use std::path::PathBuf;

use serde::Serialize;

/// A new test.
#[derive(Clone, Serialize)]
pub struct RecordedTest {
    pub test: String,
    pub file: PathBuf,
    pub statements: Vec<String>,
    /// Those beside `#[test]`, each on a line.
    #[serde(skip)]
    pub attributes: String,
}

impl RecordedTest {
    pub fn code(&self) -> String {
        let body: String = self.statements.iter().map(|it| format!("    {it}\n")).collect();
        format!("{}fn {}() {{\n{body}}}", self.attributes, self.test)
    }
}

#[derive(Default, Serialize)]
pub struct Mutants {
    pub hunted: usize,
    /// How many of the hunted mutants a new test kills.
    pub killed: usize,
    /// The others.
    pub survivors: Vec<Survivor>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Survivor {
    pub file: PathBuf,
    pub line: usize,
    /// The expression, or the name of a function.
    pub code: String,
    /// What that does in the mutant, such as "is always true".
    pub change: String,
}

impl Survivor {
    pub fn place(&self) -> String {
        format!("{}:{}", self.file.display(), self.line)
    }
}
