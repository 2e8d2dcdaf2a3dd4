//! The rounds of an exploration, each with its calls and what came of them.

use super::Traversal;
use crate::plan::explore::{Gap, Moves};

pub struct Round<'a> {
    pub moves: Moves<'a>,
    pub traversal: Traversal,
}

pub struct Rounds<'a> {
    /// In the order that they were made.
    pub all: Vec<Round<'a>>,
    /// What none of them covers.
    pub gaps: Vec<Gap>,
    /// The calls of the search.
    pub evaluations: u64,
}

impl<'a> Rounds<'a> {
    /// The one that the verdict is about: the last that came to its end, or else the first.
    pub fn widest(&self) -> &Round<'a> {
        self.all.iter().rfind(|round| round.is_finished()).unwrap_or(&self.all[0])
    }
}

impl Round<'_> {
    pub fn is_finished(&self) -> bool {
        self.traversal.explored.limit.is_none()
    }
}
