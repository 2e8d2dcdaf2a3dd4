//! Which functions have their tests in one file, and which traits such a file must not import.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToSnakeCase;

use super::Catalogue;
use crate::model::{Function, ItemPath, Owner, Type};

/// A type or a trait with fewer functions has its tests in the file of its module.
const FEWEST_FUNCTIONS: usize = 3;

/// A module, a type or a trait, whose functions share a file of tests.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Subject(ItemPath);

impl Subject {
    /// A type that is named like its module, as `cache::Cache` is, shares that module's file.
    pub fn of_item(path: &ItemPath) -> Self {
        let module = path.parent();
        Self(if path.name().to_snake_case() == module.name() { module } else { path.clone() })
    }

    /// The subject's path, which is empty for the crate's root.
    pub fn path(&self) -> &ItemPath {
        &self.0
    }

    /// The subject as a file's header names it.
    pub fn label(&self) -> String {
        if self.0.0.is_empty() { "crate".into() } else { self.0.to_string() }
    }
}

/// The names of the methods of each trait, by the trait's name without its module.
pub type TraitMethods = BTreeMap<String, BTreeSet<String>>;

impl Catalogue {
    /// The subject of each of the crate's functions.
    pub fn subjects(&self) -> Vec<Subject> {
        let owners = Vec::from_iter(self.functions.iter().map(|it| self.subject_of(it)));
        let mut counts = BTreeMap::<_, usize>::new();
        owners.iter().for_each(|it| *counts.entry(it).or_default() += 1);
        let is_small = |it: &Subject| {
            counts[it] < FEWEST_FUNCTIONS && !it.0.0.is_empty() && !self.modules.contains_key(&it.0)
        };
        owners
            .iter()
            .map(|it| if is_small(it) { Subject(it.0.parent()) } else { it.clone() })
            .collect()
    }

    /// A free function's module, or else the first of the crate's types and traits that its `impl`
    /// names.
    fn subject_of(&self, function: &Function) -> Subject {
        let names = match &function.owner {
            Owner::Free(item) => return Subject(item.path.parent()),
            Owner::Trait(item) => return Subject::of_item(&item.path),
            Owner::Inherent(on) => outermost_first(on),
            Owner::TraitImpl { on, of } => {
                let arguments = of.arguments.iter().flat_map(outermost_first);
                outermost_first(on).into_iter().chain([of.name.clone()]).chain(arguments).collect()
            }
        };
        let mut items = names.iter().filter_map(|name| {
            self.types.get(name).map(|own| &own.item).or_else(|| self.traits.get(name))
        });
        let own = items.find(|item| !item.path.is_foreign());
        own.map_or_else(|| Subject(ItemPath::default()), |item| Subject::of_item(&item.path))
    }

    /// The traits that share a method's name with another trait, or with a type that implements
    /// them. With such a trait in scope, a call that means the other method may not compile.
    pub fn ambiguous_traits(&self) -> TraitMethods {
        let mut methods = TraitMethods::new();
        let mut traits_with = BTreeMap::<&str, BTreeSet<String>>::new();
        let mut inherent = BTreeSet::new();
        let mut implemented = Vec::new();
        for function in &self.functions {
            let name = function.name.as_str();
            let (of, path) = match &function.owner {
                // Formatting is always spelled as a macro.
                _ if name == "fmt" => continue,
                Owner::Free(_) => continue,
                Owner::Inherent(_) => {
                    inherent.insert((self.subject_of(function), name));
                    continue;
                }
                Owner::TraitImpl { of, .. } => (of.short(), of.name.clone()),
                Owner::Trait(item) => (item.path.name(), format!("crate::{}", item.path)),
            };
            methods.entry(of.into()).or_default().insert(name.into());
            traits_with.entry(name).or_default().insert(path);
            implemented.push((of, (self.subject_of(function), name)));
        }
        implemented.retain(|(_, key)| inherent.contains(key) || traits_with[key.1].len() > 1);
        let ambiguous: BTreeSet<_> = implemented.into_iter().map(|(of, _)| of).collect();
        methods.retain(|of, _| ambiguous.contains(of.as_str()));
        methods
    }
}

fn outermost_first(ty: &Type) -> Vec<String> {
    ty.names().into_iter().rev().collect()
}
