//! Failures of the user's code, and of sbst's own.

use serde::Serialize;

use crate::model::failure::FailureKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    High,
    Low,
}

#[derive(Serialize)]
pub struct Finding {
    /// The name that dismisses it in `sbst.toml`.
    pub id: Option<String>,
    pub target: String,
    pub kind: FailureKind,
    /// Whether the author meant it. Any other is a likely bug.
    pub deliberate: bool,
    pub confidence: Confidence,
    /// Why it has that confidence.
    pub reason: String,
    pub message: Option<String>,
    /// The file and the line in the user's code, and the column of a panic.
    pub place: Option<String>,
    pub input: String,
    /// The input as statements.
    pub calls: Vec<String>,
    pub test: Option<String>,
    /// The command that runs the test.
    pub command: Option<String>,
    /// The other ways in which the same cause shows.
    pub also: Vec<Occurrence>,
}

impl Finding {
    /// A likely bug of high confidence, with nothing else known of it.
    pub fn new(target: String, kind: FailureKind, reason: &str) -> Self {
        Self {
            id: None,
            target,
            kind,
            deliberate: false,
            confidence: Confidence::High,
            reason: reason.into(),
            message: None,
            place: None,
            input: String::new(),
            calls: Vec::new(),
            test: None,
            command: None,
            also: Vec::new(),
        }
    }
}

#[derive(Serialize)]
pub struct Occurrence {
    pub target: String,
    pub place: Option<String>,
    pub input: String,
    pub test: Option<String>,
}

/// A likely bug that the run has met, and that `sbst.toml` dismisses.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Dismissal {
    pub id: String,
    pub reason: String,
}

pub const HOW_TO_REPORT: &str = "this is a bug in sbst, and not in your code. Please report it to \
    sbst's maintainers with this message, `sbst --version`, `rustc --version` and the function";

/// A panic of sbst's own, which the run went on after.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InternalError {
    /// The function or the crate that it cost.
    pub target: Option<String>,
    pub message: String,
    pub help: &'static str,
}
