//! What a supervisor and a worker share: the messages, and memory that outlasts a crash.

mod comparison;
mod exploration;
mod frame;
mod messages;
mod shared;

pub use comparison::{
    Compared, Counterpart, Divergence, Latitude, Suspect, is_steady_on_one_machine,
};
pub use exploration::{Counterexample, ExploreJob, Explored, Flaw, Limit, Move, Tally, Witness};
pub use frame::{encode, receive, send};
pub use messages::{
    Attempted, Ending, Examination, Execution, Harnesses, Job, Keeps, Measured, Panic, REJECTION,
    Reply, Request, Response, Start, TrailSender, last_mutant, refusal,
};
pub use shared::{INPUT_CAPACITY, SharedMemory, WorkerState};
