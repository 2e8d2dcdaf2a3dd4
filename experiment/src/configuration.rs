//! The settings of an experiment, as its file gives them and its manifest records them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Configuration {
    pub name: String,
    pub description: String,
    pub runs: u64,
    pub first_seed: u64,
    pub warmup_runs: u64,
    pub budget: Budget,
    /// The text of the whole file.
    pub text: String,
}

/// What one run may use.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Budget {
    /// The most evaluations, if there is a limit.
    pub max_evaluations: Option<u64>,
    /// No evaluation starts after this many seconds.
    pub max_seconds: f64,
}
