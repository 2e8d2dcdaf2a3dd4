//! What the crate has now that no generated test knows, and so may be something under a new name.

use std::collections::{BTreeMap, BTreeSet};

use super::missing::last_name;
use crate::analysis::Catalogue;
use crate::existing::generated::{Contents, GeneratedFiles, Subjects};
use crate::model::{self, Inventory, Item, Owner, Target};
use crate::util;

pub struct Successors<'a> {
    pub(super) subjects: &'a Subjects,
    /// The labels of the functions that this run would give their first tests.
    pub untested_targets: BTreeSet<String>,
    /// The labels of all functions without tests, in the scope of this run or not, by their names.
    untested: BTreeMap<String, BTreeSet<String>>,
    /// Free functions without tests, types and traits.
    pub(super) items: Vec<Item>,
    /// Methods without tests, and variants, each after the name of its type or trait.
    pub(super) members: Vec<(String, String)>,
    /// Every word in the generated files.
    pub(super) known_words: BTreeSet<String>,
}

impl<'a> Successors<'a> {
    pub fn new<'s>(
        subjects: &'a Subjects,
        catalogue: &Catalogue,
        inventory: &Inventory,
        targets: impl Iterator<Item = &'s Target<'s>>,
        generated: &GeneratedFiles,
    ) -> Self {
        let label = |entry: &model::Entry| util::printable(&entry.label());
        let mut tested = BTreeSet::new();
        for file in generated.files.values() {
            tested.extend(Contents::of(&file.original).functions().map(String::from));
        }
        let mut untested = BTreeMap::<_, BTreeSet<_>>::new();
        let own_types = catalogue.types.values().filter(|own| !own.item.path.is_foreign());
        let mut items: Vec<_> = own_types.clone().map(|own| own.item.clone()).collect();
        items.extend(catalogue.traits.values().filter(|item| !item.path.is_foreign()).cloned());
        let mut members = Vec::new();
        for own in own_types.filter(|own| own.is_enum) {
            let owner = own.item.path.name();
            members.extend(own.variants.iter().map(|one| (owner.into(), one.name.clone())));
        }
        for entry in inventory.entries.iter().filter(|entry| !tested.contains(&label(entry))) {
            untested.entry(last_name(&entry.name).into()).or_default().insert(label(entry));
            let Some(function) = entry.function.map(|at| &catalogue.functions[at.0]) else {
                continue;
            };
            match &function.owner {
                Owner::Free(item) => items.push(item.clone()),
                // A default method belongs to any type.
                Owner::Trait(_) => members.push((String::new(), function.name.clone())),
                _ => {
                    let owner = entry.name.rsplit("::").nth(1).unwrap_or_default();
                    members.push((owner.into(), function.name.clone()));
                }
            }
        }
        let words = generated.files.values().flat_map(|file| words(&file.original));
        Self {
            subjects,
            untested_targets: targets
                .map(Target::label)
                .filter(|it| !tested.contains(it))
                .collect(),
            untested,
            items,
            members,
            known_words: words.map(String::from).collect(),
        }
    }

    pub fn is_gone(&self, label: &str) -> bool {
        self.subjects.rank(label).is_none()
    }

    /// Whether a name is of a function without tests, or of a type or a variant that no test has
    /// used.
    pub(super) fn is_new(&self, name: &str) -> bool {
        name.starts_with(char::is_uppercase)
            || self.untested_targets.iter().any(|one| words(one).any(|word| word == name))
    }

    /// The untested function that the one with this label has become, given the new `names`. It may
    /// be in any module.
    pub fn of(&self, label: &str, names: &BTreeMap<String, String>) -> Option<&str> {
        let old = without_modules(label);
        let is_it = |one: &&String| {
            let new = without_modules(one);
            let is_same = |(old, new): (&&str, &&str)| {
                old == new || names.get(*old).is_some_and(|name| name == new)
            };
            old.len() == new.len() && old.iter().zip(&new).all(is_same)
        };
        let name = function_name(label);
        let possible = [name].into_iter().chain(names.get(name).map(String::as_str));
        let namesakes = possible.filter_map(|name| self.untested.get(name)).flatten();
        let all: BTreeSet<_> = namesakes.filter(is_it).collect();
        let in_scope = all.iter().copied().filter(|one| self.untested_targets.contains(*one));
        let only = [in_scope.collect(), all].into_iter().find(|found| found.len() == 1)?;
        only.first().map(|one| one.as_str()).filter(|_| self.is_gone(label))
    }
}

/// The name of the function with this label, without its path and its trait.
pub fn function_name(label: &str) -> &str {
    last_name(label.split(" (").next().unwrap_or(label))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The words of a label from its type on, or else from the function's own name.
fn without_modules(label: &str) -> Vec<&str> {
    let mut rest = label;
    while let Some((_, after)) = rest
        .split_once("::")
        .filter(|(first, _)| !first.starts_with(char::is_uppercase) && !first.contains(' '))
    {
        rest = after;
    }
    words(rest).collect()
}
