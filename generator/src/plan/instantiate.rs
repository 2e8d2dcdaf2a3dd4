//! Chooses types for generic parameters. rustc has the last word: a choice that it rejects costs
//! only that one call.

use std::cell::RefCell;
use std::collections::HashMap;

use super::bindings::Bindings;
use super::rules::Stated;
use super::standard_items;
use crate::analysis::Catalogue;
use crate::model::{Function, FunctionIndex, Generic, TraitBound, Type};

/// How many choices of types are tried for one function.
pub const TURNS: usize = 6;
/// The first is large enough for a board or a buffer to have an inside, and small enough to fill.
/// Each has a value for a first parameter and for a second, which may have to differ.
const CONST_VALUES: [[&str; 2]; 4] = [["4", "4"], ["8", "8"], ["4", "8"], ["8", "4"]];

/// The types that have been chosen, by their bounds, depth and turn. An implementor's own parameters
/// have bounds too, so choosing afresh each time would take exponentially long.
#[derive(Default)]
pub struct Choices(RefCell<HashMap<(String, usize, usize), Option<Type>>>);

#[derive(Clone, Copy)]
pub struct Chooser<'a> {
    pub(super) catalogue: &'a Catalogue,
    pub(super) depth: usize,
    /// Where several types would do, which of them to take. Past the last, it is the first.
    pub(super) turn: usize,
    pub(super) factories: &'a [Stated<FunctionIndex>],
    pub(super) choices: Option<&'a Choices>,
}

impl<'a> Chooser<'a> {
    pub fn new(catalogue: &'a Catalogue) -> Self {
        Self { catalogue, depth: 0, turn: 0, factories: &[], choices: None }
    }

    /// A chooser for one turn. The types that the `factories` give are tried for a trait with no
    /// known implementor.
    pub fn on_turn(
        self,
        turn: usize,
        factories: &'a [Stated<FunctionIndex>],
        choices: &'a Choices,
    ) -> Self {
        Self { turn, factories, choices: Some(choices), ..self }
    }

    pub(super) fn take_turn<T>(&self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<_> = choices.into_iter().take(self.turn + 1).collect();
        if choices.len() > self.turn { choices.pop() } else { choices.into_iter().next() }
    }

    /// Binds each parameter that is not yet bound. The error is one for which no type is known.
    pub fn complete(&self, generics: &[Generic], bindings: &mut Bindings) -> Result<(), Type> {
        let mut pending: Vec<_> =
            generics.iter().filter(|generic| bindings.get(&generic.name).is_none()).collect();
        while !pending.is_empty() {
            // A parameter waits for the others that its bounds mention.
            let waits = |generic: &Generic| {
                let is_pending = |ty: &Type| matches!(ty, Type::Parameter(name) if *name != generic.name && pending.iter().any(|p| p.name == *name) && projection(generic, name).is_none());
                Type::Impl(generic.bounds.clone()).any(is_pending)
                    || pending.iter().any(|other| projection(other, &generic.name).is_some())
            };
            let generic =
                pending.remove(pending.iter().position(|generic| !waits(generic)).unwrap_or(0));
            let bounds: Vec<_> =
                generic.bounds.iter().map(|bound| bindings.apply_to(bound)).collect();
            let projected = generics.iter().find_map(|other| {
                self.associated(bindings.get(&other.name)?, projection(other, &generic.name)?, None)
            });
            let chosen = match &generic.of_const {
                _ if projected.is_some() => projected,
                Some(Type::Bool) => {
                    self.take_turn(["true", "false"]).map(|v| Type::Const(v.into()))
                }
                // Two such parameters are mostly meant to differ.
                Some(Type::Char) => {
                    ('a'..='z').nth(bindings.names.len()).map(|c| Type::Const(format!("{c:?}")))
                }
                Some(_) => {
                    let earlier =
                        bindings.types.iter().filter(|it| matches!(it, Type::Const(_))).count();
                    self.take_turn(CONST_VALUES)
                        .map(|values| Type::Const(values[earlier % 2].into()))
                }
                None if bounds.iter().all(|it| it.standard() == Some("Sized")) => {
                    let itself = Type::Parameter(generic.name.clone());
                    let others = generics.iter().filter(|it| bindings.get(&it.name).is_none());
                    let mut own =
                        others.flat_map(|it| &it.bounds).filter(|it| it.standard().is_none());
                    let place = own.find_map(|it| {
                        Some((it, it.arguments.iter().position(|ty| *ty == itself)?))
                    });
                    let taken =
                        place.and_then(|(bound, at)| self.taken_by_an_implementor(bound, at));
                    taken.or_else(|| self.meeting(&bounds))
                }
                None => self.meeting(&bounds),
            };
            bindings.set(&generic.name, chosen.ok_or(Type::Impl(bounds))?);
        }
        Ok(())
    }

    /// Chooses a function pointer for each closure that is part of a type in `declared`. Such a type
    /// needs a recipe, and so a name.
    pub fn name_closures<'t>(
        &self,
        declared: impl Iterator<Item = &'t Type> + Clone,
        bindings: &mut Bindings,
    ) {
        for at in 0..bindings.names.len() {
            let parameter = Type::Parameter(bindings.names[at].clone());
            let holds_it = |part: &Type| {
                self.catalogue.definition(part).is_some() && part.any(|inner| *inner == parameter)
            };
            if let Type::Impl(bounds) = &bindings.types[at]
                && let Some(signature) = bounds.first().filter(|bound| bound.is_callable())
                && declared.clone().any(|ty| ty.any(holds_it))
            {
                bindings.types[at] = self.output(&Type::FnPointer(signature.clone()), bindings);
            }
        }
    }

    /// The type of an argument: each `impl Trait` is chosen, and each associated type looked up.
    pub fn argument(&self, declared: &Type, bindings: &Bindings) -> Type {
        self.output(declared, bindings).map(&mut |ty| match &ty {
            Type::Impl(bounds) => self.meeting(bounds).unwrap_or(ty),
            _ => ty,
        })
    }

    /// The type with an implementor in place of each `dyn Trait`.
    pub fn without_objects(&self, ty: &Type) -> Type {
        ty.map(&mut |ty| match &ty {
            Type::Dyn(bound) => self.meeting(std::slice::from_ref(bound)).unwrap_or(ty),
            _ => ty,
        })
    }

    pub fn output(&self, declared: &Type, bindings: &Bindings) -> Type {
        bindings.apply(declared).map(&mut |ty| match &ty {
            Type::Associated { of, name } => self.associated(of, name, None).unwrap_or(ty),
            _ => ty,
        })
    }

    /// An associated type of `of`, from any trait or from the standard one called `of_trait`.
    pub fn associated(&self, of: &Type, name: &str, of_trait: Option<&str>) -> Option<Type> {
        let is_meant = |bound: &TraitBound| {
            of_trait.is_none_or(|wanted| {
                bound.short().ends_with(wanted) && !bound.short().starts_with("Into")
            })
        };
        if let Some(ty) = self.associated_with_a_closure(of, name).filter(|_| of_trait.is_none()) {
            return Some(ty);
        }
        match (of, of.standard()) {
            (Type::Impl(bounds) | Type::Double(bounds), _) => {
                return bounds
                    .iter()
                    .filter(|b| is_meant(b))
                    .find_map(|b| b.associated(name))
                    .cloned();
            }
            (_, Some(("Vec", [item]))) if name == "Item" && of_trait.is_none() => {
                return Some(item.clone());
            }
            (_, Some(("Vec", [item]))) if name == "IntoIter" => {
                return Some(Type::from_std("vec::IntoIter", vec![item.clone()]));
            }
            (_, Some(_)) if name == "Item" && of_trait.is_none_or(|it| it == "Iterator") => {
                let item =
                    standard_items::item_of(of, |inner| self.associated(inner, name, of_trait));
                if item.is_some() {
                    return item;
                }
            }
            (_, Some(("Ready", [output]))) if name == "Output" && of_trait.is_none() => {
                return Some(output.clone());
            }
            _ => {}
        }
        self.catalogue.impls.iter().filter(|block| is_meant(&block.of)).find_map(|block| {
            let (_, ty) = block.associated_types.iter().find(|(known, _)| known == name)?;
            let mut bindings = Bindings::default();
            (!matches!(block.on, Type::Parameter(_)) && bindings.unify(&block.on, of))
                .then_some(())?;
            // An `impl` for a reference or a box holds only if there is one for what that points to.
            match bindings.apply(ty) {
                Type::Associated { of: inner, name }
                    if self.catalogue.definition(of).is_none() && *inner != *of =>
                {
                    self.associated(&inner, &name, of_trait)
                }
                ty => Some(ty),
            }
        })
    }

    /// An associated type that a closure has through an `impl` for all closures of its signature.
    fn associated_with_a_closure(&self, closure: &Type, name: &str) -> Option<Type> {
        let Type::Impl(bounds) = closure else { return None };
        let signature = Type::FnPointer(bounds.first().filter(|it| it.is_callable())?.clone());
        self.catalogue.impls.iter().find_map(|block| {
            let (_, ty) = block.associated_types.iter().find(|(known, _)| known == name)?;
            let on =
                block.generics.iter().find(|it| block.on == Type::Parameter(it.name.clone()))?;
            let stated = Type::FnPointer(on.bounds.iter().find(|it| it.is_callable())?.clone());
            let mut bindings = Bindings::default();
            bindings.unify(&stated, &signature).then(|| bindings.apply(ty))
        })
    }

    /// For a result such as `Retry<B::Backoff>`, binds `B` so that it may be the `wanted` type. Returns
    /// the result without the associated types that this has settled.
    pub fn settle_associated(&self, output: &Type, wanted: &Type, bindings: &mut Bindings) -> Type {
        match (output, wanted) {
            (Type::Named { name, arguments }, Type::Named { name: other, arguments: wanted })
                if name == other =>
            {
                let each = arguments.iter().zip(wanted);
                let arguments =
                    each.map(|(it, wanted)| self.settle_associated(it, wanted, bindings));
                Type::Named { name: name.clone(), arguments: arguments.collect() }
            }
            (Type::Associated { of, name }, _) if matches!(**of, Type::Parameter(_)) => {
                let owner = self.catalogue.impls.iter().find_map(|block| {
                    let (_, ty) = block.associated_types.iter().find(|(known, _)| known == name)?;
                    let mut own = Bindings::default();
                    let is_own = block.of.name.starts_with("crate::");
                    let owner = (is_own && own.unify(ty, wanted)).then(|| own.apply(&block.on));
                    owner.filter(|it| !it.any(|part| matches!(part, Type::Parameter(_))))
                });
                if owner.is_some_and(|it| bindings.unify(of, &it)) { wanted } else { output }
                    .clone()
            }
            _ => output.clone(),
        }
    }

    /// A type that is likely to meet all the bounds. The most demanding one decides.
    pub fn meeting(&self, bounds: &[TraitBound]) -> Option<Type> {
        let Some(Choices(known)) = self.choices else { return self.choose(bounds) };
        let key = (format!("{bounds:?}"), self.depth, self.turn);
        if let Some(choice) = known.borrow().get(&key) {
            return choice.clone();
        }
        let choice = self.choose(bounds);
        known.borrow_mut().insert(key, choice.clone());
        choice
    }
}

/// For `I: Bus<Error = E>` and `E`, the name `Error`. The choice for `I` then decides `E`.
fn projection<'g>(of: &'g Generic, parameter: &str) -> Option<&'g str> {
    let own = of.bounds.iter().filter(|bound| bound.standard().is_none() && of.name != parameter);
    let mut associated = own.flat_map(|bound| &bound.associated_types);
    associated
        .find(|(_, ty)| matches!(ty, Type::Parameter(name) if name == parameter))
        .map(|(name, _)| name.as_str())
}

/// The type that a factory is there to make, out of any `Option` or `Result`.
pub fn product(factory: &Function) -> Type {
    match factory.output.standard() {
        Some(("Option" | "Result", [made, ..])) => made.clone(),
        _ => factory.output.clone(),
    }
}
