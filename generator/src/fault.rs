//! Bugs in sbst itself. One that a single target brings out must cost only that target.

use serde::Serialize;

pub const HOW_TO_REPORT: &str = "this is a bug in sbst, and not in your code. Please report it to \
    sbst's maintainers with this message, `sbst --version`, `rustc --version` and the function";

/// A panic of sbst's own, which the run went on after.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InternalError {
    /// The function that it cost, if it is known.
    pub target: Option<String>,
    pub message: String,
    pub help: &'static str,
}
