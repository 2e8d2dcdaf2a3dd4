//! What each function's signature lets it do to a state, and who may call it.

use std::collections::BTreeSet;

use super::code::{self, Code};
use super::contents;
use crate::analysis::TypeDefinition;
use crate::model::{Function, FunctionIndex, Owner, TraitBound, Type, Visibility};

/// The explorer makes these calls itself, or they leave no state behind.
const BUILT_IN: [&str; 5] = ["Clone", "Default", "Drop", "PartialEq", "Hash"];

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// The function gives a state, and takes none.
    Makes,
    /// The function changes a state, or gives one for another.
    Changes,
    /// The function takes a state, and leaves no new one behind.
    Looks,
    /// The function's signature has no state, or has one only inside another type.
    Indirect,
}

/// The type that is explored, among the crate's code.
pub struct Survey<'a> {
    pub code: Code<'a>,
    pub name: &'a str,
    pub own: &'a TypeDefinition,
    pub ty: Type,
    /// Whether a call that takes `&self` may change a state.
    pub changes_when_shared: bool,
    /// The other types that own a state, or borrow one in a way that can change it.
    pub holders: BTreeSet<&'a str>,
}

impl<'a> Survey<'a> {
    pub fn new(code: Code<'a>, name: &'a str, ty: Type) -> Self {
        let catalogue = code.catalogue;
        let own = &catalogue.types[name];
        let changes_when_shared = contents::has_cell(&ty, catalogue);
        let mut survey =
            Self { code, name, own, ty, changes_when_shared, holders: BTreeSet::new() };
        let covering =
            survey.code.functions().filter(|(_, one)| survey.takes(one)).map(|(at, _)| at);
        let reach = survey.code.reach(covering, |_| false);
        let has_statics = survey.mutable_statics(&reach.words).next().is_some();
        survey.changes_when_shared |= has_statics;
        while let Some((holder, _)) = catalogue.types.iter().find(|(other, definition)| {
            *other != name
                && !survey.holders.contains(other.as_str())
                && contents::fields(definition).any(|ty| survey.owns(ty) || survey.owns_holder(ty))
        }) {
            survey.holders.insert(holder);
        }
        survey
    }

    pub fn is_it(&self, ty: &Type) -> bool {
        matches!(ty, Type::Named { name, .. } if name == self.name)
    }

    /// A type without what it can only look at.
    fn unshared(&self, ty: &Type) -> Type {
        ty.map(&mut |part| match part {
            Type::Reference { mutable: false, .. } if !self.changes_when_shared => Type::UNIT,
            other => other,
        })
    }

    fn owns(&self, ty: &Type) -> bool {
        self.unshared(ty).any(|part| self.is_it(part))
    }

    pub fn owns_holder(&self, ty: &Type) -> bool {
        self.unshared(ty).names().iter().any(|name| self.holders.contains(name.as_str()))
    }

    /// How many states a result has of its own.
    pub fn states_in(&self, ty: &Type) -> usize {
        let owned = ty.map(&mut |part| match part {
            Type::Reference { is_static: false, .. } => Type::UNIT,
            other => other,
        });
        owned.names().iter().filter(|name| *name == self.name).count()
    }

    fn implements(&self, of: &TraitBound) -> bool {
        self.code
            .catalogue
            .impls
            .iter()
            .any(|block| self.is_it(&block.on) && block.of.name == of.name)
    }

    /// A type in a function's signature, in which `Self` is the state if it inherits the function.
    pub fn resolved(&self, function: &Function, ty: &Type) -> Type {
        let own_trait = function.generics.iter().find(|generic| generic.name == "Self");
        let inherits = own_trait.and_then(|generic| generic.bounds.first()).is_some_and(|bound| {
            let overrides = |other: &Function| {
                other.name == function.name
                    && matches!(&other.owner, Owner::TraitImpl { on, of } if self.is_it(on) && of.name == bound.name)
            };
            self.implements(bound) && !self.code.catalogue.functions.iter().any(overrides)
        });
        let names = Vec::from_iter(inherits.then(|| "Self".to_owned()));
        ty.substitute(&names, std::slice::from_ref(&self.ty))
    }

    fn inputs(&self, function: &Function) -> Vec<Type> {
        let bounds = function.generics.iter().map(|generic| Type::Impl(generic.bounds.clone()));
        let parameters = function.parameters.iter().map(|one| self.resolved(function, &one.ty));
        parameters.chain(bounds).collect()
    }

    pub fn takes(&self, function: &Function) -> bool {
        self.inputs(function).iter().any(|ty| ty.any(|part| self.is_it(part)))
    }

    pub fn is_built_in(&self, function: &Function) -> bool {
        matches!(&function.owner, Owner::TraitImpl { on, of } if self.is_it(on) && of.standard().is_some_and(|name| BUILT_IN.contains(&name)))
    }

    pub fn access(&self, function: &Function) -> Access {
        let inputs = self.inputs(function);
        let output = self.resolved(function, &function.output);
        let has_it = |ty: &Type| ty.any(|part| self.is_it(part));
        let is_writable = |part: &Type| match part {
            Type::Reference { to, mutable, .. } => {
                (*mutable || self.changes_when_shared) && has_it(to)
            }
            // A callback is handed whatever state the function likes.
            Type::Impl(bounds) => bounds.iter().any(TraitBound::is_callable) && has_it(part),
            Type::Dyn(_) | Type::FnPointer(_) => has_it(part),
            Type::Other(text) => text.ends_with(&format!(" {}", self.ty)),
            _ => false,
        };
        let is_borrowed = |ty: &Type| matches!(ty, Type::Reference { mutable: false, .. });
        let looks_at_holder = !self.changes_when_shared
            && inputs.iter().any(|ty| is_borrowed(ty) && self.owns_holder(ty.peeled()));
        match (self.takes(function), self.states_in(&output) > 0) {
            _ if self.is_built_in(function) => Access::Looks,
            _ if inputs.iter().any(|ty| ty.any(is_writable)) => Access::Changes,
            (true, true) => Access::Changes,
            (false, true) => Access::Makes,
            _ if inputs.iter().chain([&output]).any(|ty| self.owns_holder(ty)) => Access::Indirect,
            (true, false) => Access::Looks,
            (false, false) if looks_at_holder => Access::Looks,
            (false, false) => Access::Indirect,
        }
    }

    /// Whether only the type's own module can call it. At the crate's root, rustdoc gives
    /// `pub(crate)` and no `pub` alike.
    pub fn is_private(&self, at: FunctionIndex) -> bool {
        let is_marked = self.code.tokens(at).is_some_and(|all| all[0].is("pub"));
        self.code.catalogue.functions[at.0].visibility != Visibility::Public && !is_marked
    }

    /// The functions with some access that the type's users call. A private type whose own
    /// functions are all private is used through those.
    pub fn offered(&self, access: Access) -> Vec<(FunctionIndex, &'a Function)> {
        let mut found: Vec<_> =
            self.code.functions().filter(|(_, one)| self.access(one) == access).collect();
        let is_inherent =
            |function: &Function| matches!(function.owner, Owner::Inherent(_) | Owner::Free(_));
        if self.own.item.public_path.is_some()
            || found.iter().any(|(at, one)| is_inherent(one) && !self.is_private(*at))
        {
            found.retain(|(at, _)| !self.is_private(*at));
        }
        found
    }

    /// Whether another crate can call it, or nothing in this one does, as with `main`.
    pub fn is_entry(&self, at: FunctionIndex, function: &Function) -> bool {
        let catalogue = self.code.catalogue;
        let is_public = catalogue.owner_of(function).is_none_or(|item| item.public_path.is_some());
        let is_called = || {
            let mut others = self.code.functions().filter(|(other, _)| *other != at);
            matches!(function.owner, Owner::TraitImpl { .. })
                || others.any(|(other, _)| self.code.words(other).contains(&function.name))
        };
        (is_public && function.visibility == Visibility::Public) || !is_called()
    }

    pub fn is_method(&self, function: &Function) -> bool {
        code::implementor(function).is_some_and(|on| self.is_it(on))
    }
}
