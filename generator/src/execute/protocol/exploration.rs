//! The job of exploring a type's states, and what a worker found.

use std::collections::{BTreeMap, BTreeSet};

use sbst_search::sweep::{Label, Visit};
use sbst_search::{BranchSet, Input};
use serde::{Deserialize, Serialize};

use crate::plan::Role;

/// What to explore, and how far.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExploreJob {
    /// The makers, and the steps.
    pub calls: [Vec<Input>; 2],
    pub roles: Vec<Role>,
    pub fields: usize,
    pub seed: u64,
    pub max_visits: u64,
    /// The most memory that the worker may use, in bytes.
    pub max_memory: u64,
    /// The most calls of a round that may be given up.
    pub budget: Option<u64>,
    /// Whether states are told apart by their keys as well as by `==`.
    pub has_key: bool,
    /// Whether the steps are all the ways out of a state. If not, none is called a dead end.
    pub has_every_step: bool,
    /// The numbers of the calls that have killed a worker.
    pub fatal: Vec<u64>,
    /// The exploration ends after this many calls.
    pub max_calls: u64,
}

/// A constructor or a method with its arguments, or a query.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Move {
    Make(Label),
    Step(Label),
    Ask(Label),
}

/// The limit that ended an exploration early.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Limit {
    States,
    Memory,
    Budget,
    /// The time ran out, or the user asked it to stop.
    Told,
    /// The worker died too often, or outside any call.
    Deaths,
}

/// Why the state that a call leads to is not known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Flaw {
    /// The call ran into a limit of steps, stack or memory.
    Cut,
    Fatal,
    /// The call had side effects, with these bits of [`sbst::abi::SideEffects`].
    SideEffects(u32),
    Unsteady,
}

/// A call in some state. A constructor has none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Witness(pub Option<Visit>, pub Label);

/// The states of which something is true.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub count: u64,
    pub examples: Vec<Visit>,
}

impl Tally {
    /// Whether there is any, even if the count was cut short.
    pub fn is_met(&self) -> bool {
        !self.examples.is_empty()
    }
}

/// The figures and the examples that a worker found in one exploration.
#[derive(Default, Serialize, Deserialize)]
pub struct Explored {
    /// The limit that ended the sweeps, if one did.
    pub limit: Option<Limit>,
    pub flaws: BTreeMap<Move, Flaw>,
    /// The count of distinct states, if the sweeps and the count both came to their end.
    pub states: Option<u64>,
    pub visits: u64,
    pub peak_stored: u64,
    pub sweeps: u64,
    pub calls: u64,
    pub panics: u64,
    /// How many numbers each field has, and the weight of each number.
    pub widths: Vec<usize>,
    pub weights: Vec<i64>,
    /// The branches that any call took, however it then ended.
    pub reached: BranchSet,
    pub witnesses: Vec<Witness>,
    pub failures: Vec<Witness>,
    /// The queries that have panicked.
    pub failed_queries: BTreeSet<Label>,
    pub dead_ends: Tally,
    /// A tally for each query. Only an invariant's counts anything.
    pub violations: Vec<Tally>,
    /// The time for the measure and the sweeps, without the count of states.
    pub seconds: f64,
}

/// A path to a state in which something is wrong.
#[derive(Clone, Serialize, Deserialize)]
pub struct Counterexample {
    pub path: Vec<Label>,
    /// The query that fails in the state. Without one, the state is a dead end.
    pub broken: Option<Label>,
    /// The steps that return in a dead end.
    pub idle: Vec<Label>,
}
