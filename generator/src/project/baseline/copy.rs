//! The copy of a baseline's files. One that is already right keeps its time, so cargo sees no change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::{DirEntry, WalkDir};

use crate::project::Mirror;
use crate::project::git::{Revision, Tree};
use crate::util::{self, real};

pub struct Copy {
    pub folder: PathBuf,
    /// The folder that was copied.
    pub source: PathBuf,
    /// The baseline's own files, by their paths in the copy.
    pub files: BTreeSet<PathBuf>,
}

impl Copy {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, source: PathBuf::new(), files: BTreeSet::new() }
    }

    pub fn path(&self, original: &Path) -> PathBuf {
        Mirror::path_in(&self.folder, original)
    }

    pub fn export(&mut self, revision: &Revision, indexes: &Path) -> Result<()> {
        self.start(revision.top())?;
        self.files = revision.export(&self.path(&self.source), indexes)?;
        Ok(())
    }

    /// Copies a folder, but not the paths that are `left_out`, nor what git ignores, which may be secret.
    pub fn folder(&mut self, source: &Path, left_out: &[PathBuf], scratch: &Path) -> Result<()> {
        self.start(source)?;
        let tree = Tree::around(source, source, scratch);
        let is_wanted = |entry: &DirEntry| {
            let is_ignored = tree.ignores(&real(entry.path())) && entry.file_name() != "Cargo.lock";
            !is_ignored && !left_out.iter().any(|path| path == entry.path())
        };
        // A link that leads nowhere, or in a circle, is no part of a crate.
        let entries =
            WalkDir::new(source).follow_links(true).into_iter().filter_entry(is_wanted).flatten();
        let originals =
            Vec::from_iter(entries.filter(|it| it.file_type().is_file()).map(DirEntry::into_path));
        self.files = originals.iter().map(|it| self.path(it)).collect();
        let root = self.path(source);
        for old in WalkDir::new(&root).contents_first(true).into_iter().flatten() {
            if old.file_type().is_dir() {
                // It stays if anything is left in it.
                let _ = std::fs::remove_dir(old.path());
            } else if !self.files.contains(old.path()) && old.path() != root.join("Cargo.lock") {
                std::fs::remove_file(old.path())?;
            }
        }
        for original in originals {
            let (copy, unreadable) =
                (self.path(&original), || format!("cannot read {}", original.display()));
            util::write_if_other(&copy, &std::fs::read(&original).with_context(unreadable)?)?;
            // A build script may run one of the package's scripts.
            if !original.metadata()?.permissions().readonly() {
                std::fs::set_permissions(copy, original.metadata()?.permissions())?;
            }
        }
        Ok(())
    }

    /// Forgets the copy of any other folder. That may have links to this one, which no write must follow.
    fn start(&mut self, source: &Path) -> Result<()> {
        self.source = source.into();
        let (stamp, name) =
            (self.folder.with_extension("source"), source.as_os_str().as_encoded_bytes());
        if std::fs::read(&stamp).ok().as_deref() != Some(name) {
            util::fresh_folder(&self.folder)?;
            util::write(&stamp, name)?;
        }
        Ok(())
    }
}
