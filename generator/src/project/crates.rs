//! Builds the crates that a run is for.

use std::path::PathBuf;

use anyhow::Result;
use cargo_metadata::{Artifact, Package, Target};
use quote::ToTokens;

use super::cargo::Built;
use super::features::unusual_features;
use super::invocation::{Invocation, NoRecord};
use super::options::needs_features;
use super::unit::{Api, TEST_TARGET, TestCommand, api_index_of, is_library};
use super::{Project, Unit};
use crate::error::Exit;
use crate::util;

/// A dependency that aborts on panic could not be linked with code that unwinds.
pub const UNWIND: &str = "--config=profile.dev.panic='unwind'";
/// The crates that a test program needs for itself, and that a library of the same name would hide.
const NEEDED_BY_TESTS: [&str; 3] = ["core", "std", "test"];
/// The starts of the linker's arguments with which a program leaves out the system's start-up code.
const FOR_BARE_METAL: [&str; 4] = ["-T", "-Wl,-T", "-nostartfiles", "--nmagic"];

/// Which of a package's crates to build, unless `--lib` or `--bin` says.
#[derive(Clone, Copy, PartialEq)]
pub enum Crates {
    Every,
    /// The library, or the binaries where there is none.
    Main,
}

impl Project {
    /// Builds the crates. If they do not compile, cargo has shown rustc's own errors.
    pub fn build(&self, crates: Crates) -> Result<Vec<Unit>> {
        self.units(crates).or_else(|error| match error.is::<NoRecord>() {
            // The records name absolute paths, and cargo sees no change in a project that was moved.
            true => util::fresh_folder(&self.cargo_folder()).and_then(|()| self.units(crates)),
            false => Err(error),
        })
    }

    /// For each binary that was wanted and is not among the `units`, why that is.
    pub fn missing_binaries(&self, crates: Crates, units: &[&Unit]) -> Vec<String> {
        let is_built =
            |target: &Target| units.iter().any(|it| it.target.src_path == target.src_path);
        let missing =
            self.wanted(crates).filter(|(_, target)| target.is_bin() && !is_built(target));
        let for_a_device = |binary: &Target| {
            format!(
                "the binary `{}` does not build for this machine; move its logic into a library, which may be `no_std`",
                binary.name
            )
        };
        missing.map(|(_, it)| needs_features(it).unwrap_or_else(|| for_a_device(it))).collect()
    }

    fn wanted(&self, crates: Crates) -> impl Iterator<Item = (&Package, &Target)> {
        let all = self.packages.iter().flat_map(|one| one.targets.iter().map(move |it| (one, it)));
        all.filter(move |(package, target)| match crates {
            _ if self.options.lib || !self.options.bin.is_empty() => self.options.names(target),
            Crates::Main if package.targets.iter().any(is_library) => is_library(target),
            _ => is_library(target) || target.is_bin(),
        })
    }

    fn units(&self, crates: Crates) -> Result<Vec<Unit>> {
        let built = self.build_wanted(crates)?;
        let mut units = Vec::new();
        for (package, target) in self.wanted(crates) {
            let made = built.artifacts.iter().filter(|made| is_of(made, package, target));
            // A crate that a build script also uses is built twice.
            let mut made =
                made.map(|made| self.unit(package, made, &built)).collect::<Result<Vec<_>>>()?;
            made.sort_by_key(|unit| {
                (
                    unit.invocation.flags.value("--target").is_none(),
                    !unit.invocation.has_debug_assertions(),
                )
            });
            units.extend(made.into_iter().next());
        }
        if units.is_empty() {
            let mut reasons = self.missing_binaries(crates, &[]).into_iter();
            let help = reasons.next().unwrap_or("sbst tests libraries and binaries".into());
            let help = help + &self.other_choices();
            return Err(Exit::NoTests.because("there is no crate to test here", help));
        }
        units.sort_by_key(|unit| {
            (unit.package.name.clone(), unit.target.is_bin(), unit.folder.clone())
        });
        Ok(units)
    }

    /// A binary that is only for a device may fail to build, and so may an example.
    fn build_wanted(&self, crates: Crates) -> Result<Built> {
        let libraries = Vec::from_iter(self.wanted(crates).filter(|(_, it)| is_library(it)));
        let named = &self.options.bin;
        let mut flags = Vec::from_iter(named.iter().map(|name| format!("--bin={name}")));
        let has_firmware =
            libraries.iter().any(|(package, _)| package.targets.iter().any(may_be_firmware));
        let switches = [
            ("--lib", self.options.lib || !libraries.is_empty()),
            (
                "--bins",
                has_firmware
                    || (named.is_empty() && self.wanted(crates).any(|(_, it)| it.is_bin())),
            ),
            // Of the flags that make cargo count the dev-dependencies, this one builds the least.
            ("--examples", self.tests_have_more_features()),
            ("--keep-going", true),
            (UNWIND, true),
        ];
        flags.extend(switches.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| (*flag).into()));
        let mut built = self.compile(&self.packages, &["build"], &flags)?;
        let is_tried = |(package, target): (&Package, &Target)| {
            built.artifacts.iter().any(|made| is_of(made, package, target))
                || (built.broken.contains(&target.src_path) && may_be_firmware(target))
        };
        let is_optional = |it: &Target| {
            !it.required_features.is_empty()
                && !self.options.names(it)
                && !built.broken.contains(&it.src_path)
        };
        let is_enough = self.wanted(crates).any(is_tried)
            && self.wanted(crates).all(|one| is_tried(one) || is_optional(one.1));
        match built.failure.take() {
            Some(failure) if !is_enough => Err(self.explain(failure)),
            _ => Ok(built),
        }
    }

    fn unit(&self, package: &Package, artifact: &Artifact, built: &Built) -> Result<Unit> {
        let invocation = self.records().of_artifact(artifact)?;
        self.refuse_what_cannot_run(&invocation)?;
        let target = &artifact.target;
        let kind = if target.is_bin() { "bin" } else { "lib" };
        let has_firmware = !target.is_bin() && self.tests_need_the_device(package, built)?;
        let rlib = artifact.filenames.iter().find(|file| file.extension() == Some("rlib"));
        let is_unlinkable = has_firmware
            || NEEDED_BY_TESTS.contains(&invocation.crate_name())
            || invocation.flags.level_of("unused_crate_dependencies") == Some("-F");
        let is_named = has_firmware || self.options.names(target);
        let recorded = |(name, file): (&str, &str)| {
            Some((name.to_owned(), self.records().maker_of(file.as_ref())?))
        };
        Ok(Unit {
            package: package.clone(),
            dependencies: invocation.dependencies().filter_map(recorded).collect(),
            api: match rlib {
                None => Api::None,
                Some(_) if is_unlinkable => Api::Inside,
                Some(rlib) => Api::Linked(rlib.into()),
            },
            has_test_code: false,
            guard: None,
            is_firmware: has_firmware
                || self.toolchain.foreign_target().is_some_and(|it| it.contains("-none")),
            library_path: self.library_path(&invocation),
            invocation,
            unusual_features: unusual_features(package, &artifact.features),
            features: artifact.features.clone(),
            test_command: TestCommand {
                flags: self.flags_of_cargo_test(package),
                names_the_crate: is_named,
                is_unusual: has_firmware || self.toolchain.foreign_target().is_some(),
            },
            folder: self.folder.join(format!("{}-{kind}-{}", package.name, target.name)),
            target: target.clone(),
        })
    }

    /// Whether no test in `tests/` could be built for this machine. Cargo builds every binary before
    /// such a test, and gives it the linker script that a build script names for the device's tests.
    fn tests_need_the_device(&self, package: &Package, built: &Built) -> Result<bool> {
        let is_broken = |it: &Target| built.broken.contains(&it.src_path) && may_be_firmware(it);
        let links_tests = |it: &Target| {
            let script = (it.is_custom_build() && self.toolchain.foreign_target().is_some())
                .then(|| util::read_text(it.src_path.as_ref()));
            script.is_some_and(|text| text.is_ok_and(|text| text.contains("rustc-link-arg-tests")))
        };
        let is_suspected = package.targets.iter().any(|it| is_broken(it) || links_tests(it));
        if !is_suspected || !api_index_of(package).exists() {
            return Ok(is_suspected);
        }
        // The tests that are there stay in use if they can, as when a binary only needs `panic = "abort"`.
        let flags = [format!("--test={TEST_TARGET}")];
        let tests = self.compile(std::slice::from_ref(package), &["test", "--no-run"], &flags)?;
        let programs = tests.artifacts.iter().filter(|made| made.profile.test);
        let mut calls =
            programs.filter_map(|it| self.records().maker_of(it.executable.as_ref()?.as_ref()));
        Ok(tests.failure.is_some() || calls.any(|call| linker_script(&call).is_some()))
    }

    fn refuse_what_cannot_run(&self, invocation: &Invocation) -> Result<()> {
        let host = &self.toolchain.host;
        if let Some(target) = invocation.flags.value("--target").filter(|target| target != host) {
            return Err(Exit::Error.because(
                format!(
                    "this package always builds for {target}, but sbst has to run the code here"
                ),
                "set the target under `[build]` in .cargo/config.toml, and not in Cargo.toml",
            ));
        }
        if invocation.flags.option("-C", "panic").is_some_and(|strategy| strategy != "unwind") {
            return Err(Exit::Error.because(
                "rustflags set `-C panic`, but tests have to unwind",
                "set `panic` under `[profile.dev]` in Cargo.toml, which tests ignore",
            ));
        }
        match linker_script(invocation).zip(self.toolchain.foreign_target()) {
            Some((argument, target)) => Err(Exit::Error.because(
                format!("the linker gets `{argument}` also for this machine, so no test could run here"),
                format!("move such rustflags from `[build]` to `[target.{target}]`, and in a build script print `rustc-link-arg-bins` for `rustc-link-arg`"),
            )),
            None => Ok(()),
        }
    }

    /// The folders in which `cargo test` lets a program find the shared libraries of the build.
    fn library_path(&self, invocation: &Invocation) -> Vec<PathBuf> {
        let has_dylib = invocation
            .with_dependencies()
            .iter()
            .skip(1)
            .any(|call| call.flags.values("--crate-type").any(|kind| kind == "dylib"));
        let folders =
            invocation.flags.values("-L").filter_map(|value| match value.split_once('=') {
                Some(("dependency", _)) if !has_dylib => None,
                Some(("all" | "crate" | "dependency" | "framework" | "native", folder)) => {
                    Some(folder)
                }
                _ => Some(value),
            });
        let own = folders.map(PathBuf::from).filter(|it| it.starts_with(self.cargo_folder()));
        own.chain(has_dylib.then(|| self.toolchain.shared_libraries())).collect()
    }

    fn flags_of_cargo_test(&self, package: &Package) -> Vec<String> {
        let path = self
            .options
            .manifest_path
            .iter()
            .map(|path| ("--manifest-path", path.display().to_string()));
        let is_one_of_several = self.packages.len() > 1 || !self.options.package.is_empty();
        let name = is_one_of_several.then(|| ("-p", package.name.to_string()));
        let target =
            self.toolchain.foreign_target().map(|_| ("--target", self.toolchain.host.clone()));
        let pairs = path.chain(name).chain(target).flat_map(|(flag, value)| [flag.into(), value]);
        pairs.chain(self.options.feature_flags()).collect()
    }
}

/// An argument of the linker that is only for a device.
fn linker_script(invocation: &Invocation) -> Option<&str> {
    let options = invocation.flags.values("-C").filter(|option| option.starts_with("link-arg"));
    let mut arguments = options.flat_map(|option| option.split(['=', ' ']));
    arguments.find(|it| FOR_BARE_METAL.iter().any(|start| it.starts_with(start)))
}

fn is_of(made: &Artifact, package: &Package, target: &Target) -> bool {
    made.package_id == package.id
        && made.target.name == target.name
        && made.target.kind == target.kind
}

/// Whether a binary may do without the standard library or without a `main`.
fn may_be_firmware(target: &Target) -> bool {
    let is_bare = |attribute: &syn::Attribute| {
        let text = attribute.meta.to_token_stream().to_string();
        !attribute.path().is_ident("doc") && (text.contains("no_main") || text.contains("no_std"))
    };
    let root = || syn::parse_file(&std::fs::read_to_string(&target.src_path).ok()?).ok();
    target.is_bin() && root().is_some_and(|file| file.attrs.iter().any(is_bare))
}
