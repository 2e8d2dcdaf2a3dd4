//! Runs cargo.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, DependencyKind, Message, Metadata, MetadataCommand, Package};

use super::unit::is_library;
use super::{CargoOptions, Project, diagnostics, wrapper};
use crate::error::Exit;
use crate::progress::{self, Logged};
use crate::{os, util};

/// What a cargo command that compiles has made or found fresh, and what it has failed on.
pub struct Built {
    pub artifacts: Vec<Artifact>,
    /// The root of each crate that has an error.
    pub broken: BTreeSet<cargo_metadata::camino::Utf8PathBuf>,
    pub failure: Option<Failure>,
}

pub struct Failure {
    subcommand: String,
    said: String,
    /// Whether cargo gave up before it compiled anything.
    is_early: bool,
}

pub fn command() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

pub fn metadata(options: &CargoOptions) -> Result<Metadata> {
    let mut command = MetadataCommand::new();
    if let Some(path) = &options.manifest_path {
        command.manifest_path(path);
    }
    progress::log_command(&command.no_deps().cargo_command());
    command.exec().map_err(|error| match error {
        cargo_metadata::Error::CargoMetadata { stderr } => Exit::Error.because(
            stderr.trim().trim_start_matches("error: "),
            "run sbst inside a cargo project that builds, or give --manifest-path",
        ),
        other => anyhow::Error::new(other).context("cannot run `cargo metadata`"),
    })
}

impl Project {
    /// A cargo command for some packages, with the user's options, and for this machine.
    fn cargo(&self, subcommand: &[&str], packages: &[Package]) -> Command {
        let mut cargo = command();
        cargo.args(subcommand).arg("--quiet").args(self.options.flags_for(packages));
        if let Some(path) = &self.options.manifest_path {
            cargo.arg("--manifest-path").arg(path);
        }
        // Without `--target`, rustflags also reach build scripts. So it is given only where it is set.
        if !self.toolchain.settings.targets.is_empty() {
            cargo.arg("--target").arg(&self.toolchain.host);
        }
        cargo.stdin(Stdio::null());
        cargo
    }

    /// Runs a cargo command that compiles, in the profile of tests.
    pub(super) fn compile(
        &self,
        packages: &[Package],
        subcommand: &[&str],
        flags: &[String],
    ) -> Result<Built> {
        let mut cargo = self.cargo(subcommand, packages);
        cargo.args(flags).args(["--profile=test", "--config=profile.test.debug=false"]);
        // The records must go when the files do that they describe.
        let folder = self.cargo_folder();
        cargo.env("CARGO_BUILD_BUILD_DIR", &folder).arg("--target-dir").arg(&folder);
        wrapper::install(cargo.arg("--message-format=json"), &self.records())?;

        // The unit tests are built after the search, when Ctrl-C asks for the results to be saved.
        if subcommand.contains(&"test") {
            os::shield(&mut cargo);
        }
        let output = self.clock.paused(|| cargo.logged_output()).context("cannot run cargo")?;
        let mut built = Built { artifacts: Vec::new(), broken: BTreeSet::new(), failure: None };
        let mut said = String::new();
        for message in Message::parse_stream(&output.stdout[..]) {
            match message.context("cannot read cargo's output")? {
                Message::CompilerArtifact(artifact) => built.artifacts.push(artifact),
                // The project's warnings are not this command's business.
                Message::CompilerMessage(one) if diagnostics::is_error(&one.message) => {
                    said.extend(one.message.rendered);
                    built.broken.insert(one.target.src_path);
                }
                _ => {}
            }
        }
        built.failure = (!output.status.success()).then(|| Failure {
            subcommand: subcommand.join(" "),
            said: said + &String::from_utf8_lossy(&output.stderr),
            is_early: output.stdout.is_empty(),
        });
        Ok(built)
    }

    /// Shows what cargo said, and returns the error that follows it.
    pub(super) fn explain(&self, Failure { subcommand, said, is_early }: Failure) -> anyhow::Error {
        progress::note(said.trim_end());
        if let Some(mistake) = self.options.mistake(&self.packages).filter(|_| is_early) {
            return mistake;
        }
        let host = &self.toolchain.host;
        match self.toolchain.foreign_target() {
            None => Exit::DoesNotCompile.because(
                format!("`cargo {subcommand}` fails, so nothing was written"),
                "fix the errors above, and run sbst again",
            ),
            Some(target) => Exit::DoesNotCompile.because(
                format!("`cargo {subcommand} --target {host}` fails, so nothing was written"),
                format!("sbst runs the code on this machine; put the code and the dependencies that only build for {target} under a `cfg`, or move the rest to a crate of its own{}", self.other_choices()),
            ),
        }
    }

    /// The end of some advice, which names the libraries that could be tested alone.
    pub(super) fn other_choices(&self) -> String {
        let is_the_only =
            |one: &&Package| self.packages.iter().all(|selected| selected.id == one.id);
        let others = self
            .members
            .iter()
            .filter(|one| one.targets.iter().any(is_library) && !is_the_only(one));
        let flags: Vec<_> = others.take(3).map(|one| format!("`-p {}`", one.name)).collect();
        if flags.is_empty() {
            String::new()
        } else {
            format!(". To test one library alone, give {}", flags.join(" or "))
        }
    }

    /// Whether `cargo test` gives a crate that the packages link more features than `cargo build`
    /// does, because a dev-dependency asks for them.
    pub(super) fn tests_have_more_features(&self) -> bool {
        let mut dependencies = self.packages.iter().flat_map(|package| &package.dependencies);
        if dependencies.all(|one| one.kind != DependencyKind::Development) {
            return false;
        }
        let crates = |edges| {
            let tree = ["tree", "--prefix=none", "--color=never", "--format={p} {f}", edges];
            let output = self.cargo(&tree, &self.packages).logged_output().ok()?;
            let text = String::from_utf8_lossy(&output.stdout);
            let lines = text.lines().map(|line| line.trim_end_matches(" (*)").to_owned());
            output.status.success().then(|| BTreeSet::from_iter(lines))
        };
        let (built, tested) = self.clock.paused(|| {
            util::both(
                || crates("--edges=normal,no-proc-macro"),
                || crates("--edges=normal,dev,no-proc-macro"),
            )
        });
        built.zip(tested).is_some_and(|(built, tested)| !built.is_subset(&tested))
    }
}
