//! The error for anything wrong in an experiment's file.

/// Something wrong in the file.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Mistake {
    /// The line, counted from one.
    pub line: usize,
    /// What is wrong, starting with the key.
    pub message: String,
    /// What the user should do about it.
    pub help: String,
}

impl Mistake {
    /// A mistake on a line.
    pub fn new(line: usize, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { line, message: message.into(), help: help.into() }
    }
}
