//! The search behind sbst: inputs, goals, fitness, the archive, the algorithms and shrinking.
//!
//! It is pure. It is handed a grammar of inputs, a graph of branches, a way to evaluate and a
//! seed, and knows nothing of cargo, Rust syntax, processes or files. The same seed and the same
//! answers always give the same result.
//!
//! This crate serves `cargo-sbst`, and its API is not stable.

mod agenda;
mod algorithms;
mod archive;
mod campaign;
mod chase;
mod comparison;
mod cover;
mod dice;
mod executor;
mod fitness;
mod flag;
mod gate;
mod graph;
mod hunt;
mod input;
mod mutant;
mod pantry;
mod problem;
mod round;
mod scoreboard;
mod set;
mod shrink;
mod techniques;
mod thrift;

pub use algorithms::Algorithm;
pub use archive::{Archive, Closest};
pub use campaign::{Budget, Campaign};
pub use chase::Chase;
pub use comparison::{Log, Split};
pub use cover::{Candidate, Choice, Rank, choose_tests};
pub use executor::{Ask, Executor, FailureId, Hit, Run, Stop};
pub use fitness::{Distance, Fitness};
pub use flag::{Cause, Causes};
pub use graph::{BranchId, BranchSet, FunctionId, Graph, SiteId, SiteKind};
pub use hunt::{Hunt, Kill};
pub use input::{
    Constant, Constants, FloatRange, Grammar, Input, IntKind, IntRange, Integer, Shape, ShapeId,
    Value,
};
pub use mutant::{Examiner, Gap, Goal, MutantId, MutantSet};
pub use problem::{Problem, Target, TargetId};
pub use round::Round;
pub use scoreboard::Sieve;
pub use shrink::shrink;
