//! Lays the new tests out as files, verifies them on the real crate, and writes them.
//!
//! The only edits to the user's own files are insertions that declare a module or a test target.

mod append;
mod change;
mod declare;
mod layout;
mod measure;
mod placement;
mod regroup;
mod verify;

pub use change::{FileChange, apply, back_up};
pub use layout::{Layout, TestFile};
pub use measure::correct_coverage;
pub use regroup::{MergedFile, Regrouping, regroup};
pub use verify::Verifier;
