//! Tells the user what a run is doing: a bar by default, and a log under `-v` or `SBST_LOG`.

mod bar;
mod logging;
mod status;

pub use bar::{Progress, note};
pub use logging::{Logged, log_command, start_log};
pub use status::{expect_jobs, finish_job};
