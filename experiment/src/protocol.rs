//! What the runner and a solver's process say to each other. Each message is one line of JSON.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::configuration::Budget;
use crate::meter::Reading;

/// The version of these messages.
pub const FORMAT: u32 = 1;

/// The message that starts a run.
#[derive(Serialize, Deserialize)]
pub struct Task {
    /// Always [`FORMAT`].
    pub format: u32,
    /// The instance's name.
    pub instance: String,
    /// The instance's file or crate.
    pub path: PathBuf,
    /// The number of items or branches in the instance.
    pub size: usize,
    /// The seed for the solver's random generator.
    pub seed: u64,
    /// What the run may use.
    #[serde(flatten)]
    pub budget: Budget,
    /// The solver's parameters from the experiment's file.
    pub parameters: Map<String, Value>,
}

/// What a solver says.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum Message {
    /// The solver's first line.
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

/// The runner's reply to [`Message::Evaluate`].
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// The evaluation was counted, and has this result.
    Value {
        /// The sum of the items' values.
        value: u64,
        /// Whether the items are within the budget, and have their dependencies.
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
    /// The value that the solver claims for its solution.
    pub value: u64,
    /// How many steps the solver made, by its own count.
    pub iterations: Option<u64>,
    /// The reading of the meter in a built-in solver's process. It is ignored for any other solver.
    pub reading: Option<Reading>,
}
