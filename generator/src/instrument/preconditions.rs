//! The preconditions in `sbst.toml`, each with the function that it goes into.

use anyhow::Result;

use super::culprit::Spot;
use crate::model::Function;
use crate::plan::{Planner, Stated};

pub struct Preconditions<'a> {
    pub code: Vec<(Spot, &'a str)>,
    /// The name of each one's function, and where it is stated.
    origins: Vec<(&'a str, &'a Stated<String>)>,
}

impl<'a> Preconditions<'a> {
    pub fn find(planner: Planner<'a>) -> Result<Self> {
        let mut found = Self { code: Vec::new(), origins: Vec::new() };
        for (at, stated) in planner.user_rules.preconditions() {
            let Function { place, name, .. } = &planner.catalogue.functions[at.0];
            let position = planner.sources.position(place, name).ok_or_else(|| {
                stated
                    .mistake(format!("`{name}` is made by a macro, so it can have no precondition"))
            })?;
            found.code.push(((place.file.clone(), position), stated.rule.as_str()));
            found.origins.push((name, stated));
        }
        Ok(found)
    }

    /// The error for the precondition with this index, of which rustc has `said` something.
    pub fn mistake(&self, at: usize, said: &str) -> anyhow::Error {
        let (name, stated) = self.origins[at];
        stated.mistake(format!("the precondition of `{name}` does not compile: {said}"))
    }
}
