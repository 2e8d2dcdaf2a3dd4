//! Makes a suite small: chooses few tests that meet every goal, and shrinks their inputs.

mod set_cover;
mod shrink;

pub use set_cover::{Candidate, Choice, Rank, choose_tests};
pub use shrink::shrink;
