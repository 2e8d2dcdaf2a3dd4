//! Errors for the user, exit statuses, and the containment of bugs in sbst itself.

mod exit;
mod fault;

pub use exit::{Advice, Exit, report};
pub use fault::{Faults, watch};
