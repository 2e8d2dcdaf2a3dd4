//! The side that starts workers, hands them jobs, and outlives their crashes.

mod comparison;
mod explore;
mod mutation;
mod observation;
mod pool;
mod process;
mod recovery;
mod rerun;
mod saved_search;
mod search;
mod study;
mod workers;

pub use explore::{ExploreRound, ExploreRounds, LONGEST_SEQUENCE};
pub use mutation::{MutantWorkers, Shrinking};
pub use observation::{Observation, RawOutcome};
pub use pool::Pool;
pub use process::describe;
pub use rerun::{Hazard, Reruns};
pub use saved_search::SavedSearch;
pub use search::{Searched, run_campaign};
