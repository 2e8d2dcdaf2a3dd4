//! What every algorithm is built on. All evaluations go through an [`Evaluator`], which counts
//! them, updates the archive, picks goals and ends the search.

mod batch;
mod branch_problem;
mod context;
mod cost_limiter;
mod evaluator;
mod examples;
mod goal_selector;
pub(crate) mod line_search;

pub(crate) use batch::Batch;
pub use branch_problem::Formulation;
pub(crate) use branch_problem::{BranchProblem, Buffers, Moves};
pub use context::Aim;
pub(crate) use context::{Counters, LEAST_EVALUATIONS, RoundContext};
pub(crate) use evaluator::{Evaluator, Miss};
pub use examples::examples;
pub(crate) use goal_selector::Purpose;
