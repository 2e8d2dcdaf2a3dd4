//! The reasons to doubt a likely bug, or to believe it. The first that applies decides.

mod laws;
mod misuse;
mod panics;
mod resources;

use super::evidence::Evidence;
use crate::model::Confidence::{self, High, Low};

type Verdict = (Confidence, String);

fn low(reason: &str) -> Option<Verdict> {
    Some((Low, reason.into()))
}

fn high(reason: &str) -> Option<Verdict> {
    Some((High, reason.into()))
}

impl Evidence<'_> {
    pub fn verdict(&self) -> Verdict {
        let rules = [
            Self::by_the_user,
            Self::by_the_input,
            Self::by_the_law,
            Self::by_the_documentation,
            Self::by_the_resources,
            Self::by_the_size,
            Self::by_the_position,
            Self::by_the_earlier_calls,
            Self::by_the_signature,
            Self::by_the_arithmetic,
            Self::by_the_check,
        ];
        let otherwise = || (High, "it should not panic, as nothing forbids this input".into());
        rules.iter().find_map(|rule| rule(self)).unwrap_or_else(otherwise)
    }
}
