//! The generated files that a project already has, and what this run will make of them.

mod authorship;
mod contents;
pub mod fingerprint;
mod gate;
pub mod header;
mod imports;
pub mod index;
mod listing;
mod subjects;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use contents::{Contents, Section};
pub use fingerprint::{Fingerprint, Fingerprints};
pub use gate::{features, gate};
pub use header::Header;
pub use imports::module_of;
pub use listing::Listings;
pub use subjects::Subjects;

use crate::analysis::Sources;
use crate::error::Exit;
use crate::project::{Revisions, TEST_MODULE, Unit, api_index};
use crate::util;

#[derive(Clone, Default)]
pub struct GeneratedFiles {
    pub files: BTreeMap<PathBuf, GeneratedFile>,
    /// The new texts of files. Nothing is written until the run has succeeded.
    pub revisions: Revisions,
    /// The files that are another shard's business.
    pub foreign: BTreeMap<PathBuf, GeneratedFile>,
    /// For each file that `--fresh` has changed, the functions that it has left only the user's
    /// tests of.
    pub restarted: BTreeMap<PathBuf, BTreeSet<String>>,
}

#[derive(Clone)]
pub struct GeneratedFile {
    pub header: Header,
    /// The file that has its `mod` line.
    pub index: PathBuf,
    /// The file's text on the disk, which is empty if this run makes it.
    pub original: String,
}

impl GeneratedFiles {
    pub fn read(unit: &Unit, sources: &Sources) -> Result<Self> {
        let inside = sources.files.iter().flat_map(|(path, file)| {
            let quoted = file
                .text
                .split('"')
                .filter(|text| text.starts_with(TEST_MODULE) && text.ends_with("/mod.rs"));
            quoted.map(|index| path.with_file_name(index))
        });
        let mut generated = Self::default();
        for index in inside.chain(unit.rlib().map(|_| api_index(unit))) {
            // An index that cannot be read must not be taken for a missing one, and written over.
            let declared = if index.exists() { util::read_text(&index)? } else { String::new() };
            for path in
                index::modules(&declared).map(|module| index.with_file_name(format!("{module}.rs")))
            {
                let original = std::fs::read_to_string(&path).unwrap_or_default();
                let Some(header) = header::read(&original) else { continue };
                if header.format > header::FORMAT {
                    let message = format!(
                        "{} has format {}, which is newer than this sbst",
                        util::shown_path(&path).display(),
                        header.format
                    );
                    return Err(Exit::Error.because(message, "install a newer sbst"));
                }
                generated
                    .files
                    .insert(path, GeneratedFile { header, index: index.clone(), original });
            }
        }
        Ok(generated)
    }

    /// Sets aside the files that `is_foreign` picks, which this run neither runs nor changes.
    pub fn leave_to_other_shards(&mut self, is_foreign: impl Fn(&GeneratedFile) -> bool) {
        (self.foreign, self.files) =
            std::mem::take(&mut self.files).into_iter().partition(|(_, file)| is_foreign(file));
    }

    pub fn is_restarted(&self, path: &Path, function: &str) -> bool {
        self.restarted.get(path).is_some_and(|functions| functions.contains(function))
    }

    /// What a generated file will hold, if it will be there.
    pub fn contents(&self, path: &Path) -> Option<Contents> {
        self.files.get(path).and_then(|_| self.text(path)).map(Contents::of)
    }

    /// Any file's text, as it will be.
    pub fn text(&self, path: &Path) -> Option<String> {
        let kept = || self.files.get(path).map(|file| file.original.clone());
        self.revisions
            .get(path)
            .cloned()
            .unwrap_or_else(|| kept().or_else(|| std::fs::read_to_string(path).ok()))
    }

    /// Whether the file or the folder of a module will be there.
    pub fn has_module(&self, index: &Path, module: &str) -> bool {
        let file = index.with_file_name(format!("{module}.rs"));
        self.revisions.get(&file).map_or_else(|| file.exists(), Option::is_some)
            || index.with_file_name(module).exists()
    }

    /// The text of an index with these modules too, and without those that are gone.
    pub fn index_with(&self, index: &Path, modules: &[&str], opening: &str) -> String {
        let old = self.text(index).unwrap_or_else(|| opening.into());
        let has_paths = old.contains("#[path");
        index::with_modules(&old, modules, |module| !has_paths && !self.has_module(index, module))
    }

    /// The generated files that will be there, with their texts.
    pub fn remaining(&self) -> impl Iterator<Item = (&Path, &GeneratedFile, String)> {
        self.files.iter().filter_map(|(path, file)| Some((path.as_path(), file, self.text(path)?)))
    }

    /// Drops the generated files that `is_unwanted` picks, and the lines that declare them.
    pub fn discard(&mut self, is_unwanted: impl Fn(&Path, &GeneratedFile) -> bool) {
        let unwanted: Vec<_> =
            self.files.iter().filter(|(path, file)| is_unwanted(path, file)).collect();
        self.revisions.extend(unwanted.iter().map(|(path, _)| ((*path).clone(), None)));
        for index in BTreeSet::from_iter(unwanted.into_iter().map(|(_, file)| &file.index)) {
            self.revisions.insert(index.clone(), Some(self.index_with(index, &[], "")));
        }
    }

    /// Moves a file to `module`, if that is free and its index has nothing that could name the old one.
    /// Returns whether it has moved.
    pub fn relocate(&mut self, path: &Path, module: &str) -> bool {
        let file = GeneratedFile { original: String::new(), ..self.files[path].clone() };
        let is_plain = self.text(&file.index).is_some_and(|index| index::is_plain(&index));
        if !is_plain || self.has_module(&file.index, module) {
            return false;
        }
        let new = path.with_file_name(format!("{module}.rs"));
        self.revisions.extend([(new.clone(), self.text(path)), (path.into(), None)]);
        self.revisions
            .insert(file.index.clone(), Some(self.index_with(&file.index, &[module], "")));
        let header = file.header.clone();
        self.files.entry(new).or_insert(file).header = header;
        true
    }

    /// Fails if a generated file was edited during the run, so that the edit is not written over.
    pub fn check_unchanged(&self, path: &Path) -> Result<()> {
        let is_same = self
            .files
            .get(path)
            .is_none_or(|file| std::fs::read_to_string(path).unwrap_or_default() == file.original);
        ensure!(
            is_same,
            "{} changed while sbst was running, so nothing was written",
            path.display()
        );
        Ok(())
    }
}
