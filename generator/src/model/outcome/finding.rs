//! Failures of the user's code, and of sbst's own.

use serde::Serialize;

use crate::model::failure::FailureKind;

#[derive(Serialize)]
pub struct Finding {
    pub target: String,
    pub kind: FailureKind,
    /// Whether the author meant it. Any other is a likely bug.
    pub deliberate: bool,
    pub message: Option<String>,
    /// The file, line and column of a panic.
    pub place: Option<String>,
    pub input: String,
    /// The input as statements.
    pub calls: Vec<String>,
    pub test: Option<String>,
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
