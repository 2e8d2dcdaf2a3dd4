//! Searches for patches that make failing tests pass (Le Goues et al., 2012).
//!
//! The project's tests run on a program that has many edits behind switches. A patch that passes
//! them is attacked, and what the attack finds becomes further tests for all the others.

mod attack;
mod best;
mod bug;
mod build;
mod combine;
mod confirm;
mod failing;
mod long_tests;
mod oracle;
mod plausible;
mod programs;
mod search;
mod state;
mod suspicion;
mod trials;
mod unswitched;
mod waves;

pub use attack::{Attack, Evidence, Meaning};
pub use build::{Crate, Workspace};
pub use failing::Survey;
pub use state::{Repaired, Search};
pub use suspicion::Suspicion;
