//! Instances in JSON: the Next Release Problem (Bagnall et al., 2001), and the 0/1 knapsack problem,
//! which is the same without dependencies.

mod instance;
mod search;

pub use instance::Selection;
pub use search::Constraints;
