//! The text of this crate, from which an experiment tells whether an algorithm has changed.

use std::collections::BTreeSet;

use include_dir::{Dir, include_dir};

use crate::algorithms::Algorithm;
use crate::campaign::Strategy;

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// Where the files are in sbst's own repository.
pub const FOLDER: &str = "search/src";

/// The files that a strategy runs, each as its path in [`FOLDER`] and its text, sorted by path.
///
/// They are found by following imports from `campaign` and from the strategy's own algorithm. A
/// folder counts as a whole, except that each algorithm counts by itself.
pub fn of(strategy: &Strategy) -> Vec<(&'static str, &'static [u8])> {
    let mut pending = vec!["campaign".to_owned()];
    if let Strategy::Generate(algorithm) = strategy {
        pending.push(file_stem(*algorithm));
    }
    with_imports(pending)
}

/// The same for [`optimise`](crate::optimise) alone.
pub fn of_the_library() -> Vec<(&'static str, &'static [u8])> {
    with_imports(vec!["optimise".into()])
}

fn with_imports(mut pending: Vec<String>) -> Vec<(&'static str, &'static [u8])> {
    let (mut files, mut used) = (all_files(), BTreeSet::new());
    while let Some(unit) = pending.pop() {
        if !used.contains(&unit) {
            let members = files.iter().filter(|(path, _)| unit_of(path) == unit);
            pending.extend(members.flat_map(|(path, text)| imported_units(path, text)));
            used.insert(unit);
        }
    }
    files.retain(|(path, _)| used.contains(unit_of(path)));
    files.sort();
    files
}

fn file_stem(algorithm: Algorithm) -> String {
    format!("algorithms/{}", algorithm.name().replace('-', "_"))
}

fn all_files() -> Vec<(&'static str, &'static [u8])> {
    let mut files = Vec::new();
    let mut folders = vec![&SOURCES];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        files.extend(
            folder.files().filter_map(|file| Some((file.path().to_str()?, file.contents()))),
        );
    }
    files.retain(|(path, _)| path.ends_with(".rs") && !path.ends_with("/tests.rs"));
    files
}

/// The group of files that `path` is counted with: its top-level module, or its algorithm.
fn unit_of(path: &str) -> &str {
    let stem = path.trim_end_matches(".rs");
    match stem.split_once('/') {
        Some(("algorithms", file)) if file != "mod" => stem,
        Some((folder, _)) => folder,
        None => stem,
    }
}

/// The units that a file names, as `crate::coverage` or, among the algorithms, as `super::avm`.
fn imported_units(path: &str, text: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(text);
    let names_after = |prefix| {
        let is_part_of_name = |c: &char| c.is_alphanumeric() || *c == '_';
        let rests = text.split(prefix).skip(1);
        rests.map(move |rest| rest.chars().take_while(is_part_of_name).collect::<String>())
    };
    let siblings = names_after("super::").filter(|_| path.starts_with("algorithms/"));
    names_after("crate::").chain(siblings.map(|name| format!("algorithms/{name}"))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(algorithm: Algorithm, wanted: &str) -> bool {
        of(&Strategy::Generate(algorithm)).iter().any(|(path, _)| *path == wanted)
    }

    #[test]
    fn each_algorithm_has_its_own_file_and_the_shared_folders() {
        for algorithm in Algorithm::ALL {
            let own = file_stem(algorithm) + ".rs";
            for path in [&own, "algorithms/mod.rs", "engine/evaluator.rs", "random.rs"] {
                assert!(has(algorithm, path), "{algorithm:?} lacks {path}");
            }
        }
    }

    #[test]
    fn an_algorithm_has_what_it_imports_and_nothing_else() {
        for path in ["techniques/copy.rs", "algorithms/avm.rs", "algorithms/walk.rs"] {
            assert!(has(Algorithm::Auto, path) && !has(Algorithm::Mio, path), "{path}");
        }
        for path in ["algorithms/mio.rs", "mutation/job.rs", "sweep/line.rs", "sources.rs"] {
            assert!(!has(Algorithm::Auto, path), "{path}");
        }
    }
}
