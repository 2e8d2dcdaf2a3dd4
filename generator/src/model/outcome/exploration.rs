//! What an exploration of a type showed.

use serde::Serialize;

use super::coverage::Branch;

#[derive(Serialize)]
pub struct Exploration {
    pub explored: String,
    pub complete: bool,
    /// The reasons why the exploration is not complete.
    pub incomplete: Vec<String>,
    pub states: Option<u64>,
    /// How many states the calls that were made lead to, whether or not those are all the calls.
    pub states_reached: Option<u64>,
    /// Whether the user's bounds, factories or preconditions say which arguments there are.
    pub is_bounded: bool,
    pub visits: u64,
    pub peak_stored: u64,
    pub sweeps: u64,
    pub measure: String,
    pub sweep_seconds: f64,
    pub peak_memory_bytes: Option<u64>,
    pub calls: Vec<ExploredCall>,
    /// The functions that could make or change a state, but were skipped.
    pub not_called: Vec<String>,
    pub dead_ends: Option<u64>,
    pub invariants: Vec<Invariant>,
    pub unreachable: Vec<Branch>,
    /// Every branch that no call took, whether or not it is unreachable.
    #[serde(skip)]
    pub unreached: Vec<Branch>,
}

#[derive(Serialize)]
pub struct Invariant {
    pub name: String,
    /// How many states break the invariant, if the exploration is complete.
    pub violations: Option<u64>,
    /// Whether any state that was visited breaks it.
    #[serde(skip)]
    pub is_broken: bool,
}

#[derive(Serialize)]
pub struct ExploredCall {
    pub name: String,
    pub arguments: Vec<ExploredArgument>,
}

#[derive(Serialize)]
pub struct ExploredArgument {
    pub name: String,
    pub source: ArgumentSource,
    pub values: Vec<String>,
    /// The further values that a search found.
    pub searched: Vec<String>,
    /// The name of the argument's type, if it is an integer that was taken whole.
    #[serde(skip)]
    pub whole: Option<&'static str>,
}

/// Where the values of a set come from, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ArgumentSource {
    Type,
    /// Each value stands for all the values that the function treats alike.
    Comparisons,
    Bound,
    /// The values are only a sample.
    Constants,
}

/// The verdict gives this many reasons why it is incomplete, and the notes give the rest.
pub const MOST_REASONS: usize = 3;
