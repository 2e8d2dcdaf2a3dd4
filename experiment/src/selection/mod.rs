//! Instances in JSON: the Next Release Problem (Bagnall et al., 2001), and the 0/1 knapsack problem,
//! which is the same without dependencies.

mod front;
mod instance;
mod pareto;
mod search;

pub use front::{Point, Tradeoffs};
pub use instance::Selection;
pub use pareto::Pareto;
