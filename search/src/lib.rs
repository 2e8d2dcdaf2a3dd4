//! Search algorithms for any problem, and the search behind sbst's test generation.
//!
//! [`optimise`] and [`sweep`] are the public API. The rest is hidden, serves `cargo-sbst`, and is not stable:
//! inputs, goals, fitness, the archive, the algorithms for tests and shrinking.
//!
//! The crate is pure. It is handed a way to evaluate and a seed, and knows nothing of cargo, Rust
//! syntax, processes or files. The same seed and the same answers always give the same result.

mod agenda;
mod algorithms;
mod approach;
mod archive;
mod attempt;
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
#[doc(hidden)]
pub mod landscape;
mod mutant;
pub mod optimise;
mod pantry;
mod problem;
mod round;
mod scoreboard;
mod set;
mod shrink;
#[cfg(feature = "__embed")]
#[doc(hidden)]
pub mod sources;
pub mod sweep;
mod techniques;
mod thrift;
mod validate;

#[doc(hidden)]
pub use {
    algorithms::Algorithm,
    approach::Formulation,
    archive::{Archive, Closest},
    attempt::{Attempt, Strategy},
    campaign::{Budget, Campaign},
    chase::MutantJob,
    comparison::{Log, Split},
    cover::{Candidate, Choice, Rank, choose_tests},
    executor::{Ask, Executor, FailureId, Hit, Run, Stop},
    fitness::{Distance, Fitness},
    flag::{Cause, Causes},
    graph::{BranchId, BranchSet, FunctionId, Graph, SiteId, SiteKind},
    hunt::{Kill, MutantSearch},
    input::{
        Constant, Constants, FloatRange, Grammar, Input, IntKind, IntRange, Integer, Shape,
        ShapeId, Value,
    },
    mutant::{Examiner, Gap, Goal, MutantId, MutantSet},
    problem::{Problem, Target, TargetId},
    round::Round,
    scoreboard::Sieve,
    shrink::shrink,
    validate::Validator,
};
