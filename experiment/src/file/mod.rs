//! Reads an experiment's file, and the instance files that it names.

mod experiment;
mod instances;
mod mistake;
mod own_problem;
mod parameters;
mod paths;
mod program;
mod solvers;
#[cfg(test)]
mod tests;
mod yaml;

pub use experiment::Experiment;
pub use instances::{Contents, Functions, Optimum, Source};
pub use mistake::Mistake;
