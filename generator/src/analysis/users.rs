//! Finds the functions that use something, themselves or through those that they call.
//!
//! It reads tokens, and knows a function by its name and its file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::source::Sources;
use super::statics::words;
use crate::model::Function;

/// A use is followed through this many functions that call each other.
const MOST_CALLS: usize = 3;

#[derive(Default)]
pub struct Users(BTreeSet<(PathBuf, String)>);

impl Users {
    /// `uses` gets the code of a function and of its file. If it gives `Some(false)`, the function is no
    /// user even if it calls one.
    pub(super) fn find(sources: &Sources, uses: impl Fn(&str, &str) -> Option<bool>) -> Self {
        let mut namesakes = BTreeMap::<&str, usize>::new();
        let (mut found, mut undecided) = (BTreeSet::new(), Vec::new());
        for (path, file) in &sources.files {
            for (name, spot) in
                file.functions.iter().filter_map(|it| Some((it.name.as_deref()?, it)))
            {
                let code = &file.text[spot.extent.clone()];
                *namesakes.entry(name).or_default() += 1;
                match uses(code, &file.text) {
                    Some(is_a_user) => found.extend(is_a_user.then_some((path, name))),
                    None => undecided.push((path, name, code)),
                }
            }
        }
        undecided.retain(|_| !found.is_empty());
        let bodies = undecided
            .into_iter()
            .map(|(path, name, code)| (path, name, words(code.parse().unwrap_or_default())));
        let bodies: Vec<_> = bodies.collect();
        for _ in 0..MOST_CALLS {
            let callees: BTreeMap<_, _> = found.iter().map(|&(path, name)| (name, path)).collect();
            let calls_one = |path, call: &[String]| {
                let [owner, _, before, name] = call else { return false };
                // A name such as `new` says little without its type.
                let is_meant = |&home: &&PathBuf| {
                    namesakes[name.as_str()] == 1
                        || (home == path && (before != ":" || owner == "Self"))
                        || (before == ":"
                            && sources.files[home].text.contains(&format!("impl {owner} ")))
                };
                before != "fn" && callees.get(name.as_str()).is_some_and(is_meant)
            };
            let callers = bodies
                .iter()
                .filter(|(path, _, body)| body.windows(4).any(|it| calls_one(*path, it)));
            found.extend(callers.map(|&(path, name, _)| (path, name)));
        }
        Self(found.into_iter().map(|(path, name)| (path.clone(), name.into())).collect())
    }

    /// The functions that have to be inside a tokio runtime, and do not start one.
    pub fn of_a_runtime(sources: &Sources) -> Self {
        const NEEDS: [&str; 7] = [
            "tokio::spawn(",
            "task::spawn(",
            "spawn_blocking(",
            "Handle::current(",
            "time::interval(",
            "time::sleep(",
            "time::sleep_until(",
        ];
        Self::find(sources, |code, _| match code.contains("block_on") {
            true => Some(false),
            false => NEEDS.iter().any(|it| code.contains(it)).then_some(true),
        })
    }

    pub fn has(&self, function: &Function) -> bool {
        self.0.contains(&(function.place.file.clone(), function.name.clone()))
    }
}
