//! Opens an earlier version of the project, as a copy under `target/sbst`.
//!
//! The copy is under its own absolute path, as in a mirror, so that paths out of it can be served.

mod copy;
mod manifests;
mod published;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use cargo_metadata::semver::Version;
use cargo_metadata::{Metadata, Package};

use super::git::Revision;
use super::{CargoOptions, Project, cargo};
use crate::error::Exit;
use crate::util::real;
use crate::{os, util};
use copy::Copy;

/// The version that the project is compared with.
#[derive(Clone)]
pub enum Baseline {
    Revision(String),
    Published(Version),
    Folder(PathBuf),
    /// The project itself, with these texts for some of its files.
    Patched(BTreeMap<PathBuf, String>),
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Revision(name) => f.write_str(name),
            Self::Published(version) => write!(f, "{version}"),
            Self::Folder(folder) => write!(f, "{}", folder.display()),
            Self::Patched(_) => f.write_str("patched"),
        }
    }
}

/// A baseline's files, before cargo has read them.
pub struct BaselineFiles {
    folder: PathBuf,
    copy: Copy,
    /// The folder of the copy's root manifest.
    root: PathBuf,
    /// The manifest in the copy that the user has named, or else the root's.
    manifest: PathBuf,
}

impl Project {
    /// Brings the copy of a baseline up to date.
    pub fn copy_baseline(&self, baseline: &Baseline) -> Result<BaselineFiles> {
        let kind = match baseline {
            Baseline::Revision(_) => "revision",
            Baseline::Published(_) => "published",
            Baseline::Folder(_) => "folder",
            Baseline::Patched(_) => "patched",
        };
        let folder = self.folder.join("baseline").join(kind);
        let mut copy = Copy::new(folder.join("files"));
        let (root, manifest) = match baseline {
            Baseline::Revision(name) => {
                let revision = Revision::find(&self.root, name)?;
                copy.export(&revision, &folder.join("indexes"))?;
                let root = self.root_in(&copy).ok_or_else(|| {
                    Exit::Usage.because(
                        format!("`{name}` has no Cargo.toml in {}", self.root.display()),
                        "give --baseline-rev a revision that has this project, or check one out and give --baseline-root",
                    )
                })?;
                (root.clone(), root.join("Cargo.toml"))
            }
            Baseline::Published(version) => {
                let source = self.download(version, &folder.join("download"))?;
                // A library's users never get its lock file.
                copy.folder(&source, &[source.join("Cargo.lock")], &folder.join("git"))?;
                (copy.path(&source), copy.path(&source).join("Cargo.toml"))
            }
            Baseline::Folder(given) => {
                let manifest =
                    real(&if given.is_file() { given.clone() } else { given.join("Cargo.toml") });
                let found = read(&manifest).map_err(|said| {
                    Exit::Usage.because(
                        format!("cannot read the baseline in {}: {said}", given.display()),
                        "give --baseline-root the folder that has the other version's Cargo.toml",
                    )
                })?;
                let root = real(found.workspace_root.as_ref());
                let built =
                    [found.target_directory.as_ref(), self.target_folder.as_path()].map(real);
                copy.folder(&root, &built, &folder.join("git"))?;
                (copy.path(&root), copy.path(&manifest))
            }
            Baseline::Patched(texts) => {
                let root = real(&self.root);
                copy.folder(&root, &[real(&self.target_folder)], &folder.join("git"))?;
                for (file, text) in texts {
                    let inside = file
                        .strip_prefix(&self.root)
                        .context("the file is outside the workspace")?;
                    util::write_if_other(&copy.path(&root.join(inside)), text.as_bytes())?;
                }
                (copy.path(&root), copy.path(&root.join("Cargo.toml")))
            }
        };
        Ok(BaselineFiles { folder, copy, root, manifest })
    }

    /// The workspace's root in a revision. A package may have had no workspace around it then.
    fn root_in(&self, copy: &Copy) -> Option<PathBuf> {
        let packages =
            self.packages.iter().filter_map(|it| it.manifest_path.as_std_path().parent());
        let mut roots =
            [self.root.as_path()].into_iter().chain(packages).map(|it| copy.path(&real(it)));
        roots.find(|root| copy.files.contains(&root.join("Cargo.toml")))
    }

    /// The baseline as a project. It has those of the selected packages that it knows.
    ///
    /// `ignored` has a text for each file that is compiled in, and that git ignores.
    pub fn open_baseline(
        &self,
        BaselineFiles { folder, copy, root, manifest }: BaselineFiles,
        ignored: &BTreeMap<PathBuf, Vec<u8>>,
    ) -> Result<Self> {
        // With the same lock file, a dependency differs only where the manifests make it.
        let lock = self.root.join("Cargo.lock");
        let lock = std::fs::read(&lock).ok().map(|text| (lock, text));
        for (file, contents) in lock.iter().map(|(file, text)| (file, text)).chain(ignored) {
            let inside = file
                .strip_prefix(&self.root)
                .ok()
                .filter(|_| !file.starts_with(&self.target_folder));
            if let Some(file) = inside.map(|it| root.join(it)).filter(|it| !copy.files.contains(it))
            {
                util::write_if_other(&file, contents)?;
            }
        }
        manifests::keep_apart(&root.join("Cargo.toml"), &copy.folder)?;
        manifests::link_outer_packages(&copy)?;

        let metadata = read(&manifest).map_err(|said| {
            Exit::DoesNotCompile.because(
                format!("cargo cannot read the baseline: {said}"),
                "choose a baseline that builds",
            )
        })?;
        let packages = self.counterparts(&metadata);
        let lock = folder.join("lock");
        util::write(&lock, "")?;
        Ok(Self {
            options: self.options.for_other_version(manifest, &packages),
            packages,
            toolchain: self.toolchain.clone(),
            root: metadata.workspace_root.into(),
            members: metadata.packages,
            target_folder: folder.join("work"),
            opened: Instant::now(),
            clock: util::Clock::start(),
            common: self.common.clone(),
            folder: folder.join("work"),
            _lock: os::lock(&lock, || ()).context("cannot lock the target folder")?,
        })
    }

    /// A package is known by its name, unless each version has just one.
    fn counterparts(&self, baseline: &Metadata) -> Vec<Package> {
        let is_alone = self.members.len() == 1 && baseline.packages.len() == 1;
        let is_selected =
            |old: &&Package| is_alone || self.packages.iter().any(|it| it.name == old.name);
        baseline.packages.iter().filter(is_selected).cloned().collect()
    }
}

fn read(manifest: &Path) -> Result<Metadata, String> {
    let options = CargoOptions::of(manifest.parent().unwrap_or(manifest), Vec::new());
    cargo::metadata(&options).map_err(|error| error.to_string())
}
