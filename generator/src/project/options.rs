//! The flags that choose packages, crates and features.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::{Metadata, Package, Target};
use wildmatch::WildMatch;

use super::unit::is_library;
use crate::error::Exit;

/// The flags that mean what they mean to cargo.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Cargo's options")]
pub struct CargoOptions {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub(super) manifest_path: Option<PathBuf>,
    /// Package to test
    #[arg(short, long, value_name = "NAME")]
    pub(super) package: Vec<String>,
    /// Test every package in the workspace
    #[arg(long, conflicts_with = "package")]
    workspace: bool,
    /// Test the library, and no binary
    #[arg(long)]
    pub(super) lib: bool,
    /// Test this binary, and not the library
    #[arg(long, value_name = "NAME")]
    pub(super) bin: Vec<String>,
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

    /// The same options for another version of some packages, less what that does not have.
    pub(super) fn for_other_version(&self, manifest: PathBuf, packages: &[Package]) -> Self {
        let exists = |name: &&str| {
            let first = name.split(['/', '?']).next().unwrap_or_default();
            packages.iter().any(|package| {
                let mut dependencies = package.dependencies.iter();
                let own = name.strip_prefix(&format!("{}/", package.name)).unwrap_or(name);
                package.features.contains_key(own)
                    || dependencies.any(|it| it.rename.as_ref().unwrap_or(&it.name) == first)
            })
        };
        let features = self.features.iter().flat_map(|list| list.split([' ', ',']));
        let targets = packages.iter().flat_map(|package| &package.targets);
        let binaries = targets.filter(|it| it.is_bin() && self.names(it));
        Self {
            manifest_path: Some(manifest),
            features: features.filter(exists).map(String::from).collect(),
            bin: binaries.map(|it| it.name.clone()).collect(),
            locked: false,
            ..self.clone()
        }
    }

    pub(super) fn selected_packages(&self, metadata: &Metadata) -> Result<Vec<Package>> {
        let members = metadata.workspace_packages();
        let named = |name: &String| {
            let found = members.iter().find(|package| package.name.as_str() == name);
            found.map(|&package| package.clone()).ok_or_else(|| {
                let names: Vec<_> = members.iter().map(|package| package.name.as_str()).collect();
                let message = format!("the workspace has no package called `{name}`");
                Exit::Usage.because(message, format!("it has: {}", names.join(", ")))
            })
        };
        match (self.workspace, self.package.is_empty()) {
            (true, _) => Ok(members.into_iter().cloned().collect()),
            (false, true) => {
                Ok(metadata.workspace_default_packages().into_iter().cloned().collect())
            }
            (false, false) => self.package.iter().map(named).collect(),
        }
    }

    /// The flags that choose features.
    pub(super) fn feature_flags(&self) -> Vec<String> {
        let named = self.features.iter().map(|features| format!("--features={features}"));
        let switches = [
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
        ];
        named.chain(given(switches)).collect()
    }

    /// The flags for any cargo command that resolves the dependencies of the `packages`.
    pub(super) fn flags_for(&self, packages: &[Package]) -> Vec<String> {
        let packages = packages.iter().map(|package| format!("--package={}", package.id));
        let switches = given([("--offline", self.offline), ("--locked", self.locked)]);
        packages.chain(self.feature_flags()).chain(switches).collect()
    }

    /// Whether `--lib` or `--bin` names a crate.
    pub(super) fn names(&self, target: &Target) -> bool {
        let is_named = |name: &String| WildMatch::new(name).matches(&target.name);
        (self.lib && is_library(target)) || (target.is_bin() && self.bin.iter().any(is_named))
    }

    /// The mistake in these options, if cargo has refused them before it compiled anything.
    pub(super) fn mistake(&self, packages: &[Package]) -> Option<anyhow::Error> {
        let targets = || packages.iter().flat_map(|package| &package.targets);
        let is_binary = |name: &String| {
            targets().any(|target| target.is_bin() && WildMatch::new(name).matches(&target.name))
        };
        let has = |package: &Package, feature: &str| {
            feature == "default" || package.features.contains_key(feature)
        };
        // The metadata has no features of dependencies, so any of those may be the unknown one.
        let is_feature = |name: &str| match name.split_once('/') {
            Some((owner, feature)) => {
                packages.iter().any(|it| it.name.as_str() == owner && has(it, feature))
            }
            None => packages.iter().any(|package| has(package, name)),
        };
        let lists = self.features.iter().flat_map(|list| list.split([' ', ',']));
        let help = if !self.bin.iter().all(is_binary)
            || !lists.filter(|name| !name.is_empty()).all(is_feature)
        {
            "correct the name of that feature or binary".into()
        } else if self.lib && !targets().any(is_library) {
            "leave out --lib".into()
        } else {
            targets().filter(|target| self.names(target)).find_map(needs_features)?
        };
        Some(Exit::Usage.because("cargo does not accept these options", help))
    }
}

fn given(switches: [(&str, bool); 2]) -> impl Iterator<Item = String> {
    switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into())
}

/// The advice for a binary that cargo leaves out for its `required-features`.
pub(super) fn needs_features(binary: &Target) -> Option<String> {
    let features = binary.required_features.join(",");
    (!features.is_empty())
        .then(|| format!("the binary `{}` needs `--features {features}`", binary.name))
}
