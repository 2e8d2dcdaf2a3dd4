//! Adds the dependencies whose types some functions take. Each costs a run of rustdoc, so no other
//! is read.

use std::collections::{BTreeMap, BTreeSet};

use super::index::Index;
use super::rustdoc::{Document, Rustdoc};
use super::{Catalogue, items};
use crate::model::{Function, FunctionIndex, TraitBound, Type, Visibility};
use crate::project::{Toolchain, Unit};

impl Catalogue {
    /// Reads the dependencies whose types the `functions` need, and the ones that are `named`.
    pub fn add_dependencies(
        &mut self,
        functions: impl Iterator<Item = usize>,
        named: &BTreeSet<String>,
        unit: &Unit,
        toolchain: &Toolchain,
    ) {
        let needs = self.needs(functions.map(|at| &self.functions[at]));
        let mut crates: BTreeSet<_> = needs.iter().filter_map(|n| n.split("::").next()).collect();
        let is_direct =
            |name: &&str| unit.dependencies.iter().any(|(_, d)| d.crate_name() == *name);
        let direct: BTreeSet<_> = crates.iter().copied().filter(is_direct).collect();
        crates.retain(|name| !direct.contains(name));
        let mut aliases = BTreeMap::new();
        for (alias, invocation) in &unit.dependencies {
            // A direct dependency may export a type that one of its own dependencies defines.
            let is_needed = named.contains(alias)
                || direct.contains(invocation.crate_name())
                || invocation.dependencies().any(|(name, _)| crates.contains(name));
            // A dependency that rustdoc cannot read costs only the functions that need its types.
            if is_needed
                && let Ok(document) = Document::make(Rustdoc { unit, invocation, toolchain })
            {
                let other = items::read(&document, unit, Some(alias));
                self.dependencies.insert(invocation.crate_name().into());
                aliases.extend(other.aliases);
                self.types.extend(other.types);
                self.traits.extend(other.traits);
                self.impls.extend(other.impls);
                self.internal_errors.extend(other.internal_errors);
                self.constants.extend(other.constants);
                self.foreign_functions.extend(other.functions);
            }
        }
        // A test imports such a trait from the crate itself, as its users do.
        for (name, path) in &self.exported_traits {
            self.traits.entry(name.clone()).and_modify(|it| it.public_path = Some(path.clone()));
        }
        self.expand(aliases);
        self.index = Index::of(self);
    }

    /// Whether the crate that defines a trait has been read, with its implementations.
    pub fn knows(&self, bound: &TraitBound) -> bool {
        let home = bound.name.split("::").next().unwrap_or_default();
        home == "crate" || self.dependencies.contains(home)
    }

    /// The types and traits that the arguments of the functions may be built from.
    fn needs<'a>(&'a self, functions: impl Iterator<Item = &'a Function>) -> BTreeSet<String> {
        let mut pending: Vec<String> = functions.flat_map(Function::takes).collect();
        let mut needs = BTreeSet::new();
        let changes = |function: &&Function| {
            let receiver = function.parameters.first().filter(|first| first.name == "self");
            receiver.is_some_and(|one| matches!(one.ty, Type::Reference { mutable: true, .. }))
        };
        let functions = |found: &'a [FunctionIndex]| found.iter().map(|at| self.function(at.0));
        while let Some(name) = pending.pop() {
            if needs.insert(name.clone())
                && let Some(own) = self.types.get(&name)
            {
                let fields = own.variants.iter().flat_map(|variant| &variant.fields);
                let is_hidden = own.item.public_path.is_none();
                let open = fields.filter(|f| is_hidden || f.visibility == Visibility::Public);
                pending.extend(open.flat_map(|field| field.ty.names()));
                let ty = Type::Named { name, arguments: Vec::new() };
                let steps = functions(self.index.taking(&ty)).filter(changes);
                let ways = functions(self.index.giving(&ty)).chain(steps);
                pending.extend(ways.flat_map(Function::takes));
            }
        }
        needs
    }
}

impl Function {
    /// The names of the types and traits in its parameters and its bounds.
    fn takes(&self) -> Vec<String> {
        let bounds = self.generics.iter().flat_map(|g| Type::Impl(g.bounds.clone()).names());
        self.parameters.iter().flat_map(|parameter| parameter.ty.names()).chain(bounds).collect()
    }
}
