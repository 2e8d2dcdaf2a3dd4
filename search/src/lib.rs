//! The search behind sbst: inputs, goals, fitness, the archive, the algorithms and shrinking.
//!
//! It is pure. It is handed a grammar of inputs, a graph of branches, a way to evaluate and a
//! seed, and knows nothing of cargo, Rust syntax, processes or files. The same seed and the same
//! answers always give the same result.
//!
//! This crate serves `cargo-sbst`, and its API is not stable.

mod algorithms;
mod archive;
mod campaign;
mod cover;
mod executor;
mod fitness;
mod gate;
mod graph;
mod input;
mod pantry;
mod round;
mod shrink;

pub use algorithms::Algorithm;
pub use archive::{Archive, Closest};
pub use campaign::{Budget, Campaign};
pub use cover::{Candidate, Choice, Rank, choose_tests};
pub use executor::{Executor, FailureId, Hit, Run, Stop};
pub use fitness::{Distance, Fitness};
pub use graph::{BranchId, BranchSet, FunctionId, Graph, SiteId, SiteKind};
pub use input::{Constant, Constants, Grammar, IntKind, IntRange, Integer, Shape, ShapeId, Value};
pub use round::{Problem, Round, Search, Target, TargetId};
pub use shrink::shrink;

/// Named, and not `StdRng`, so that a seed means the same after an upgrade of `rand`.
type Random = rand_pcg::Pcg64Mcg;
