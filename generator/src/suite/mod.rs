//! Chooses few test cases that keep every goal, shrinks them, and keeps what is stable in their results.

mod builder;
mod causes;
mod consensus;
mod contrast;
mod explored;
mod intent;
mod needs;
mod parts;
mod promotion;
mod stability;
mod triage;
mod usefulness;
mod wishes;

pub use builder::SuiteBuilder;
pub use causes::{Divergent, one_for_each_cause};
pub use contrast::Contraster;
pub use explored::ExploredPaths;
pub use promotion::Promoter;
pub use stability::refusal;
pub use triage::{Origin, finding_id};
pub use usefulness::most_useful_first;
