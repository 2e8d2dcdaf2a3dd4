//! One compiled crate, and where its generated tests go.

use std::path::{Path, PathBuf};

use cargo_metadata::{Package, TargetKind};

use super::invocation::Invocation;
use crate::model::RustVersion;

/// One compiled crate: a library or a binary.
pub struct Unit {
    pub package: Package,
    pub target: cargo_metadata::Target,
    pub invocation: Invocation,
    /// The crate's direct dependencies, each with the name that the crate knows it by.
    pub dependencies: Vec<(String, Invocation)>,
    pub api: Api,
    /// Whether the copy with probes has the code under `cfg(test)`, for a factory that is there.
    pub has_test_code: bool,
    /// Whether the crate is meant for a device with no operating system.
    pub is_firmware: bool,
    /// The folders that have the shared libraries which the build made.
    pub library_path: Vec<PathBuf>,
    /// The features that are on.
    pub features: Vec<String>,
    /// The features that a plain `cargo test` would set differently, and whether each is on.
    pub unusual_features: Vec<(String, bool)>,
    /// The runtime's library, if the crate's test programs are to link its guard.
    pub guard: Option<PathBuf>,
    pub(super) test_command: TestCommand,
    /// The folder for the crate's working files.
    pub folder: PathBuf,
}

/// How tests get at a crate's public API.
#[derive(PartialEq)]
pub enum Api {
    /// They are in `tests/`, and link this library.
    Linked(PathBuf),
    /// They are among the library's unit tests, as none in `tests/` could be built.
    Inside,
    /// The crate is a binary or a procedural macro, or is only for other languages to link.
    None,
}

/// The `cargo test` that goes with a run's options.
pub(super) struct TestCommand {
    /// Those that choose the package, the platform and the features.
    pub flags: Vec<String>,
    /// Whether it has `--lib` or `--bin`, which overrides `test = false`.
    pub names_the_crate: bool,
    /// Whether a plain `cargo test` would fail.
    pub is_unusual: bool,
}

impl Unit {
    /// The library that the tests in `tests/` link.
    pub fn rlib(&self) -> Option<&Path> {
        if let Api::Linked(rlib) = &self.api { Some(rlib) } else { None }
    }

    /// Whether the manifest or rustflags turn on a lint that is off by default.
    pub fn has_lint(&self, lint: &str) -> bool {
        self.invocation.flags.level_of(lint).is_some_and(|flag| flag != "-A")
    }

    /// Cargo's flag for just this crate.
    pub(super) fn selection(&self) -> String {
        if self.target.is_bin() { format!("--bin={}", self.target.name) } else { "--lib".into() }
    }

    pub fn crate_name(&self) -> String {
        self.target.name.replace('-', "_")
    }

    pub fn package_root(&self) -> PathBuf {
        self.package.manifest_path.parent().map(PathBuf::from).unwrap_or_default()
    }

    pub fn rust_version(&self) -> RustVersion {
        RustVersion(self.package.rust_version.as_ref().map(|version| version.minor))
    }

    pub fn edition(&self) -> &'static str {
        self.target.edition.as_str()
    }
}

pub fn is_library(target: &cargo_metadata::Target) -> bool {
    use TargetKind::{CDyLib, DyLib, Lib, ProcMacro, RLib, StaticLib};
    target
        .kind
        .iter()
        .any(|kind| matches!(kind, Lib | RLib | DyLib | CDyLib | StaticLib | ProcMacro))
}

/// The test target for the public API.
pub const TEST_TARGET: &str = "sbst_generated";

/// The module, and the folder, for tests inside the crate.
pub const TEST_MODULE: &str = "sbst_tests";

/// The root of the test target for a library's public API.
pub fn api_index(unit: &Unit) -> PathBuf {
    api_index_of(&unit.package)
}

pub fn api_index_of(package: &Package) -> PathBuf {
    package.manifest_path.with_file_name("tests").join(TEST_TARGET).join("main.rs").into()
}
