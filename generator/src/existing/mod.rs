//! The tests that the project already has. The generated ones must still pass, and what
//! any of them covers needs no new test.

mod audit;
mod check;
mod coverage;
mod disclose;
mod doctests;
pub mod edit;
pub mod generated;
mod locate;
mod programs;
mod rename;
mod trace;
mod update;

pub use check::RegressionCheck;
pub use coverage::{ExistingTests, existing_coverage};
pub use doctests::Doctests;
pub use generated::{Contents, GeneratedFile, GeneratedFiles, Subjects, gate};
pub use locate::Locator;
pub use programs::{compile_ahead, programs, revisions};
pub use rename::Successors;
pub use trace::{TracedTest, Tracer};
