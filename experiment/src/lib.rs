//! Compares solvers on instances: repeated runs, statistics and plots.
//!
//! Data moves one way: `file → manifest → bench → store → analysis → report`. This crate knows
//! nothing of Rust source, and starts no solver. Its caller does both, as a [`Runner`].
//!
//! It only serves `cargo-sbst`, and has no stable API.

mod analysis;
mod bench;
mod file;
mod manifest;
mod meter;
pub mod protocol;
mod provenance;
pub mod report;
mod run;
mod selection;
mod solver;
pub mod statistics;
mod store;

pub use bench::{Runner, conduct};
pub use file::{Contents, Experiment, Functions, Mistake, Optimum, Source};
pub use manifest::{Budget, Instance, Manifest};
pub use meter::{Improvement, Meter, Reading};
pub use provenance::sha256;
pub use run::{Fault, Finish, Run, Status};
pub use selection::Selection;
pub use solver::{Engine, Solver};
pub use store::{Results, Store};
