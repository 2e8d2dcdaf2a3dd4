//! The text of this crate, from which an experiment tells whether an algorithm has changed.

use include_dir::{Dir, include_dir};

use crate::{Algorithm, Strategy};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// Where the files were when the crate was built.
pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src");

/// What no search for a solution runs.
const UNUSED: [&str; 9] = [
    "chase.rs",
    "cover.rs",
    "hunt.rs",
    "landscape/",
    "mutant.rs",
    "shrink.rs",
    "sources.rs",
    "sweep/",
    "validate.rs",
];

/// The files that a strategy runs, each as its path in [`FOLDER`] and its text.
pub fn of(strategy: &Strategy) -> Vec<(&'static str, &'static [u8])> {
    let (mut files, mut folders) = (Vec::new(), vec![&SOURCES]);
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        files.extend(
            folder.files().filter_map(|file| Some((file.path().to_str()?, file.contents()))),
        );
    }
    files.retain(|(path, _)| path.ends_with(".rs") && is_used(path, strategy));
    files.sort();
    files
}

fn is_used(path: &str, strategy: &Strategy) -> bool {
    let file_of =
        |algorithm: Algorithm| format!("algorithms/{}.rs", algorithm.name().replace('-', "_"));
    let owner = Algorithm::ALL.into_iter().find(|&algorithm| file_of(algorithm) == path);
    match (strategy, owner) {
        _ if UNUSED.iter().any(|unused| path.starts_with(unused)) => false,
        (Strategy::Optimise(..), _) => {
            !path.starts_with("algorithms/") && !path.starts_with("techniques/")
        }
        (Strategy::Generate(Algorithm::Auto), Some(Algorithm::Avm | Algorithm::Random)) => true,
        (Strategy::Generate(algorithm), Some(owner)) => *algorithm == owner,
        (Strategy::Generate(Algorithm::Avm), None) if path == "techniques/line.rs" => true,
        (Strategy::Generate(algorithm), None) => {
            *algorithm == Algorithm::Auto || !path.starts_with("techniques/")
        }
    }
}

#[test]
fn an_algorithm_has_its_own_file_and_the_shared_ones() {
    let has = |algorithm, wanted| {
        of(&Strategy::Generate(algorithm)).iter().any(|(path, _)| *path == wanted)
    };
    assert!(
        has(Algorithm::HillClimb, "algorithms/hill_climb.rs")
            && has(Algorithm::HillClimb, "gate.rs")
    );
    assert!(
        has(Algorithm::Auto, "techniques/copy.rs") && has(Algorithm::Auto, "algorithms/avm.rs")
    );
    assert!(
        !has(Algorithm::Mio, "techniques/copy.rs") && !has(Algorithm::Mio, "algorithms/auto.rs")
    );
}
