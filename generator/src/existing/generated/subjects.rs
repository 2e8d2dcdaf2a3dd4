//! Where each function of a crate belongs: in which file of tests, and how far down.
//!
//! This follows from the whole crate, so it is the same whichever functions a run selects.

use std::collections::{BTreeMap, BTreeSet};

use super::index::file_name;
use crate::analysis::{Catalogue, Subject, TraitMethods};
use crate::model::ItemPath;

pub struct Subjects {
    /// For each function's label, its place in the order of the source, and its subject.
    functions: BTreeMap<String, (usize, Subject)>,
    /// How many subjects have each short name.
    namesakes: BTreeMap<String, usize>,
    ambiguous_traits: TraitMethods,
}

impl Subjects {
    pub fn of(catalogue: &Catalogue) -> Self {
        let mut functions = BTreeMap::new();
        for (function, placed) in catalogue.functions.iter().zip((0..).zip(catalogue.subjects())) {
            functions.entry(catalogue.label_of(function)).or_insert(placed);
        }
        let subjects: BTreeSet<_> = functions.values().map(|(_, subject)| subject).collect();
        let mut namesakes = BTreeMap::new();
        for subject in subjects {
            *namesakes.entry(short_name(subject)).or_default() += 1;
        }
        Self { functions, namesakes, ambiguous_traits: catalogue.ambiguous_traits() }
    }

    /// A function's place in the order of the source, if the crate still has it.
    pub fn rank(&self, function: &str) -> Option<usize> {
        self.functions.get(function).map(|(rank, _)| *rank)
    }

    /// The subject of the function with this label. For one that is gone, its path has to tell.
    pub fn subject(&self, function: &str) -> Subject {
        let by_path = || {
            let path = function.split(" (").next().unwrap_or(function);
            Subject::of_item(&ItemPath(path.split("::").map(String::from).collect()).parent())
        };
        self.functions.get(function).map_or_else(by_path, |(_, subject)| subject.clone())
    }

    /// The names of the traits that a file must not import for all its tests.
    pub fn ambiguous_traits(&self) -> impl Iterator<Item = &str> {
        self.ambiguous_traits.keys().map(String::as_str)
    }

    /// The methods of the item at an imported path, if it is such a trait.
    pub fn ambiguous_methods(&self, path: &str) -> Option<&BTreeSet<String>> {
        self.ambiguous_traits.get(path.rsplit("::").next()?)
    }

    /// The name for a subject's file: its own, or its whole path if another subject has that name.
    pub fn file_name(&self, subject: &Subject) -> String {
        let short = short_name(subject);
        let is_shared = self.namesakes.get(&short).is_some_and(|&count| count > 1);
        if is_shared && subject.path().0.len() > 1 { file_name(&subject.label()) } else { short }
    }
}

fn short_name(subject: &Subject) -> String {
    subject.path().0.last().map_or_else(|| "crate_root".into(), |name| file_name(name))
}
