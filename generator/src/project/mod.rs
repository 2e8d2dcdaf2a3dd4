//! Builds the user's real project with cargo, and learns how each crate is compiled.
//!
//! Cargo runs where the user would run it, but builds into sbst's folder, and for this machine. So
//! workspaces, features, build scripts, `.cargo/config.toml` and toolchain files need no special
//! handling.

mod baseline;
mod cargo;
mod crates;
mod dep_info;
mod diagnostics;
mod features;
mod git;
mod invocation;
mod lock_file;
mod manifest;
mod memo;
mod mirror;
mod options;
mod overlay;
pub mod rustfmt;
mod settings;
mod test_build;
mod test_code;
mod test_programs;
mod toolchain;
mod unit;
mod variant;
mod wrapper;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use cargo_metadata::Package;

pub use baseline::Baseline;
pub use crates::Crates;
pub use diagnostics::{Diagnostic, DiagnosticPlace, ROUNDS_OF_ERRORS, add_undefined, compile};
pub use git::{Base, Blob, OldFiles, Tree};
pub use invocation::{Invocation, Substitutes};
pub use lock_file::KeptLockFile;
pub use memo::{Compilation, Memo};
pub use mirror::Mirror;
pub use options::CargoOptions;
pub use test_build::{
    Revisions, api_tests, assignment, broken_tests, compile_existing_tests, compile_numbered_tests,
    compile_tests, link_runtime,
};
pub use test_programs::Tests;
pub use toolchain::Toolchain;
pub use unit::{Api, TEST_MODULE, TEST_TARGET, Unit, api_index};
pub use variant::{BuildVariant, Changes, LINE_TABLES, Rejected, Variants};
pub use wrapper::{RECORDS_VARIABLE, wrap_rustc};

use crate::config::Config;
use crate::{os, util};
use invocation::Records;
use unit::is_library;

pub struct Project {
    pub options: CargoOptions,
    pub packages: Vec<Package>,
    /// Every package of the workspace, selected or not.
    pub members: Vec<Package>,
    pub toolchain: Toolchain,
    /// The root of the workspace.
    pub root: PathBuf,
    pub target_folder: PathBuf,
    pub opened: Instant,
    /// The time that counts towards a deadline. It stands still while cargo builds.
    pub clock: util::Clock,
    /// `target/sbst`.
    common: PathBuf,
    /// The run's working folder: `target/sbst`, or a shard's own folder in it.
    folder: PathBuf,
    _lock: os::FileLock,
}

impl Project {
    /// Finds the project, and locks its working folder. Each shard has a folder of its own, so that
    /// they can run side by side.
    pub fn open(options: CargoOptions, shard: Option<usize>) -> Result<Self> {
        let opened = Instant::now();
        let (toolchain, metadata) = util::both(Toolchain::find, || cargo::metadata(&options));
        let toolchain = toolchain?;
        let metadata = metadata?;
        let packages = options.selected_packages(&metadata)?;
        let common = metadata.target_directory.join("sbst").into_std_path_buf();
        let folder = shard.map_or(common.clone(), |number| common.join(format!("shard-{number}")));
        let lock = folder.join("lock");
        util::write(&lock, "")?;
        let waiting = || anstream::eprintln!("waiting for another sbst run in this project");
        let _lock = os::lock(&lock, waiting).context("cannot lock the target folder")?;
        let root = metadata.workspace_root.into();
        let members = metadata.packages;
        let target_folder = metadata.target_directory.into();
        Ok(Self {
            options,
            packages,
            members,
            toolchain,
            root,
            target_folder,
            opened,
            clock: util::Clock::start(),
            common,
            folder,
            _lock,
        })
    }

    /// The names of the selected packages, for the heading of a report.
    pub fn title(&self) -> String {
        Vec::from_iter(self.packages.iter().map(|package| package.name.as_str())).join(", ")
    }

    /// Keeps other shards from writing into the project until it is dropped.
    pub fn lock_for_writing(&self) -> Result<os::FileLock> {
        let lock = self.common.join("writing");
        util::write(&lock, "")?;
        os::lock(&lock, || ()).context("cannot lock the target folder")
    }

    /// The `sbst.toml` of a package, or else of the workspace. With no package, that of the run.
    pub fn config(&self, package: Option<&Package>) -> Result<Config> {
        let only = if let [only] = &self.packages[..] { Some(only) } else { None };
        let own = package.or(only).and_then(|package| {
            let crates =
                package.targets.iter().filter(|target| target.is_bin() || is_library(target));
            Some((package.manifest_path.as_std_path().parent()?, crates.count() > 1))
        });
        Config::find(own.into_iter().chain([(self.root.as_path(), true)]))
    }

    /// A new folder for copies of the files that a run replaces.
    pub fn backup_folder(&self) -> PathBuf {
        let folders = (1..).map(|n| self.folder.join("replaced").join(n.to_string()));
        folders.into_iter().find(|folder| !folder.exists()).unwrap_or_default()
    }

    /// The folder for the patches of the last repair.
    pub fn patch_folder(&self) -> PathBuf {
        self.folder.join("patches")
    }

    /// The root of the git repository that the project is in, or else its own.
    pub fn repository(&self) -> &Path {
        self.root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&self.root)
    }

    /// The folder that cargo builds into.
    fn cargo_folder(&self) -> PathBuf {
        self.folder.join("cargo")
    }

    fn records(&self) -> Records {
        let wrapper = self.toolchain.settings.wrapper.clone();
        Records { folder: self.cargo_folder().join("invocations"), wrapper }
    }
}
