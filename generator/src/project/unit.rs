//! One compiled crate, and where its generated tests go.

use std::collections::BTreeSet;
use std::path::PathBuf;

use cargo_metadata::{Package, TargetKind};

use super::invocation::Invocation;

/// One compiled crate: a library or a binary.
pub struct Unit {
    pub package: Package,
    pub target: cargo_metadata::Target,
    pub invocation: Invocation,
    /// The crate's direct dependencies, each with the name that the crate knows it by.
    pub dependencies: Vec<(String, Invocation)>,
    /// The library that a test in `tests/` would link, if there is one.
    pub rlib: Option<PathBuf>,
    /// The features that are on.
    pub features: Vec<String>,
    /// The features that a plain `cargo test` would set differently, and whether each is on.
    pub unusual_features: Vec<(String, bool)>,
    pub debug_assertions: bool,
    pub overflow_checks: bool,
    /// The folder for the crate's working files.
    pub folder: PathBuf,
}

impl Unit {
    pub fn crate_name(&self) -> String {
        self.target.name.replace('-', "_")
    }

    pub fn package_root(&self) -> PathBuf {
        self.package.manifest_path.parent().map(PathBuf::from).unwrap_or_default()
    }

    pub fn edition(&self) -> &'static str {
        self.target.edition.as_str()
    }
}

pub fn is_library(target: &cargo_metadata::Target) -> bool {
    use TargetKind::{CDyLib, DyLib, Lib, RLib, StaticLib};
    target.kind.iter().any(|kind| matches!(kind, Lib | RLib | DyLib | CDyLib | StaticLib))
}

pub fn unusual_features(package: &Package, enabled: &[String]) -> Vec<(String, bool)> {
    let mut usual = BTreeSet::new();
    let mut pending = vec!["default"];
    while let Some(entry) = pending.pop() {
        // `dep/feature` also turns on an optional dependency's own feature.
        let name = entry.split('/').next().unwrap_or(entry);
        if let Some(implied) = package.features.get(name).filter(|_| usual.insert(name)) {
            pending.extend(implied.iter().map(String::as_str));
        }
    }
    let features = package.features.keys().filter(|name| *name != "default");
    let states = features.map(|name| (name.clone(), enabled.contains(name)));
    // An optional dependency's feature goes without saying beside the one that needs it.
    let is_implied = |name: &String| {
        let mut entries = enabled.iter().filter_map(|other| package.features.get(other)).flatten();
        package.features[name] == [format!("dep:{name}")]
            && entries.any(|entry| entry.split('/').next() == Some(name))
    };
    states.filter(|(name, on)| *on != usual.contains(name.as_str()) && !is_implied(name)).collect()
}

/// The test target for the public API.
pub const TEST_TARGET: &str = "sbst_generated";

/// The module, and the folder, for tests inside the crate.
pub const TEST_MODULE: &str = "sbst_tests";

/// The root of the test target for a library's public API.
pub fn api_index(unit: &Unit) -> PathBuf {
    unit.package_root().join("tests").join(TEST_TARGET).join("main.rs")
}
