//! Resolves the type aliases of dependencies, which the crate's own document leaves as they are.

use std::collections::BTreeMap;

use super::Catalogue;
use crate::model::{Item, Owner, Type};

pub struct Alias {
    pub item: Item,
    /// The names of the type and const parameters, and the default of each that has one.
    pub parameters: Vec<String>,
    pub defaults: Vec<Option<Type>>,
    pub lifetimes: usize,
    pub ty: Type,
}

impl Alias {
    /// Whether it is public, and gives a type nothing but constants, as `type Glob = Pattern<'*'>` does.
    pub fn names_constants(&self) -> bool {
        let is_constant = |it: &Type| matches!(it, Type::Const(_));
        self.item.public_path.is_some()
            && matches!(&self.ty, Type::Named { arguments, .. } if !arguments.is_empty() && arguments.iter().all(is_constant))
    }

    fn expanded(&self, given: &[Type]) -> Type {
        let mut arguments = given.to_vec();
        for default in self.defaults.iter().skip(given.len()).flatten() {
            arguments.push(default.substitute(&self.parameters, &arguments));
        }
        self.ty.substitute(&self.parameters, &arguments)
    }
}

impl Catalogue {
    /// Replaces some aliases, by their names, in all signatures and fields. Keeps those that were
    /// used, as a test may be able to name their types in no other way.
    pub(super) fn expand(&mut self, mut aliases: BTreeMap<String, Alias>) {
        let mut used = Vec::new();
        let mut expand = |ty: Type| match &ty {
            Type::Named { name, arguments } if aliases.contains_key(name) => {
                used.push(name.clone());
                aliases[name].expanded(arguments)
            }
            _ => ty,
        };
        let signatures = self.functions.iter_mut().flat_map(|function| {
            // Any other owner's name is in the function's label, which files of tests have.
            let owner = match &mut function.owner {
                Owner::Inherent(on) | Owner::TraitImpl { on, .. } => Some(on),
                _ => None,
            };
            let owner = owner.filter(
                |it| matches!(it.peeled(), Type::Named { name, .. } if name.starts_with("crate::")),
            );
            let parameters = function.parameters.iter_mut().map(|one| &mut one.ty);
            parameters.chain([&mut function.output]).chain(owner)
        });
        let fields = self.types.values_mut().flat_map(|own| {
            let fields = own.variants.iter_mut().flat_map(|variant| &mut variant.fields);
            fields.map(|field| &mut field.ty).chain(own.defaults.iter_mut().flatten())
        });
        let constants = self.constants.iter_mut().map(|constant| &mut constant.ty);
        for ty in signatures.chain(fields).chain(constants) {
            *ty = ty.map(&mut expand);
        }
        self.aliases
            .extend(used.iter().filter_map(|name| Some((name.clone(), aliases.remove(name)?))));
    }
}
