//! One module for each command. Each reads as its list of stages, and then what it tells the user.

pub mod check;
mod conclusion;
mod deliver;
pub mod diff;
pub mod experiment;
pub mod explore;
pub mod generate;
pub mod landscape;
pub mod list;
mod outputs;
mod print;
pub mod regroup;
pub mod repair;
mod report_files;
mod tested_crate;
mod watchdog;

pub use deliver::Delivery;
pub use experiment::{ExperimentRequest, SOLVER_ARGUMENT, serve_solver};
pub use explore::ExploreBudget;
pub use generate::Effort;
pub use landscape::LandscapeRequest;
pub use outputs::{Outputs, Reports};
pub use print::print;
