//! Builds the user's real project with cargo, and learns how each crate is compiled.
//!
//! Cargo runs where the user would run it, with only its target folder changed. So workspaces,
//! features, build scripts, `.cargo/config.toml` and toolchain files need no special handling.

mod cargo;
mod dep_info;
mod diagnostics;
mod git;
mod invocation;
mod manifest;
mod mirror;
mod overlay;
pub mod rustfmt;
mod test_build;
mod toolchain;
mod unit;
mod variant;
mod wrapper;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Package};

pub use cargo::CargoOptions;
pub use diagnostics::{Diagnostic, DiagnosticPlace, compile_within};
pub use git::{Base, OldFiles, Tree};
pub use invocation::{Invocation, Substitutes};
pub use mirror::Mirror;
pub use test_build::{Revisions, api_tests, broken_tests, compile_tests};
pub use toolchain::Toolchain;
pub use unit::{TEST_MODULE, TEST_TARGET, Unit, api_index};
pub use variant::{BuildVariant, Changes, Rejected, Variants};
pub use wrapper::{RECORDS_VARIABLE, wrap_rustc};

use crate::config::Config;
use crate::error::Exit;
use crate::{os, util};
use unit::{is_library, unusual_features};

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

/// Which of a package's crates to build.
pub enum Crates<'a> {
    Every,
    /// The library, or the binaries where there is none.
    Main,
    Binaries(&'a [String]),
}

/// Which of the test programs of a crate.
#[derive(Clone, Copy)]
pub enum Tests {
    /// The crate itself, with its unit tests.
    Inside,
    Target(&'static str),
    All,
}

impl Project {
    /// Finds the project, and locks its working folder. Each shard has a folder of its own, so that
    /// they can run side by side.
    pub fn open(options: CargoOptions, shard: Option<usize>) -> Result<Self> {
        let opened = Instant::now();
        let (toolchain, metadata) = util::both(Toolchain::find, || cargo::metadata(&options));
        let toolchain = toolchain?;
        let metadata = metadata?;
        let packages = cargo::selected_packages(&options, &metadata)?;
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

    /// Builds the crates. If they do not compile, cargo has shown rustc's own errors.
    pub fn build(&self, crates: &Crates) -> Result<Vec<Unit>> {
        self.units(crates).or_else(|error| match error.downcast_ref::<wrapper::NoRecord>() {
            // The records name absolute paths, and cargo sees no change in a project that was moved.
            Some(_) => {
                util::fresh_folder(&self.folder.join("cargo")).and_then(|()| self.units(crates))
            }
            None => Err(error),
        })
    }

    fn units(&self, crates: &Crates) -> Result<Vec<Unit>> {
        let has_library = |package: &Package| package.targets.iter().any(is_library);
        let selection = match crates {
            Crates::Binaries(names) => names.iter().map(|name| format!("--bin={name}")).collect(),
            Crates::Main if self.packages.iter().all(has_library) => vec!["--lib".to_owned()],
            _ => Vec::new(),
        };
        let mut units = Vec::new();
        for artifact in cargo::build(self, &self.packages, &["build"], &selection)? {
            let Some(package) = self.packages.iter().find(|p| p.id == artifact.package_id) else {
                continue;
            };
            let is_wanted = match crates {
                Crates::Main if has_library(package) => is_library(&artifact.target),
                Crates::Binaries(_) => artifact.target.is_bin(),
                _ => is_library(&artifact.target) || artifact.target.is_bin(),
            };
            if is_wanted {
                units.push(self.unit(package, artifact)?);
            }
        }
        if units.is_empty() {
            let help = "sbst tests libraries and binaries, but not procedural macros";
            return Err(Exit::NoTests.because("there is no crate to test here", help));
        }
        // A crate that a build script also uses is built twice.
        units.sort_by_key(|unit| (unit.folder.clone(), !unit.debug_assertions));
        units.dedup_by(|a, b| a.folder == b.folder);
        units.sort_by_key(|unit| (unit.package.name.clone(), unit.target.is_bin()));
        Ok(units)
    }

    /// How `cargo test` compiles the tests that can call a crate, which may need dev-dependencies.
    pub fn tests(&self, unit: &Unit, which: Tests) -> Result<Vec<Invocation>> {
        let only = match which {
            Tests::Target(name) => format!("--test={name}"),
            _ if unit.target.is_bin() => format!("--bin={}", unit.target.name),
            Tests::Inside => "--lib".into(),
            Tests::All => "--tests".into(),
        };
        let artifacts = cargo::build(
            self,
            std::slice::from_ref(&unit.package),
            &["test", "--no-run"],
            &[only],
        )?;
        let tests = artifacts.iter().filter(|made| {
            made.profile.test
                && (made.target.is_test() || made.target.src_path == unit.target.src_path)
        });
        let records = tests.filter_map(|made| {
            invocation::recorded_maker(&self.records(), made.executable.as_ref()?.as_ref())
        });
        let mut invocations: Vec<_> = records.filter(Invocation::is_test).collect();
        invocations.sort_by(|a, b| a.root.cmp(&b.root));
        Ok(invocations)
    }

    /// How `cargo test` compiles one test program.
    pub fn test(&self, unit: &Unit, which: Tests) -> Result<Invocation> {
        if matches!(which, Tests::Inside) && !unit.has_harness(true) {
            return Err(Exit::NoTests.because(
                format!(
                    "`{}` has `harness = false`, so no test inside it can run",
                    unit.target.name
                ),
                "remove that from Cargo.toml, or test its functions through a library's public API",
            ));
        }
        self.tests(unit, which)?.pop().context("cargo built no tests")
    }

    /// A new folder for copies of the files that a run replaces.
    pub fn backup_folder(&self) -> PathBuf {
        let folders = (1..).map(|n| self.folder.join("replaced").join(n.to_string()));
        folders.into_iter().find(|folder| !folder.exists()).unwrap_or_default()
    }

    fn records(&self) -> PathBuf {
        self.folder.join("cargo/invocations")
    }

    fn unit(&self, package: &Package, artifact: Artifact) -> Result<Unit> {
        let invocation = wrapper::recorded(&self.records(), &artifact)?;
        if let Some(target) = invocation.value("--target").filter(|t| *t != self.toolchain.host) {
            return Err(Exit::Error.because(
                format!("this project builds for {target}, but sbst has to run the code here"),
                format!("set CARGO_BUILD_TARGET={}", self.toolchain.host),
            ));
        }
        let kind = if artifact.target.is_bin() { "bin" } else { "lib" };
        let rlib = artifact.filenames.iter().find(|file| file.extension() == Some("rlib"));
        let recorded = |(name, file): (&str, &str)| {
            Some((name.to_owned(), invocation::recorded_maker(&self.records(), file.as_ref())?))
        };
        let dependencies = invocation.dependencies().filter_map(recorded).collect();
        Ok(Unit {
            package: package.clone(),
            dependencies,
            invocation,
            rlib: rlib.map(PathBuf::from),
            unusual_features: unusual_features(package, &artifact.features),
            features: artifact.features,
            debug_assertions: artifact.profile.debug_assertions,
            overflow_checks: artifact.profile.overflow_checks,
            folder: self.folder.join(format!("{}-{kind}-{}", package.name, artifact.target.name)),
            target: artifact.target,
        })
    }
}
