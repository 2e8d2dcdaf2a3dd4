//! What the search aims at and how near it is: branches, runs, fitness and the archive.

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
mod set;
mod sieve;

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
pub use set::{Dense, Set};
pub use sieve::Sieve;
