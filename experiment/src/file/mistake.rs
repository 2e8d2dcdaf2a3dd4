//! The error for anything wrong in an experiment's file.

/// Something wrong in the file.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Mistake {
    /// From one.
    pub line: usize,
    /// It names the key.
    pub message: String,
    /// The next step.
    pub help: String,
}

impl Mistake {
    /// A mistake on a line.
    pub fn new(line: usize, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line, message: message.into(), help: help.into() }
    }
}
