//! Search for any problem that has random solutions, neighbours and a fitness.
//!
//! Implement [`Problem`], or take [`Bits`], [`Reals`] or [`Permutations`], and hand it to [`solve()`]:
//!
//! ```
//! use sbst_search::optimise::{BitString, Bits, Coding, Method, solve};
//!
//! let error = |bits: &BitString| bits.number(0..16, Coding::Gray).abs_diff(40_000) as f64;
//! let best = solve(&mut Bits::new(16, error), &Method::SteepestClimb, 2_000, 1).unwrap();
//! assert_eq!(best.solution.number(0..16, Coding::Gray), 40_000);
//! ```
//!
//! [`solve_with`] also takes a time limit, a first solution and an observer. For several objectives, use [`Nsga2`].
//!
//! [`Cached`], [`Surrogate`], [`Averaged`], [`Penalised`] and [`Repaired`] each make one problem of another, so
//! they can be stacked. [`Decoded`] searches a problem through bit strings.

mod anneal;
mod bits;
mod cache;
mod constraints;
mod genetic;
pub(crate) mod hill_climb;
mod method;
mod noise;
mod nsga2;
mod pareto;
mod permutation;
mod position;
mod problem;
mod random;
mod ranked;
mod reals;
mod regression;
mod solve;
mod surrogate;
mod swarm;
mod tabu;

pub use anneal::Annealing;
pub use bits::{BitString, Bits, Coding};
pub use cache::Cached;
pub use constraints::{Decoded, Penalised, Repaired};
pub use genetic::Genetic;
pub use method::Method;
pub use noise::Averaged;
pub use nsga2::Nsga2;
pub use pareto::{Front, Objectives};
pub use permutation::{Permutation, Permutations, Rearrangement};
pub(crate) use position::Position;
pub use problem::{Fitness, Problem};
pub use random::Random;
pub use reals::Reals;
pub use solve::{Best, Evaluation, Options, solve, solve_with};
pub use surrogate::Surrogate;
pub(crate) use swarm::Particle;
pub use swarm::Swarm;
pub use tabu::Tabu;

pub use crate::stop::Stop;
