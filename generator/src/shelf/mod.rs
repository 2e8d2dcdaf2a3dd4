//! The generated files that a project already has, and what this run will make of them.

pub mod fingerprint;
pub mod header;
pub mod index;
mod outline;
mod tokens;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

pub use outline::{Import, Leaf, Namespace, Outline, TestItem, extent, start_with_comments};
pub use tokens::{Token, tokens};

use crate::error::Exit;
use crate::project::Unit;
use crate::source::Sources;
use crate::util;

/// The test target for the public API.
pub const TEST_TARGET: &str = "sbst_generated";
/// The module, and the folder, for tests inside the crate.
pub const TEST_MODULE: &str = "sbst_tests";

/// The whole new text of each file, or none for one that is removed.
pub type Revisions = BTreeMap<PathBuf, Option<String>>;

#[derive(Clone, Default)]
pub struct GeneratedFiles {
    pub files: BTreeMap<PathBuf, GeneratedFile>,
    /// Nothing is written until the run has succeeded.
    pub revisions: Revisions,
    /// The files that are another shard's business.
    pub foreign: Vec<PathBuf>,
    /// The files that `--fresh` has left only the user's parts of.
    pub restarted: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct GeneratedFile {
    /// The function that it tests.
    pub label: String,
    /// The file that declares it.
    pub index: PathBuf,
    /// Its text on the disk, which is empty if this run makes it.
    pub original: String,
}

/// The root of the test target for a library's public API.
pub fn api_index(unit: &Unit) -> PathBuf {
    unit.package_root().join("tests").join(TEST_TARGET).join("main.rs")
}

/// Tests made with other features than the default ones must not break a plain `cargo test`.
pub fn gate(unit: &Unit) -> String {
    features(unit).map(|features| format!("#![cfg({features})]\n")).unwrap_or_default()
}

/// The predicate of `cfg` for this build, unless it has the default features.
pub fn features(unit: &Unit) -> Option<String> {
    let features = unit.unusual_features.iter().map(|(name, on)| match on {
        true => format!("feature = {name:?}"),
        false => format!("not(feature = {name:?})"),
    });
    match &features.collect::<Vec<_>>()[..] {
        [] => None,
        [only] => Some(only.clone()),
        several => Some(format!("all({})", several.join(", "))),
    }
}

/// Whether a file was made for the features of this build.
pub fn has_gate_of(text: &str, unit: &Unit) -> bool {
    Outline::of(text)
        .zip(Outline::of(&gate(unit)))
        .is_some_and(|(own, wanted)| own.gate == wanted.gate)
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
        for index in inside.chain(unit.rlib.as_ref().map(|_| api_index(unit))) {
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
                generated.files.insert(
                    path,
                    GeneratedFile { label: header.label, index: index.clone(), original },
                );
            }
        }
        Ok(generated)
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
        index::with_modules(&old, modules, |module| {
            !old.contains("#[path") && !self.has_module(index, module)
        })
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
        for (_, file) in unwanted {
            self.revisions.insert(file.index.clone(), Some(self.index_with(&file.index, &[], "")));
        }
    }

    /// Gives a file a new text, and moves it to `module` if that is free. Returns its path.
    pub fn relocate(&mut self, path: &Path, text: String, module: Option<&str>) -> PathBuf {
        let file = GeneratedFile { original: String::new(), ..self.files[path].clone() };
        let is_plain = self.text(&file.index).is_some_and(|index| index::is_plain(&index));
        let Some(module) = module.filter(|name| is_plain && !self.has_module(&file.index, name))
        else {
            self.revisions.insert(path.into(), Some(text));
            return path.into();
        };
        let new = path.with_file_name(format!("{module}.rs"));
        self.revisions.extend([(path.into(), None), (new.clone(), Some(text))]);
        self.revisions
            .insert(file.index.clone(), Some(self.index_with(&file.index, &[module], "")));
        let label = file.label.clone();
        self.files.entry(new.clone()).or_insert(file).label = label;
        new
    }

    /// A generated file that was edited during the run must not be written over.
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
