//! Makes a suite small: chooses few tests that meet every goal, shrinks their inputs, and then gives
//! those values that show something.

mod enrich;
mod set_cover;
mod shrink;

pub use enrich::{Enrichment, Wish, enrich};
pub use set_cover::{Candidate, Choice, Rank, choose_tests};
pub use shrink::shrink;
