//! The arguments that a generic type has where the crate's users name it.

use super::bindings::Bindings;
use crate::analysis::Catalogue;
use crate::model::{Function, Type};

/// The `bindings` with the usual arguments of a method's type too, if that adds any.
pub fn of(function: &Function, catalogue: &Catalogue, mut bindings: Bindings) -> Option<Bindings> {
    let on @ Type::Named { arguments, .. } = function.self_type()? else { return None };
    let before = bindings.names.len();
    let aliased = constants_of_an_alias(on, catalogue);
    let defaults = &catalogue.definition(on)?.defaults;
    for (at, argument) in arguments.iter().enumerate() {
        let Type::Parameter(name) = argument else { continue };
        // Any `S` of a `Map<K, V, S = RandomState>` is as good as another, but a first parameter matters.
        let generic = function.generics.iter().find(|it| it.name == *name).filter(|_| at > 0);
        let is_free = generic.is_some_and(|it| it.bounds.iter().all(|it| it.standard().is_some()))
            && function.parameters.iter().all(|it| it.ty.peeled() != argument);
        let default = defaults.get(at).and_then(Option::as_ref).filter(|default| {
            is_free
                && matches!(default, Type::Named { .. })
                && !default.any(|it| matches!(it, Type::Parameter(_)))
        });
        if let Some(usual) = aliased.get(at).or(default) {
            bindings.unify(argument, usual);
        }
    }
    (bindings.names.len() > before).then_some(bindings)
}

/// The arguments that a public alias gives a type, if they are all constants.
fn constants_of_an_alias<'c>(ty: &Type, catalogue: &'c Catalogue) -> &'c [Type] {
    let mut aliases = catalogue.aliases.values();
    let alias = aliases.find(|it| it.names_constants() && Bindings::fits(ty, &it.ty));
    if let Some(Type::Named { arguments, .. }) = alias.map(|it| &it.ty) { arguments } else { &[] }
}
