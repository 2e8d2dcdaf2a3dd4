//! The trait that a state space implements.

use std::hash::Hash;
use std::ops::ControlFlow;

use super::trail::{Label, Visit};

/// States, and the transitions between them. Each answer must depend on the state alone.
pub trait System {
    /// A state. Two states are the same only if they are equal, whatever their hashes.
    type State: Eq + Hash;

    /// The states in which the system may start, each with a label.
    fn first_states(&mut self) -> Vec<(Label, Self::State)>;

    /// Appends the state that each transition leads to, or ends the exploration.
    ///
    /// From a `visit`, [`path`](super::path) rebuilds the way to the state. `visit` is `None` while
    /// states are only being sampled or counted.
    fn expand(
        &mut self,
        state: &Self::State,
        visit: Option<Visit>,
        successors: &mut Vec<(Label, Self::State)>,
    ) -> ControlFlow<()>;

    /// The progress of a state. Any function of the state will do. The fewer transitions lower it
    /// and the more values it has, the fewer states are stored. A constant makes the search
    /// breadth-first.
    fn progress(&mut self, state: &Self::State) -> i64;

    /// A hint that a stored state is about to be compared. A state that keeps its contents behind a
    /// pointer can read them here, so that the processor fetches those of several states at once.
    fn prefetch(&self, _state: &Self::State) {}
}
