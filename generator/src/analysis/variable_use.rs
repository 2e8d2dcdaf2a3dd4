//! Finds the functions that may depend on environment variables or on the current folder.
//!
//! One that it misses is tested with no variable set.

use std::collections::BTreeSet;

use super::file_use::names_files;
use super::source::Sources;
use super::users::Users;

const READERS: [&str; 4] = ["var", "var_os", "vars", "vars_os"];
/// How code asks the standard library, `dirs` or `directories` for a folder that is beneath `HOME`.
const FIND_HOME: [&str; 5] = ["home_dir(", "dirs::", "ProjectDirs::", "BaseDirs::", "UserDirs::"];
const MOST_NAMES: usize = 32;

#[derive(Default)]
pub struct VariableUse {
    pub readers: Users,
    /// The names that they may ask for.
    pub names: Vec<String>,
    /// The functions that may use files which their arguments do not name.
    pub in_current_folder: Users,
}

impl VariableUse {
    pub fn find(sources: &Sources) -> Self {
        let finds_home = |code: &str| FIND_HOME.iter().any(|it| code.contains(it));
        let readers = Users::find(sources, |code, file| {
            let is_called = |name| {
                let calls = code
                    .match_indices(&format!("{name}("))
                    .map(|(at, _)| &code[..at])
                    .collect::<Vec<_>>();
                calls.iter().any(|before| {
                    !before.ends_with(|c: char| c.is_alphanumeric() || "._".contains(c))
                })
            };
            (finds_home(code) || (file.contains("env::") && READERS.into_iter().any(is_called)))
                .then_some(true)
        });
        let in_current_folder = Users::find(sources, |code, _| {
            let signature = code.split('{').next().unwrap_or_default().to_lowercase();
            let takes_one = ["path", "file", "dir"]
                .iter()
                .any(|it| signature.split_once('(').is_some_and(|(_, rest)| rest.contains(it)));
            (code.contains("current_dir(") || (names_files(code) && !takes_one)).then_some(true)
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
        let home = sources.files.values().any(|file| finds_home(&file.text)).then(|| "HOME".into());
        let names = home.into_iter().chain(names.map(|(name, _)| name));
        let names = names.filter(|name| seen.insert(name.clone()));
        Self { readers, names: names.take(MOST_NAMES).collect(), in_current_folder }
    }
}
