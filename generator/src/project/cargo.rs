//! Runs cargo.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand, Package};
use wildmatch::WildMatch;

use super::{Project, diagnostics, wrapper};
use crate::error::Exit;
use crate::os;
use crate::progress::{self, Logged};

/// The flags that mean what they mean to cargo.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Cargo's options")]
pub struct CargoOptions {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Package to test
    #[arg(short, long, value_name = "NAME")]
    package: Vec<String>,
    /// Test every package in the workspace
    #[arg(long, conflicts_with = "package")]
    workspace: bool,
    /// Test this binary, and not the library
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// Features to activate, separated by spaces or commas
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Activate all features
    #[arg(long)]
    all_features: bool,
    /// Do not activate the `default` feature
    #[arg(long)]
    no_default_features: bool,
    /// Do not use the network
    #[arg(long)]
    pub offline: bool,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    locked: bool,
}

impl CargoOptions {
    /// The options for the project in a folder.
    pub fn of(folder: &Path, features: Vec<String>) -> Self {
        Self { manifest_path: Some(folder.join("Cargo.toml")), features, ..Self::default() }
    }

    /// Whether a build that failed was given a binary or a feature that the packages lack.
    ///
    /// The metadata has no features of dependencies. An unknown one makes cargo fail before it
    /// prints any message of the build, so one is suspected if cargo `was_silent`.
    fn name_something_unknown(&self, packages: &[Package], was_silent: bool) -> bool {
        let targets = || packages.iter().flat_map(|package| &package.targets);
        let is_binary = |name: &String| {
            targets().any(|target| target.is_bin() && WildMatch::new(name).matches(&target.name))
        };
        let has = |package: &Package, feature: &str| {
            feature == "default" || package.features.contains_key(feature)
        };
        let is_feature = |name: &str| match name.split_once('/') {
            Some((owner, feature)) => {
                match packages.iter().find(|package| package.name.as_str() == owner) {
                    Some(package) => has(package, feature),
                    None => !was_silent,
                }
            }
            None => packages.iter().any(|package| has(package, name)),
        };
        let lists = self.features.iter().flat_map(|list| list.split([' ', ',']));
        !(self.bin.iter().all(is_binary) && lists.filter(|name| !name.is_empty()).all(is_feature))
    }
}

fn command() -> Command {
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

pub fn selected_packages(options: &CargoOptions, metadata: &Metadata) -> Result<Vec<Package>> {
    let members = metadata.workspace_packages();
    let named = |name: &String| {
        let found = members.iter().find(|package| package.name.as_str() == name);
        found.map(|&package| package.clone()).ok_or_else(|| {
            let names: Vec<_> = members.iter().map(|package| package.name.as_str()).collect();
            let message = format!("the workspace has no package called `{name}`");
            Exit::Usage.because(message, format!("it has: {}", names.join(", ")))
        })
    };
    match (options.workspace, options.package.is_empty()) {
        (true, _) => Ok(members.into_iter().cloned().collect()),
        (false, true) => Ok(metadata.workspace_default_packages().into_iter().cloned().collect()),
        (false, false) => options.package.iter().map(named).collect(),
    }
}

/// Runs a cargo command that compiles, and returns what it made or found fresh.
pub fn build(
    project: &Project,
    packages: &[Package],
    subcommand: &[&str],
    selection: &[String],
) -> Result<Vec<Artifact>> {
    let options = &project.options;
    let mut cargo = command();
    cargo.args(subcommand).args(selection).args([
        "--profile=test",
        "--quiet",
        "--message-format=json",
    ]);
    cargo.arg("--target-dir").arg(project.folder.join("cargo"));
    // A dependency that aborts on panic could not be linked with code that unwinds.
    cargo.args(["--config", "profile.dev.panic='unwind'", "--config", "profile.test.debug=false"]);
    if let Some(path) = &options.manifest_path {
        cargo.arg("--manifest-path").arg(path);
    }
    cargo.args(packages.iter().map(|package| format!("--package={}", package.id)));
    cargo.args(options.features.iter().map(|features| format!("--features={features}")));
    let switches = [
        ("--all-features", options.all_features),
        ("--no-default-features", options.no_default_features),
        ("--offline", options.offline),
        ("--locked", options.locked),
    ];
    cargo.args(switches.iter().filter(|(_, on)| *on).map(|(flag, _)| flag));
    wrapper::install(&mut cargo, &project.records())?;

    // The unit tests are built after the search, when Ctrl-C asks for the results to be saved.
    if subcommand.contains(&"test") {
        os::shield(&mut cargo);
    }
    let output = project.clock.paused(|| cargo.stdin(Stdio::null()).logged_output());
    let output = output.context("cannot run cargo")?;
    let mut artifacts = Vec::new();
    let mut errors = String::new();
    for message in Message::parse_stream(&output.stdout[..]) {
        match message.context("cannot read cargo's output")? {
            Message::CompilerArtifact(artifact) => artifacts.push(artifact),
            // The project's warnings are not this command's business.
            Message::CompilerMessage(said) if diagnostics::is_error(&said.message) => {
                errors.extend(said.message.rendered);
            }
            _ => {}
        }
    }
    if output.status.success() {
        return Ok(artifacts);
    }
    progress::note(format!("{errors}{}", String::from_utf8_lossy(&output.stderr)).trim_end());
    if options.name_something_unknown(packages, output.stdout.is_empty()) {
        return Err(Exit::Usage.because(
            "cargo does not accept these options",
            "correct the name of that feature or binary",
        ));
    }
    let message = format!("`cargo {}` fails, so nothing was written", subcommand.join(" "));
    Err(Exit::DoesNotCompile.because(message, "fix the errors above, and run sbst again"))
}
