//! Mutation testing: the search for inputs that kill the mutants of the code under test.

mod job;
mod mutant;
mod search;

pub use job::MutantJob;
pub use mutant::{Examiner, Gap, Goal, MutantId, MutantSet};
pub use search::{Kill, MutantSearch};
