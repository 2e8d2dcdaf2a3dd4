//! Runs the user's code, in worker processes that may die.
//!
//! A worker loads the instrumented library and runs the algorithms in its own address space, so
//! nothing is spawned or serialised for an evaluation. The current input is in shared memory.
//! After a crash the job is run again in a fresh worker, which is told that input's result.

mod death;
mod launch;
mod pacing;
mod protocol;
mod supervisor;
mod switched;
mod test_program;
mod trial;
mod worker;

pub use death::tail;
pub use launch::{
    CONFINE_ARGUMENT, PREPARE_ARGUMENT, WORKER_ARGUMENT, has_scratch, prepare_worker, run_confined,
};
pub use protocol::{
    Attempted, Compared, Counterexample, Counterpart, Divergence, Examination, ExploreJob,
    Explored, Flaw, Harnesses, Keeps, Latitude, Limit, Measured, Move, REJECTION, Suspect,
    is_steady_on_one_machine,
};
pub use supervisor::{
    ExploreRound, ExploreRounds, Hazard, LONGEST_SEQUENCE, MutantWorkers, Observation, Pool,
    RawOutcome, Reruns, SavedSearch, Searched, Shrinking, describe, run_campaign,
};
pub use switched::{Spectrum, Switches};
pub use test_program::{Ran, TestProgram, panic_in};
pub use trial::{TRIAL_ARGUMENT, available_sandbox, try_sandbox};
pub use worker::serve_worker;
