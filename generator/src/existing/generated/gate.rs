//! The `cfg` that keeps tests which were made with some features out of builds with others.

use super::contents::Contents;
use crate::analysis::Outline;
use crate::project::Unit;

/// Tests made with other features than the default ones must not break a plain `cargo test`.
pub fn gate(unit: &Unit) -> String {
    features(unit).map(|features| format!("#![cfg({features})]\n")).unwrap_or_default()
}

/// The predicate of `cfg` for this build, unless it has the default features.
pub fn features(unit: &Unit) -> Option<String> {
    let features = unit.unusual_features.iter().map(|(name, on)| match on {
        true => format!("feature = {name:?}"),
        false => format!("not(feature = {name:?})"),
    });
    match &features.collect::<Vec<_>>()[..] {
        [] => None,
        [only] => Some(only.clone()),
        several => Some(format!("all({})", several.join(", "))),
    }
}

impl Contents {
    /// Whether the file was made for the features of this build.
    pub fn has_gate_of(&self, unit: &Unit) -> bool {
        self.is_valid
            && Outline::of(&gate(unit)).is_some_and(|wanted| self.outline.gate == wanted.gate)
    }
}
