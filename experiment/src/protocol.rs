//! What the bench and a solver's process say to each other. Each message is one line of JSON.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::configuration::Budget;
use crate::meter::Reading;

/// The version of these messages.
pub const FORMAT: u32 = 1;

/// Starts a run.
#[derive(Serialize, Deserialize)]
pub struct Task {
    /// Always [`FORMAT`].
    pub format: u32,
    /// The instance's name.
    pub instance: String,
    /// Its file or its crate.
    pub path: PathBuf,
    /// How many items or branches it has.
    pub size: usize,
    /// For the solver's random generator.
    pub seed: u64,
    /// What the run may use.
    #[serde(flatten)]
    pub budget: Budget,
    /// The solver's own.
    pub parameters: Map<String, Value>,
}

/// What a solver says.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Message {
    /// Its first line.
    Ready {
        /// Always true.
        ready: bool,
    },
    /// Asks for an [`Answer`].
    Evaluate {
        /// The indices of the chosen items.
        evaluate: Vec<usize>,
    },
    /// Ends the run.
    Claim(Claim),
}

/// What an evaluation gives.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// It was counted.
    Value {
        /// The sum of the items' values.
        value: u64,
        /// Whether they are within the budget, and have their dependencies.
        feasible: bool,
    },
    /// The run is over, and the solver has to make its claim.
    Stop {
        /// Always true.
        stop: bool,
    },
}

/// A solver's result, before it is checked.
#[derive(Serialize, Deserialize)]
pub struct Claim {
    /// The indices of the chosen items, or the inputs of a function.
    pub solution: Value,
    /// What it is said to be worth.
    pub value: u64,
    /// How many steps the solver made, by its own count.
    pub iterations: Option<u64>,
    /// That of the meter in a built-in solver's process. Any other solver's is ignored.
    pub reading: Option<Reading>,
}
