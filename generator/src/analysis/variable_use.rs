//! Finds the functions that may depend on environment variables or on the current folder.
//!
//! It reads tokens, and knows a function by its name. One that it misses is tested with no variable set.

use std::collections::BTreeSet;

use super::file_use::names_files;
use super::source::Sources;
use super::statics::words;

const READERS: [&str; 4] = ["var", "var_os", "vars", "vars_os"];
/// A use is followed through this many functions that call each other.
const MOST_CALLS: usize = 3;
const MOST_NAMES: usize = 32;

#[derive(Default)]
pub struct VariableUse {
    pub readers: BTreeSet<String>,
    /// The names that they may ask for.
    pub names: Vec<String>,
    /// The functions that may use files which their arguments do not name.
    pub in_current_folder: BTreeSet<String>,
}

impl VariableUse {
    pub fn find(sources: &Sources) -> Self {
        let readers = with_callers(sources, |code, file| {
            let is_called = |name| {
                let calls = code
                    .match_indices(&format!("{name}("))
                    .map(|(at, _)| &code[..at])
                    .collect::<Vec<_>>();
                calls.iter().any(|before| {
                    !before.ends_with(|c: char| c.is_alphanumeric() || "._".contains(c))
                })
            };
            file.contains("env::") && READERS.into_iter().any(is_called)
        });
        let in_current_folder = with_callers(sources, |code, _| {
            let signature = code.split('{').next().unwrap_or_default().to_lowercase();
            let takes_one = ["path", "file", "dir"]
                .iter()
                .any(|it| signature.split_once('(').is_some_and(|(_, rest)| rest.contains(it)));
            code.contains("current_dir(") || (names_files(code) && !takes_one)
        });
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
        Self { readers, names: names.take(MOST_NAMES).collect(), in_current_folder }
    }
}

/// The names of the functions whose code passes a test, which also gets their file's, and of their callers.
fn with_callers(sources: &Sources, test: impl Fn(&str, &str) -> bool) -> BTreeSet<String> {
    let functions = sources.files.values().flat_map(|file| {
        let named = file.functions.iter().filter_map(|spot| Some((spot.name.as_ref()?, spot)));
        named.map(|(name, spot)| (name, &file.text[spot.extent.clone()], &file.text))
    });
    let passing = functions.clone().filter(|(_, code, file)| test(code, file));
    let mut found: BTreeSet<_> = passing.map(|(name, ..)| name.clone()).collect();
    if found.is_empty() {
        return found;
    }
    let bodies: Vec<_> =
        functions.map(|(name, code, _)| (name, words(code.parse().unwrap_or_default()))).collect();
    for _ in 0..MOST_CALLS {
        let calls_one = |body: &[String]| {
            body.windows(2).any(|pair| pair[0] != "fn" && found.contains(&pair[1]))
        };
        let callers: Vec<_> = bodies
            .iter()
            .filter(|(_, body)| calls_one(body))
            .map(|(name, _)| name.to_string())
            .collect();
        found.extend(callers);
    }
    found
}
