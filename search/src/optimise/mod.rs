//! Search for any problem that has random solutions, neighbours and a fitness.
//!
//! Implement [`Problem`], or take [`Bits`], and hand it to [`solve()`]:
//!
//! ```
//! use sbst_search::optimise::{BitString, Bits, Coding, Method, solve};
//!
//! let error = |bits: &BitString| bits.number(0..16, Coding::Gray).abs_diff(40_000) as f64;
//! let best = solve(&mut Bits::new(16, error), &Method::SteepestClimb, 2_000, 1).unwrap();
//! assert_eq!(best.solution.number(0..16, Coding::Gray), 40_000);
//! ```
//!
//! [`Cached`], [`Averaged`], [`Penalised`] and [`Repaired`] each make one problem of another, so
//! they can be stacked. [`Decoded`] searches a problem through bit strings.

mod anneal;
mod bits;
mod cache;
mod constraints;
mod genetic;
pub(crate) mod hill_climb;
mod noise;
mod position;
mod problem;
mod random;
mod ranked;
mod solve;
mod tabu;

pub use anneal::Annealing;
pub use bits::{BitString, Bits, Coding};
pub use cache::Cached;
pub use constraints::{Decoded, Penalised, Repaired};
pub use genetic::Genetic;
pub use noise::Averaged;
pub(crate) use position::Position;
pub use problem::{Fitness, Problem};
pub use random::Random;
pub use solve::{Best, Method, solve};
pub use tabu::Tabu;

pub use crate::stop::Stop;
