//! An outcome as JSON, which is the model's own serialisation.

use anyhow::Result;
use serde::Serialize;

pub fn json(outcome: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(outcome)? + "\n")
}
