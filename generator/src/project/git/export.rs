//! Writes the files of a revision into a folder, and leaves the user's checkout and index alone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};

use super::repository::{GITLINK, Repository, path};
use super::run;
use crate::error::Exit;
use crate::util;

/// The user's settings for their own checkout, which must not hold for this one.
const SETTINGS: [&str; 5] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "submodule.recurse=false",
];

pub struct Revision {
    repository: Repository,
    commit: String,
}

impl Revision {
    pub fn find(folder: &Path, name: &str) -> Result<Self> {
        let repository = Repository::around(folder).map_err(|said| {
            Exit::Usage.because(
                format!("cannot find the revision `{name}`: {said}"),
                "without git, give --baseline-version or --baseline-root",
            )
        })?;
        let commit = repository.commit(name).map_err(|_| match repository.is_shallow() {
            true => Exit::Usage.because(
                format!("this shallow clone has no revision `{name}`"),
                "fetch it, as with `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`",
            ),
            false => Exit::Usage.because(
                format!("the repository has no revision `{name}`"),
                "give --baseline-rev a branch, a tag or a commit; a remote's branch is written as `origin/main`",
            ),
        })?;
        Ok(Self { repository, commit })
    }

    /// The root of the user's working tree.
    pub fn top(&self) -> &Path {
        &self.repository.top
    }

    /// Makes `copy` hold the revision with its submodules, and returns the files' paths there.
    ///
    /// The copy has indexes of its own in `indexes`, so a file that is already right is not touched,
    /// and cargo need not compile it again.
    pub fn export(&self, copy: &Path, indexes: &Path) -> Result<BTreeSet<PathBuf>> {
        let failed = |said| anyhow!("{said}").context("git cannot write out the baseline");
        let Self { repository, commit } = self;
        let index = indexes
            .join(format!("{:016x}", util::stable_hash(copy.as_os_str().as_encoded_bytes())));
        [copy, indexes].into_iter().try_for_each(std::fs::create_dir_all)?;
        // Only a run that was killed leaves one, as runs take turns.
        let _ = std::fs::remove_file(index.with_extension("lock"));
        let folder = repository.bytes(&["rev-parse", "--absolute-git-dir"]).map_err(failed)?;
        let mut git = repository.git();
        git.env("GIT_DIR", path(&folder)).env("GIT_WORK_TREE", copy).env("GIT_INDEX_FILE", index);
        git.current_dir(copy).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        run(git.args(["read-tree", "--reset", "-u", commit])).map_err(failed)?;

        let mut files = BTreeSet::new();
        let listing =
            repository.bytes(&["ls-tree", "-r", "-z", "--full-tree", commit]).map_err(failed)?;
        for entry in listing.split(|&byte| byte == 0) {
            let Some(tab) = entry.iter().position(|&byte| byte == b'\t') else { continue };
            let (about, name) = (String::from_utf8_lossy(&entry[..tab]), path(&entry[tab + 1..]));
            match about.split(' ').collect::<Vec<_>>()[..] {
                [GITLINK, _, id] => files.extend(self.export_submodule(name, id, copy, indexes)?),
                _ => drop(files.insert(copy.join(name))),
            }
        }
        Ok(files)
    }

    /// A submodule that is not checked out is taken not to be needed.
    fn export_submodule(
        &self,
        name: &Path,
        id: &str,
        copy: &Path,
        indexes: &Path,
    ) -> Result<BTreeSet<PathBuf>> {
        let top = self.top().join(name);
        if !top.join(".git").exists() {
            return Ok(BTreeSet::new());
        }
        let repository = self.repository.submodule(top);
        let commit = repository.commit(id).map_err(|_| {
            Exit::Usage.because(
                format!("the submodule {} lacks the baseline's commit {id}", name.display()),
                "run `git fetch` in it, with --unshallow if it is shallow",
            )
        })?;
        Self { repository, commit }.export(&copy.join(name), indexes)
    }
}
