//! Finds functions by the types in their signatures, without a look at all the others.

use std::collections::{BTreeSet, HashMap};

use super::Catalogue;
use crate::model::{FunctionIndex, Type};

/// The usable functions, in their order. A type is known by its name, whatever its arguments.
#[derive(Default)]
pub struct Index {
    giving: HashMap<String, Vec<FunctionIndex>>,
    taking: HashMap<String, Vec<FunctionIndex>>,
    named: HashMap<String, Vec<FunctionIndex>>,
}

impl Index {
    pub(super) fn of(catalogue: &Catalogue) -> Self {
        let mut index = Self::default();
        for (at, function) in (0..).map(FunctionIndex).zip(catalogue.usable_functions()) {
            let given = function.output.names();
            let enums = given.iter().filter_map(|name| catalogue.types.get(name));
            let variants = enums.filter(|own| own.is_enum).flat_map(|own| &own.variants);
            let inside = variants.flat_map(|one| &one.fields).flat_map(|field| field.ty.names());
            let taken = function.parameters.iter().filter_map(|one| name_of(&one.ty));
            let add = |map: &mut HashMap<_, Vec<_>>, names: BTreeSet<String>| {
                names.into_iter().for_each(|name| map.entry(name).or_default().push(at));
            };
            add(&mut index.giving, inside.chain(given.clone()).collect());
            add(&mut index.taking, taken.map(String::from).collect());
            add(&mut index.named, BTreeSet::from([function.name.clone()]));
        }
        index
    }

    /// The functions whose result has the type in it, also in a variant of an enum.
    pub fn giving(&self, ty: &Type) -> &[FunctionIndex] {
        name_of(ty).and_then(|name| self.giving.get(name)).map_or(&[], Vec::as_slice)
    }

    /// The functions that have a parameter of the type, or of a reference to it.
    pub fn taking(&self, ty: &Type) -> &[FunctionIndex] {
        name_of(ty).and_then(|name| self.taking.get(name)).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, name: &str) -> &[FunctionIndex] {
        self.named.get(name).map_or(&[], Vec::as_slice)
    }
}

fn name_of(ty: &Type) -> Option<&str> {
    if let Type::Named { name, .. } = ty.peeled() { Some(name) } else { None }
}
