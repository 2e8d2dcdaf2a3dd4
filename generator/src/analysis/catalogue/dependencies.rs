//! Adds the dependencies whose types some functions take. Each costs a run of rustdoc, so no other
//! is read.

use std::collections::{BTreeMap, BTreeSet};

use super::index::Index;
use super::rustdoc::{Document, Rustdoc};
use super::{Catalogue, Library, items};
use crate::model::{Function, FunctionIndex, Owner, TraitBound, Type, Visibility, is_standard};
use crate::project::{Invocation, Toolchain, Unit};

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
        let crate_of =
            |name: &'_ String| name.split([':', '-']).next().unwrap_or_default().to_owned();
        let is_direct =
            |name: &String| unit.dependencies.iter().any(|(_, it)| it.crate_name() == name);
        let (direct, indirect): (BTreeSet<_>, BTreeSet<_>) =
            needs.iter().map(crate_of).partition(is_direct);
        // A dependency that rustdoc cannot read costs only the functions that need its types.
        let read = |invocation: &Invocation, alias: &String| {
            let document = Document::make(Rustdoc { unit, invocation, toolchain }).ok()?;
            Some((items::read(&document, unit, Some(alias)), document.root_name))
        };
        let mut aliases = BTreeMap::new();
        let mut reexports = Vec::new();
        for (alias, invocation) in &unit.dependencies {
            // A direct dependency may export a type that one of its own dependencies defines.
            let is_needed = named.contains(alias)
                || direct.contains(invocation.crate_name())
                || invocation.dependencies().any(|(name, _)| indirect.contains(name));
            if let Some((mut other, name)) = is_needed.then(|| read(invocation, alias)).flatten() {
                aliases.append(&mut other.aliases);
                reexports.append(&mut other.reexports);
                self.absorb(other, name);
            }
        }
        // Such a crate's traits are mostly those of numbers, and not worth a run of rustdoc.
        let with_types: BTreeSet<_> = needs
            .iter()
            .filter(|name| {
                indirect.contains(&crate_of(name))
                    && !is_standard(name)
                    && !name.starts_with("crate::")
                    && self.is_taken_as_a_type(name)
            })
            .map(crate_of)
            .collect();
        for name in indirect
            .intersection(&with_types)
            .filter(|name| reexports.iter().any(|it| it.of[0] == **name))
        {
            let maker = unit.dependencies.iter().find_map(|(_, parent)| {
                let (_, file) = parent.dependencies().find(|(known, _)| known == name)?;
                parent.maker_of(file.as_ref())
            });
            if let Some((mut other, root_name)) = maker.and_then(|maker| read(&maker, name)) {
                other.name_through(name, &reexports);
                aliases.append(&mut other.aliases);
                self.absorb(other, root_name);
            }
        }
        // A test imports such a trait from the crate itself, as its users do.
        for (name, path) in &self.exported_traits {
            self.traits.entry(name.clone()).and_modify(|it| it.public_path = Some(path.clone()));
        }
        self.expand(aliases);
        self.index = Index::of(self);
    }

    /// The dev-dependencies that could give the functions something: one that is named after the crate of
    /// a trait that they ask for, as chrono-tz is, or serde_json for a hand-written `Serialize`.
    pub fn useful_for_tests(&self, functions: &[&Function], unit: &Unit) -> BTreeSet<String> {
        let bounds = functions.iter().flat_map(|it| &it.generics).flat_map(|it| &it.bounds);
        let homes: BTreeSet<_> = bounds
            .filter(|it| it.standard().is_none())
            .filter_map(|it| it.name.split("::").next())
            .collect();
        let is_useful = |name: &String| match name.split_once('_') {
            Some(("serde", format)) => {
                let is_serdes = |it: &&Function| matches!(&it.owner, Owner::TraitImpl { of, .. } if ["Serialize", "Deserialize"].contains(&of.short()));
                format == "json" && functions.iter().any(is_serdes)
            }
            // The mocks of a trait panic on a call that they were not told of.
            Some((family, kind)) => homes.contains(family) && !["test", "mock"].contains(&kind),
            None => false,
        };
        unit.dev_dependencies().into_iter().filter(is_useful).collect()
    }

    /// Notes the dev-dependencies that the unit has been given.
    pub fn add_libraries(&mut self, unit: &Unit) {
        let all = Library::all_of(unit);
        self.for_tests =
            all.keys().filter(|it| !self.libraries.contains_key(*it)).cloned().collect();
        self.libraries = all;
    }

    /// Whether a type or a trait of one of these names may be part of an argument of a function.
    pub fn may_need(&self, function: &Function, names: &[String]) -> bool {
        let needs = self.needs(std::iter::once(function));
        names.iter().any(|name| needs.contains(name))
    }

    fn absorb(&mut self, other: Self, name: String) {
        self.dependencies.insert(name);
        self.types.extend(other.types);
        for (name, item) in other.traits {
            // A crate that exports a trait may be the only one by which a test can name it.
            if self
                .traits
                .get(&name)
                .is_none_or(|known| known.public_path.is_none() || item.public_path.is_some())
            {
                self.traits.insert(name, item);
            }
        }
        self.declarations.extend(other.declarations);
        self.impls.extend(other.impls);
        self.internal_errors.extend(other.internal_errors);
        self.constants.extend(other.constants);
        self.foreign_functions.extend(other.functions);
    }

    fn is_taken_as_a_type(&self, name: &str) -> bool {
        let is_it = |ty: &Type| matches!(ty, Type::Named { name: own, .. } if own == name);
        let fields = self
            .types
            .values()
            .flat_map(|it| &it.variants)
            .flat_map(|it| &it.fields)
            .map(|it| &it.ty);
        let parameters = self.functions.iter().flat_map(|it| &it.parameters).map(|it| &it.ty);
        parameters.chain(fields).any(|ty| ty.any(is_it))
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
            if !needs.insert(name.clone()) {
                continue;
            }
            // A double gives the results of a trait's methods.
            if let Some(declaration) = self.declarations.get(&name) {
                pending.extend(declaration.methods.iter().flat_map(|it| it.output.names()));
                pending.extend(
                    declaration
                        .methods
                        .iter()
                        .flat_map(|it| &it.parameters)
                        .flat_map(|(_, ty)| ty.names()),
                );
                pending.extend(declaration.supertraits.iter().map(|it| it.name.clone()));
            }
            if let Some(own) = self.types.get(&name) {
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
