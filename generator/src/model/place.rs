//! Positions in source files.

use std::path::PathBuf;

/// A line of a source file, whose path is absolute and normal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: PathBuf,
    pub line: usize,
}

/// The place of a panic as rustc names it, so the file is usually relative to the workspace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PanicPlace {
    pub file: String,
    pub line: usize,
    pub column: usize,
}
