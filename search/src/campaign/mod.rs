//! Runs algorithms on targets: cuts a search into rounds, and shares a budget among them.

mod attempt;
mod round;
mod scheduler;

pub use attempt::{Attempt, Strategy};
pub use round::Round;
pub use scheduler::{Budget, Campaign};
