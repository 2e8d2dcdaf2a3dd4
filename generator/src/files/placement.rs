//! Chooses the file for each function's new tests.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::codegen;
use crate::existing::generated::{header, index};
use crate::existing::{Contents, GeneratedFiles, Subjects};
use crate::project::{self, Unit};
use crate::util;

/// An index, and the label of a function or a subject.
type Key = (PathBuf, String);

pub struct Placement<'a> {
    unit: &'a Unit,
    generated: &'a GeneratedFiles,
    subjects: &'a Subjects,
    /// The file that has each function's section.
    sections: BTreeMap<Key, PathBuf>,
    /// The file of each subject.
    files: BTreeMap<Key, PathBuf>,
    /// The files that are some subject's, whether or not they are there.
    taken: BTreeSet<PathBuf>,
}

impl<'a> Placement<'a> {
    /// Knows the files that can take tests of this build. A file of format 1 or 2 takes none.
    pub fn new(unit: &'a Unit, generated: &'a GeneratedFiles, subjects: &'a Subjects) -> Self {
        let (sections, files, taken) = Default::default();
        let mut placement = Self { unit, generated, subjects, sections, files, taken };
        let mut all: Vec<_> = generated.files.iter().chain(&generated.foreign).collect();
        all.retain(|(_, file)| !file.header.is_of_one_function());
        // A subject keeps the name of a file that this run has emptied, unless it has another file.
        let is_gone = |path: &Path| generated.revisions.get(path) == Some(&None);
        all.sort_by_key(|(path, _)| (is_gone(path), *path));
        for (path, file) in all {
            let contents = Contents::of(generated.text(path).unwrap_or(file.original.clone()));
            if !contents.has_gate_of(unit) || placement.imports_an_ambiguous_trait(&contents) {
                continue;
            }
            let key = |label: &str| (file.index.clone(), label.to_owned());
            placement.files.entry(key(&file.header.label)).or_insert_with(|| path.clone());
            placement.taken.insert(path.clone());
            for function in contents.functions().filter(|_| !is_gone(path)) {
                placement.sections.entry(key(function)).or_insert_with(|| path.clone());
            }
        }
        placement
    }

    /// The file in which a function has tests already, or else that of its subject.
    pub fn file_of_function(&mut self, index: &Path, function: &str) -> PathBuf {
        let own = self.sections.get(&(index.into(), function.into())).cloned();
        own.unwrap_or_else(|| self.file_of_subject(index, function))
    }

    /// The file of a function's module or type. A new one gets the first name that is free.
    pub fn file_of_subject(&mut self, index: &Path, function: &str) -> PathBuf {
        let subject = self.subjects.subject(function);
        let key = (index.into(), util::printable(&subject.label()));
        if let Some(path) = self.files.get(&key) {
            return path.clone();
        }
        let name = self.subjects.file_name(&subject);
        let name = if self.hides_the_crate(index, &name) { name + "_tests" } else { name };
        let path_of = |name: &str| index.with_file_name(format!("{name}.rs"));
        let is_free = |name: &String| {
            !self.taken.contains(&path_of(name))
                && (!self.generated.has_module(index, name) || self.is_new(&path_of(name), &key.1))
        };
        let path = path_of(&codegen::numbered(&name).find(is_free).unwrap_or_default());
        self.taken.insert(path.clone());
        self.files.insert(key, path.clone());
        path
    }

    /// Whether a file is this subject's, though no index declared it when the files were read.
    /// Another shard may have written it since.
    fn is_new(&self, path: &Path, subject: &str) -> bool {
        let is_known =
            self.generated.files.contains_key(path) || self.generated.foreign.contains_key(path);
        self.generated.text(path).filter(|_| !is_known).is_some_and(|text| {
            header::read(&text).is_some_and(|it| it.label == subject && !it.is_of_one_function())
                && Contents::of(text).has_gate_of(self.unit)
        })
    }

    /// Whether a module of this name would get in the way of a path to the crate under test.
    fn hides_the_crate(&self, index: &Path, name: &str) -> bool {
        name == self.unit.crate_name()
            && index == project::api_index(self.unit)
            && (self.unit.edition() == "2015"
                || self.generated.text(index).is_some_and(|text| !index::is_plain(&text)))
    }

    /// New tests are verified without the file's imports, and such a one could break them.
    fn imports_an_ambiguous_trait(&self, contents: &Contents) -> bool {
        let mut leaves = contents.outline.imports.iter().flat_map(|import| &import.leaves);
        leaves.any(|leaf| self.subjects.ambiguous_methods(leaf.source()).is_some())
    }
}
