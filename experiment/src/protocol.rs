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
    /// The number of items, variables or branches in the instance.
    pub size: usize,
    /// What can be evaluated, unless that is a selection within a budget.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub space: Option<Value>,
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
        /// The indices of the chosen items, or a point of the task's space.
        evaluate: Value,
    },
    /// Ends the run.
    Claim(Claim),
}

/// The runner's reply to [`Message::Evaluate`].
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    /// The evaluation was counted, and has this result.
    Value(Evaluated),
    /// The run is over, and the solver has to make its claim.
    Stop {
        /// Always true.
        stop: bool,
    },
}

/// The result of one evaluation.
#[derive(Default, Serialize, Deserialize)]
pub struct Evaluated {
    /// The sum of the items' values, the number of branches taken, or what a problem's program says.
    #[serde(serialize_with = "crate::number::plain")]
    pub value: f64,
    /// Whether the items are within the budget, and have their dependencies.
    #[serde(default)]
    pub feasible: bool,
    /// The sum of the items' costs, where a front is wanted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<u64>,
    /// For each branch of a function, the approach level plus the normalised distance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fitness: Option<Vec<Option<f64>>>,
}

/// A solver's result, before it is checked.
#[derive(Serialize, Deserialize)]
pub struct Claim {
    /// What it has had evaluated, or a list of such for a function or a front.
    pub solution: Value,
    /// The value that the solver claims for its solution.
    pub value: f64,
    /// How many steps the solver made, by its own count.
    pub iterations: Option<u64>,
    /// The reading of the meter in a built-in solver's process. It is ignored for any other solver.
    pub reading: Option<Reading>,
}
