//! What the crate has now that no generated test knows, and so may be something under a new name.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::Catalogue;
use crate::existing::generated::{GeneratedFiles, index};
use crate::model::{self, Inventory, Item, Owner, Target};
use crate::util;

pub struct Successors {
    /// The label of every function of the crate.
    labels: BTreeSet<String>,
    /// The functions that this run would give their first tests.
    pub untested_targets: Vec<Untested>,
    /// Every function without tests, in the scope of this run or not.
    untested: Vec<Untested>,
    /// Free functions without tests, types and traits.
    pub(super) items: Vec<Item>,
    /// Methods without tests, and variants, each after the name of its type or trait.
    pub(super) members: Vec<(String, String)>,
    /// Every word in the generated files.
    pub(super) known_words: BTreeSet<String>,
}

pub struct Untested {
    pub label: String,
    /// The name that suits the file of the function's tests, if the run calls it.
    pub module: Option<String>,
}

impl Successors {
    pub fn new<'s>(
        catalogue: &Catalogue,
        inventory: &Inventory,
        targets: impl Iterator<Item = &'s Target<'s>>,
        generated: &GeneratedFiles,
    ) -> Self {
        let label = |entry: &model::Entry| util::printable(&entry.label());
        let tested: BTreeSet<_> = generated.files.values().map(|file| &file.label).collect();
        let own_types = catalogue.types.values().filter(|own| !own.item.path.is_foreign());
        let mut items: Vec<_> = own_types.clone().map(|own| own.item.clone()).collect();
        items.extend(catalogue.traits.values().filter(|item| !item.path.is_foreign()).cloned());
        let mut members = Vec::new();
        for own in own_types.filter(|own| own.is_enum) {
            let owner = own.item.path.name();
            members.extend(own.variants.iter().map(|one| (owner.into(), one.name.clone())));
        }
        for entry in inventory.entries.iter().filter(|entry| !tested.contains(&label(entry))) {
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
        let newcomer = |Target { entry, call, .. }: &Target| {
            let home = call.home.as_ref().map(|home| format!("{home}::")).unwrap_or_default();
            let path = call.path.to_string();
            let module = index::file_name(path.strip_prefix(&home).unwrap_or(&path));
            Untested { label: label(entry), module: Some(module) }
        };
        let labels: BTreeSet<_> = inventory.entries.iter().map(label).collect();
        let words = generated.files.values().flat_map(|file| words(&file.original));
        Self {
            untested_targets: targets
                .map(newcomer)
                .filter(|one| !tested.contains(&one.label))
                .collect(),
            untested: labels
                .iter()
                .filter(|label| !tested.contains(label))
                .map(|label| Untested { label: label.clone(), module: None })
                .collect(),
            labels,
            items,
            members,
            known_words: words.map(String::from).collect(),
        }
    }

    pub fn is_gone(&self, label: &str) -> bool {
        !self.labels.contains(label)
    }

    /// Whether a name is of a function without tests, or of a type or a variant that no test has
    /// used.
    pub(super) fn is_new(&self, name: &str) -> bool {
        name.starts_with(char::is_uppercase)
            || self.untested_targets.iter().any(|one| words(&one.label).any(|word| word == name))
    }

    /// The untested function that the one with this label has become, given the new `names`. It may
    /// be in any module.
    pub fn of(&self, label: &str, names: &BTreeMap<String, String>) -> Option<&Untested> {
        let is_it = |one: &&Untested| {
            let old = without_modules(label);
            let new = without_modules(&one.label);
            let is_same = |(old, new): (&&str, &&str)| {
                old == new || names.get(*old).is_some_and(|name| name == new)
            };
            old.len() == new.len() && old.iter().zip(&new).all(is_same)
        };
        let only = [&self.untested_targets, &self.untested].into_iter().find_map(|all| {
            let mut found = all.iter().filter(is_it);
            found.next().filter(|_| found.next().is_none())
        });
        only.filter(|_| self.is_gone(label))
    }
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
