//! Finds the functions that may read environment variables, and the names that they may ask for.
//!
//! It reads tokens, and knows a function by its name. One that it misses is tested with no variable set.

use std::collections::BTreeSet;

use super::source::Sources;
use super::statics::words;

const READERS: [&str; 4] = ["var", "var_os", "vars", "vars_os"];
/// A read is followed through this many functions that call each other.
const MOST_CALLS: usize = 3;
const MOST_NAMES: usize = 32;

#[derive(Default)]
pub struct VariableUse {
    pub readers: BTreeSet<String>,
    pub names: Vec<String>,
}

impl VariableUse {
    pub fn find(sources: &Sources) -> Self {
        if !sources.files.values().any(|file| file.text.contains("env::")) {
            return Self::default();
        }
        let functions = sources.files.values().flat_map(|file| {
            file.functions.iter().filter_map(|spot| {
                let body = words(file.text[spot.extent.clone()].parse().ok()?);
                Some((spot.name.as_ref()?, body, file.text.contains("env::")))
            })
        });
        let functions: Vec<_> = functions.collect();
        let mut readers = BTreeSet::new();
        for _ in 0..=MOST_CALLS {
            let callees = readers.clone();
            for (name, body, names_env) in &functions {
                let is_a_read = |pair: &[String]| {
                    (*names_env && pair[0] != "." && READERS.contains(&pair[1].as_str()))
                        || (pair[0] != "fn" && callees.contains(&pair[1]))
                };
                readers.extend(body.windows(2).any(is_a_read).then(|| name.to_string()));
            }
        }
        let is_asked_for = |(text, line): &(String, &str)| {
            READERS.iter().any(|call| line.contains(&format!("{call}(\"{text}\"")))
        };
        let is_in_capitals = |text: &str| {
            text.len() > 1
                && text.starts_with(|c: char| c.is_ascii_uppercase())
                && text.chars().all(|c| c == '_' || c.is_ascii_uppercase() || c.is_ascii_digit())
        };
        let (asked_for, others): (Vec<_>, Vec<_>) = sources.strings().partition(is_asked_for);
        let mut seen = BTreeSet::new();
        let names =
            asked_for.into_iter().chain(others.into_iter().filter(|it| is_in_capitals(&it.0)));
        let names = names.map(|(name, _)| name).filter(|name| seen.insert(name.clone()));
        Self { readers, names: names.take(MOST_NAMES).collect() }
    }
}
