//! What the search aims at, and how near it has come: branches, runs, fitness and the archive.
//!
//! A *site* is a decision in the source, and a *branch* is one of its outcomes. A *goal* is a
//! branch that a test should cover. An [`Executor`] turns an input into a [`Run`], and a [`Scorer`]
//! keeps the input in the [`Archive`] wherever it has come nearest to a branch.

mod approach_level;
mod archive;
mod comparison;
mod executor;
mod fitness;
mod flag;
mod graph;
mod problem;
mod run;
mod scorer;
mod screen;
mod set;
#[cfg(test)]
mod tests;
mod threshold;
mod tuning;

pub(crate) use approach_level::Dependences;
pub(crate) use archive::WEIGHT_OF_COST;
pub use archive::{Archive, Closest};
pub(crate) use comparison::{Comparison, Key, Operands};
pub use comparison::{Log, Split};
pub(crate) use executor::StopLatch;
pub use executor::{Ask, Executor};
pub use fitness::{Distance, Fitness};
pub use graph::{BranchId, BranchSet, Cause, Causes, FunctionId, Graph, SiteId, SiteKind};
pub use problem::{Problem, Target, TargetId};
pub use run::{FailureId, Hit, Run};
pub(crate) use scorer::Scorer;
pub use screen::{Best, Screen, Screened};
pub use set::{Dense, Set};
pub use tuning::Tuning;
