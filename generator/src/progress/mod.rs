//! Tells the user what a run is doing: a bar by default, and a log under `-v` or `SBST_LOG`.

mod bar;
mod logging;

pub use bar::Progress;
pub use logging::{Logged, log_command, start_log};
