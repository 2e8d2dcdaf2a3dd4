//! Asks git which files differ from a revision, and what they held then.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::repository::{GITLINK, Repository, path};
use crate::error::Exit;

/// A working tree, and the commit that it is compared with.
pub struct Base {
    repository: Repository,
    commit: String,
}

/// The contents of each changed file at the base. A new file has none.
pub type OldFiles = BTreeMap<PathBuf, Option<Blob>>;

pub enum Blob {
    Committed(Repository, String),
    /// The file of a copy of the earlier version.
    Copied(PathBuf),
}

impl Repository {
    /// A shallow clone hides the parents of its oldest commits, but those still name them.
    fn is_hidden_parent(&self, commit: &str) -> bool {
        let names_it = |oldest: &str| {
            let text = self.ask(&["cat-file", "commit", oldest]).unwrap_or_default();
            let mut headers = text.lines().take_while(|line| !line.is_empty());
            headers.any(|line| line.strip_prefix("parent ") == Some(commit))
        };
        self.ask(&["rev-list", "--max-parents=0", "HEAD"])
            .is_ok_and(|all| all.lines().any(names_it))
    }

    /// Adds the files that differ from a commit. Without a commit, every file is new.
    fn add_changes(&self, commit: Option<&str>, files: &mut OldFiles) -> Result<(), String> {
        let which = if commit.is_some() { "--others" } else { "--cached" };
        let new = self.bytes(&["ls-files", "-z", "--others", which, "--exclude-standard"])?;
        let mut entries: BTreeMap<_, Option<(bool, String)>> = new
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty())
            .map(|name| (self.top.join(path(name)), None))
            .collect();
        if let Some(commit) = commit {
            let raw = self.bytes(&[
                "diff",
                "--raw",
                "-z",
                "--no-abbrev",
                "--no-renames",
                "--ignore-submodules=none",
                commit,
                "--",
            ])?;
            let fields: Vec<_> = raw.split(|&byte| byte == 0).collect();
            for entry in fields.chunks_exact(2) {
                let about = String::from_utf8_lossy(entry[0]);
                let [mode, _, id, _, status] =
                    about.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..]
                else {
                    return Err(format!("`git diff --raw` has printed `{about}`"));
                };
                entries.insert(
                    self.top.join(path(entry[1])),
                    (status != "A").then(|| (mode == GITLINK, id.into())),
                );
            }
        }
        for (path, old) in entries {
            if path.join(".git").exists() {
                let inner = self.submodule(path);
                let commit = old.and_then(|(_, id)| inner.commit(&id).ok());
                inner.add_changes(commit.as_deref(), files)?;
            } else {
                let old = old.filter(|(is_submodule, _)| !is_submodule);
                files.insert(path, old.map(|(_, id)| Blob::Committed(self.clone(), id)));
            }
        }
        Ok(())
    }
}

impl Base {
    /// The commit at which the work since `revision` started, so that what others have added to
    /// that branch since then does not count.
    pub fn find(folder: &Path, revision: &str) -> Result<Self> {
        let unknown = |said| {
            let help = "--in-diff takes a branch, tag or commit of the project's git repository; in CI, fetch it and its history first";
            Exit::Usage.because(format!("cannot find the revision `{revision}`: {said}"), help)
        };
        let repository = Repository::around(folder).map_err(unknown)?;
        let named = repository.commit(revision).map_err(unknown)?;
        let commit = match repository.ask(&["merge-base", &named, "HEAD"]) {
            Ok(commit) => commit,
            Err(_) if repository.is_shallow() && !repository.is_hidden_parent(&named) => {
                return Err(Exit::Usage.because(
                    format!("this shallow clone lacks the commit at which the work since `{revision}` started"),
                    "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`",
                ));
            }
            Err(_) => named,
        };
        Ok(Self { repository, commit })
    }

    /// The files that may differ, by their real paths, with untracked ones and those of submodules.
    pub fn old_files(&self) -> Result<OldFiles> {
        let mut files = OldFiles::new();
        self.repository.add_changes(Some(&self.commit), &mut files).map_err(failed)?;
        Ok(files)
    }
}

impl Blob {
    pub fn read(&self) -> Result<Vec<u8>> {
        match self {
            Self::Committed(repository, id) => {
                repository.bytes(&["cat-file", "blob", id]).map_err(failed)
            }
            Self::Copied(file) => {
                std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))
            }
        }
    }
}

fn failed(said: String) -> anyhow::Error {
    anyhow!("{said}").context("git cannot tell what has changed")
}
