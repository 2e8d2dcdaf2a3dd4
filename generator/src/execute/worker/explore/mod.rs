//! Explores the states of the user's type, inside a worker.

mod budget;
mod driver;
mod explorer;
mod nearest;
mod shorten;
mod steps;

pub use explorer::sweep_states;
pub use shorten::shorten;
