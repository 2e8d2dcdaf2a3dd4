//! Cuts a catalogue down to the types, fields, variants and constants that another version has too.
//!
//! One harness then compiles against both versions, and an input means the same on each.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use super::{Catalogue, Constant, Field, TypeDefinition, Variant};
use crate::model::{
    Function, FunctionIndex, Generic, Item, ItemPath, Owner, PrivateNames, Side, Sides, Style,
    TraitBound, Type, Visibility,
};

/// The visibility of what one version lacks. It is that of a module which no crate can have.
pub(super) fn absent() -> Visibility {
    Visibility::Within(ItemPath(vec!["in one version".into()]))
}

/// The current name of each of the baseline's types and traits that is still there.
pub(super) struct Renamings {
    names: BTreeMap<String, String>,
    /// The types that have no public path and no counterpart, such as a renamed iterator.
    unnameable: BTreeSet<String>,
}

impl Renamings {
    /// An item is known by its public path, else by that of its definition, else by its name alone.
    pub fn of(sides: Sides<&Catalogue>) -> Self {
        let mut left = sides.map(|it| {
            let types = it.types.iter().map(|(name, own)| (name, &own.item));
            BTreeMap::from_iter(types.chain(&it.traits))
        });
        let keys: [fn(&Item) -> Option<String>; 3] = [
            |item| item.public_path.as_ref().map(ToString::to_string),
            |item| Some(item.path.to_string()),
            |item| Some(item.path.name().into()),
        ];
        let mut names = BTreeMap::new();
        for key in keys {
            let mut offers = BTreeMap::from_iter(
                left.current.iter().filter_map(|(name, it)| Some((key(it)?, *name))),
            );
            left.baseline.retain(|old, item| {
                let new = key(item).and_then(|key| offers.remove(&key));
                names.extend(new.map(|new| (old.to_string(), new.clone())));
                new.and_then(|new| left.current.remove(new)).is_none()
            });
        }
        let rest = left.baseline.into_iter().chain(left.current);
        let unnameable =
            rest.filter(|(_, it)| it.public_path.is_none()).map(|(name, _)| name.clone());
        Self { names, unnameable: unnameable.collect() }
    }

    pub fn current<'n>(&'n self, name: &'n str) -> &'n str {
        self.names.get(name).map_or(name, String::as_str)
    }

    /// A text that is the same for the same types in either version, whatever their parameters are called.
    pub fn spelled(&self, types: &impl Debug, generics: &[Generic], side: Side) -> String {
        let word = |word: &str| match generics.iter().position(|it| it.name == word) {
            Some(at) => at.to_string(),
            None if self.unnameable.contains(word) => "_".into(),
            None if side == Side::Baseline => self.current(word).into(),
            None => word.to_owned(),
        };
        // Whether a reference is said to be `'static` makes no difference to a call.
        format!("{types:?}")
            .replace("is_static: true", "is_static: false")
            .split('"')
            .map(word)
            .collect()
    }

    /// The same for a type without its arguments.
    pub fn of_type(&self, ty: &Type, side: Side) -> String {
        match ty {
            Type::Named { name, .. } => self.spelled(name, &[], side),
            other => other.to_string(),
        }
    }

    pub fn of_impl(&self, of: &TraitBound, on: &Type, generics: &[Generic], side: Side) -> String {
        self.spelled(&(&of.name, &of.arguments, on), generics, side)
    }

    pub fn impls(&self, catalogue: &Catalogue, side: Side) -> BTreeSet<String> {
        catalogue.impls.iter().map(|it| self.of_impl(&it.of, &it.on, &it.generics, side)).collect()
    }

    /// Bounds are left out. They may have been relaxed, and rustc checks each call.
    pub fn signature(&self, function: &Function, side: Side) -> String {
        let parameters = Vec::from_iter(function.parameters.iter().map(|it| &it.ty));
        let whole = (parameters, &function.output, function.is_async, function.is_unsafe);
        self.spelled(&whole, &function.generics, side)
    }
}

/// Gives an item the path that the baseline has for it, as a later version adds paths and keeps the old ones.
pub(super) fn share_path(item: &mut Item, old: Option<&Item>) {
    item.public_path = old.and_then(|old| item.public_path.as_ref().and(old.public_path.clone()));
    if old.is_none() {
        item.visibility = absent();
    }
}

pub(super) fn keep_what_both_have(
    current: &mut Catalogue,
    baseline: &Catalogue,
    names: &Renamings,
) {
    let types =
        BTreeMap::from_iter(baseline.types.iter().map(|(name, it)| (names.current(name), it)));
    for (name, own) in &mut current.types {
        let old = types.get(name.as_str());
        share_path(&mut own.item, old.map(|old| &old.item));
        old.inspect(|old| share_definition(own, old, names));
    }
    let traits =
        BTreeMap::from_iter(baseline.traits.iter().map(|(name, it)| (names.current(name), it)));
    for (name, item) in &mut current.traits {
        share_path(item, traits.get(name.as_str()).copied());
    }
    let impls = names.impls(baseline, Side::Baseline);
    current
        .impls
        .retain(|it| impls.contains(&names.of_impl(&it.of, &it.on, &it.generics, Side::Current)));

    let key = |constant: &Constant, side| {
        let owner = match &constant.owner {
            Owner::Free(it) | Owner::Trait(it) => {
                it.public_path.as_ref().unwrap_or(&it.path).to_string()
            }
            Owner::Inherent(on) | Owner::TraitImpl { on, .. } => names.of_type(on, side),
        };
        (owner, constant.name.clone(), constant.visibility.includes(None))
    };
    let constants =
        BTreeSet::from_iter(baseline.constants.iter().map(|it| key(it, Side::Baseline)));
    current.constants.retain(|it| constants.contains(&key(it, Side::Current)));
}

fn share_definition(own: &mut TypeDefinition, old: &TypeDefinition, names: &Renamings) {
    own.traits.retain(|name| old.implements(name));
    own.derives_debug |= old.derives_debug;
    let is_enum = own.is_enum && old.is_enum;
    let counterpart =
        |variant: &Variant| old.variants.iter().find(|it| !is_enum || it.name == variant.name);
    own.variants.retain(|variant| !is_enum || counterpart(variant).is_some());
    let key = |field: &Field, parameters: &[String], side| {
        let numbered = Vec::from_iter((0..parameters.len()).map(|at| Type::Const(at.to_string())));
        let ty = names.spelled(&field.ty.substitute(parameters, &numbered), &[], side);
        (field.name.clone(), ty, field.visibility.includes(None))
    };
    for variant in &mut own.variants {
        let earlier = counterpart(variant);
        let fields = earlier.iter().flat_map(|it| &it.fields);
        let mut fields =
            BTreeSet::from_iter(fields.map(|it| key(it, &old.type_parameters, Side::Baseline)));
        let mut has_changed = false;
        for field in &mut variant.fields {
            if !fields.remove(&key(field, &own.type_parameters, Side::Current)) {
                (field.visibility, has_changed) = (absent(), true);
            }
        }
        variant.is_non_exhaustive |=
            !fields.is_empty() || earlier.is_some_and(|it| it.is_non_exhaustive);
        // The `Debug` text of a tuple is asserted, but not if it is known to have changed.
        if has_changed && !is_enum {
            variant.style = Style::Named;
        }
    }
}

impl Catalogue {
    /// Adds the names that this version keeps from its users.
    pub fn add_private_names(&self, names: &mut PrivateNames) {
        for own in self.types.values() {
            let is_private = own.item.public_path.is_none();
            let fields = own.variants.iter().flat_map(|it| &it.fields);
            let hidden = fields.filter(|it| is_private || !it.visibility.includes(None));
            names.fields.extend(hidden.map(|it| it.name.clone()));
            let variants = own.variants.iter().map(|it| it.name.as_str());
            let own_names = variants.chain([own.item.path.name()]).filter(|_| is_private);
            names.types.extend(own_names.map(String::from));
        }
    }

    /// Whether the other version lacks a function, or has it with another signature.
    pub fn is_unmatched(&self, function: FunctionIndex) -> bool {
        self.function(function.0).visibility == absent()
    }

    pub fn is_public_constant(&self, constant: &Constant) -> bool {
        let owner = match &constant.owner {
            Owner::Free(item) | Owner::Trait(item) => Some(item),
            Owner::Inherent(on) | Owner::TraitImpl { on, .. } => {
                self.definition(on).map(|it| &it.item)
            }
        };
        constant.visibility.includes(None) && owner.is_none_or(|it| it.public_path.is_some())
    }

    /// Gives the functions of dependencies the indices that they have in another version's catalogue.
    pub fn share_dependencies(&mut self, other: &Self) {
        self.foreign_functions.clone_from(&other.foreign_functions);
    }
}
