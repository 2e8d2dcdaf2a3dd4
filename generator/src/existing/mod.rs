//! The tests that the project already has. The generated ones must still pass, and what
//! any of them covers needs no new test.

mod audit;
mod check;
mod coverage;
mod disclose;
mod edit;
pub mod generated;
mod rename;
mod trace;
mod update;

pub use check::RegressionCheck;
pub use coverage::{ExistingTests, existing_coverage};
pub use generated::{GeneratedFile, GeneratedFiles, file_name, gate, has_gate_of};
pub use rename::Successors;
pub use trace::{TracedTest, Tracer};
