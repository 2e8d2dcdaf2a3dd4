//! Chooses a type that meets some bounds: a real implementor, or a double.

use std::collections::VecDeque;

use super::bindings::Bindings;
use super::instantiate::{Chooser, product};
use super::standard_implementors::{awkward_implementor, standard_implementor};
use crate::analysis::{Impl, Variant};
use crate::model::{TraitBound, Type};

/// Bounds may lead to one another in a circle.
const DEEPEST: usize = 4;

impl<'a> Chooser<'a> {
    /// Whether a type is not one that only the crate itself can make.
    fn may_be_made(&self, ty: &Type) -> bool {
        self.catalogue.definition(ty).is_none_or(|own| {
            let is_open =
                |variant: &Variant| variant.fields.iter().all(|it| it.visibility.includes(None));
            own.variants.iter().any(is_open)
                || own.implements("Default")
                || !self.catalogue.index.giving(ty).is_empty()
                || self.catalogue.constants.iter().any(|constant| constant.ty == *ty)
        })
    }

    /// Whether an `impl` is for a type of the dependency that exports its trait.
    fn comes_with_its_trait(&self, block: &Impl) -> bool {
        let on = self.catalogue.definition(&block.on).map(|own| &own.item.path);
        let of = self.catalogue.traits.get(&block.of.name).map(|item| &item.path);
        on.zip(of).is_some_and(|(on, of)| on.is_foreign() && on.0.first() == of.0.first())
    }

    /// A double that meets the bounds, with all their supertraits and associated types.
    pub fn double(&self, bounds: &[TraitBound]) -> Option<Type> {
        const DERIVED: [&str; 9] =
            ["Any", "Clone", "Debug", "Default", "RefUnwindSafe", "Send", "Sized", "Sync", "Unpin"];
        let deeper =
            Some(Self { depth: self.depth + 1, turn: 0, ..*self }).filter(|it| it.depth <= 2)?;
        let stated: Vec<_> = bounds.iter().flat_map(|bound| &bound.associated_types).collect();
        let is_known = |ty: &Type| {
            !ty.any(|it| matches!(it, Type::Parameter(_) | Type::Impl(_) | Type::Associated { .. }))
        };
        let mut pending: VecDeque<_> = bounds.iter().cloned().collect();
        let mut traits: Vec<TraitBound> = Vec::new();
        while let Some(bound) = pending.pop_front() {
            if traits.iter().any(|known| known.name == bound.name) {
                continue;
            } else if let Some(name) = bound.standard() {
                DERIVED.contains(&name).then_some(())?;
                traits.push(TraitBound::new(bound.name, Vec::new()));
                continue;
            }
            let declaration = self.catalogue.declarations.get(&bound.name)?;
            let names: Vec<_> =
                declaration.parameters.iter().map(|(name, _)| name.clone()).collect();
            let given = declaration.parameters.iter().enumerate().map(|(at, (_, default))| {
                bound.arguments.get(at).or(default.as_ref()).filter(|it| is_known(it)).cloned()
            });
            let mut whole = TraitBound::new(bound.name.clone(), given.collect::<Option<_>>()?);
            for (name, bounds) in &declaration.associated_types {
                let inherited = bound.associated(name).into_iter();
                let mut wanted =
                    stated.iter().filter(|(it, _)| it == name).map(|(_, ty)| ty).chain(inherited);
                let ty =
                    wanted.find(|ty| is_known(ty)).cloned().or_else(|| deeper.meeting(bounds))?;
                whole.associated_types.push((name.clone(), ty));
            }
            pending.extend(
                declaration.supertraits.iter().map(|it| it.substitute(&names, &whole.arguments)),
            );
            traits.push(whole);
        }
        // The first trait names the double.
        traits.sort_by_key(|bound| bound.standard().is_some());
        traits.first()?.standard().is_none().then_some(Type::Double(traits))
    }

    /// The `impl`s of the `first` trait for the types that seem to have `all` of them.
    fn blocks(&self, first: &TraitBound, all: &[&TraitBound]) -> impl Iterator<Item = &'a Impl> {
        let impls = &self.catalogue.impls;
        impls.iter().filter(move |block| {
            let has = |bound: &&TraitBound| {
                let mut blocks = impls.iter().filter(|other| other.of.name == bound.name);
                blocks.any(|other| {
                    Bindings::fits(&other.on, &block.on) && bindings_for(other, bound).is_some()
                })
            };
            // An implementor such as `Box<dyn Trait>` would itself need an implementor, without end.
            let is_an_object =
                |part: &Type| matches!(part, Type::Dyn(bound) if bound.standard().is_none());
            block.of.name == first.name && !block.on.any(is_an_object) && all.iter().all(has)
        })
    }

    /// For `I` in `U: Encoder<I>`, a type that some implementor of that trait takes there.
    pub(super) fn taken_by_an_implementor(&self, bound: &TraitBound, at: usize) -> Option<Type> {
        let deeper = Some(Self { depth: self.depth + 1, turn: 0, ..*self })
            .filter(|it| it.depth <= DEEPEST)?;
        let blocks = self.catalogue.impls.iter().filter(|block| block.of.name == bound.name);
        let taken = blocks.filter_map(|block| {
            let (argument, mut bindings) = (block.of.arguments.get(at)?, Bindings::default());
            deeper.complete(&block.generics, &mut bindings).ok().map(|()| bindings.apply(argument))
        });
        self.take_turn(taken)
    }

    pub(super) fn choose(&self, bounds: &[TraitBound]) -> Option<Type> {
        let deeper = Some(Self { depth: self.depth + 1, turn: 0, ..*self })
            .filter(|chooser| chooser.depth <= DEEPEST)?;
        let own: Vec<_> = bounds.iter().filter(|bound| bound.standard().is_none()).collect();
        // One trait may be implemented for any `Cursor<T>`, and another only for some.
        let is_plain = |first: &&&TraitBound| self.blocks(first, &own).any(|it| !is_adaptor(it));
        if let Some(first) = own.iter().find(is_plain).or(own.first()) {
            let mut blocks: Vec<_> = self.blocks(first, &own).collect();
            // A dependency's mock need not keep the trait's promises, and would give false findings.
            let is_mock = |block: &&Impl| matches!(&block.on, Type::Named { name, .. } if !name.starts_with("crate::") && name.contains("::mock::"));
            if !blocks.iter().all(is_mock) {
                blocks.retain(|block| !is_mock(block));
            }
            let is_unfit = |block: &&Impl| {
                block.touches_the_outside
                    || self.catalogue.definition(&block.on).is_some_and(|own| own.is_undocumented)
            };
            if blocks.iter().any(is_unfit) && self.double(bounds).is_some() {
                blocks.retain(|block| !is_unfit(block));
            }
            let is_hidden = |block: &Impl| {
                self.catalogue
                    .definition(&block.on)
                    .is_some_and(|own| own.item.public_path.is_none() || own.is_undocumented)
            };
            blocks.sort_by_key(|block| {
                // A macro may list arrays of many lengths. A small one that holds something is
                // best.
                let oddness = if let Type::Array(_, len) = block.on { len.abs_diff(4) } else { 0 };
                (
                    is_hidden(block) || !self.may_be_made(&block.on),
                    is_adaptor(block),
                    matches!(block.on.standard(), Some(("Infallible", _))),
                    block.generics.len(),
                    !is_a_portable_generator(&block.on),
                    block.on == Type::UNIT,
                    oddness,
                )
            });
            // The crate's authors test it with this implementor, so it is the second choice.
            let is_for_tests = |block: &&Impl| matches!(&block.on, Type::Named { name, .. } if name.split("::").next().is_some_and(|it| self.catalogue.for_tests.contains(it)));
            if let Some(at @ 2..) = blocks.iter().position(is_for_tests) {
                blocks[1..=at].rotate_right(1);
            }
            let has_implementors = !blocks.is_empty();
            let is_supplied = blocks.iter().any(|block| self.comes_with_its_trait(block));
            let known = blocks.into_iter().filter_map(|block| {
                let mut bindings = bindings_for(block, first)?;
                // An `impl` for any type leaves the choice to the other bounds too.
                let mut generics = block.generics.clone();
                for generic in
                    generics.iter_mut().filter(|it| block.on == Type::Parameter(it.name.clone()))
                {
                    let standard = bounds.iter().filter(|bound| bound.standard().is_some());
                    generic.bounds.splice(0..0, standard.cloned());
                }
                deeper.complete(&generics, &mut bindings).ok().map(|()| bindings.apply(&block.on))
            });
            let made = self
                .factories
                .iter()
                .map(|factory| product(self.catalogue.function(factory.rule.0)));
            // Only direct dependencies are read, and the traits that they pass on are often those of
            // numbers. That is unlikely of one such as rand's `Rng`, which comes with implementors.
            let is_unread = !is_supplied && own.iter().all(|bound| !self.catalogue.knows(bound));
            let number = (is_unread && self.factories.is_empty()).then(|| Type::primitive("i32"));
            // A trait that relates two types mostly relates one to itself.
            let itself = first.arguments.first().filter(|_| !has_implementors || self.depth == 0);
            let guess = number.filter(|_| itself.is_none());
            // A double can fail as no real implementor does. A dependency's trait may have promises
            // that only its own implementors keep, so there a double is the last resort.
            let double =
                || self.double(bounds).filter(|_| self.factories.is_empty() || has_implementors);
            let is_own = first.name.starts_with("crate::");
            let mut known = known.filter(|ty| !matches!((ty, ty.standard()), (Type::Reference { .. }, _) | (_, Some(_)) if ty.any(|it| matches!(it, Type::Double(_)))));
            let mut choices: Vec<_> = guess.into_iter().chain(known.by_ref().take(2)).collect();
            choices.extend((is_own || choices.is_empty()).then(double).flatten());
            return (self.take_turn(choices.into_iter().chain(known)))
                .or_else(|| self.take_turn(made))
                .or_else(|| itself.cloned());
        }
        if bounds.iter().any(TraitBound::is_callable) {
            let is_copied =
                |bound: &&TraitBound| matches!(bound.standard(), Some("Clone" | "Copy"));
            let callable = bounds.iter().filter(|bound| bound.is_callable());
            return Some(Type::Impl(
                callable.chain(bounds.iter().filter(is_copied)).cloned().collect(),
            ));
        }
        let usual =
            bounds.iter().find_map(standard_implementor).unwrap_or_else(|| Type::primitive("i32"));
        self.take_turn([usual].into_iter().chain(bounds.iter().find_map(awkward_implementor)))
    }
}

/// What an `impl`'s parameters have to be for it to meet a bound, if it can.
fn bindings_for(block: &Impl, bound: &TraitBound) -> Option<Bindings> {
    let associated = bound.associated_types.iter().filter_map(|(name, wanted)| {
        Some((&block.associated_types.iter().find(|(own, _)| own == name)?.1, wanted))
    });
    let is_open = |ty: &Type| matches!(ty, Type::Impl(_) | Type::Associated { .. });
    let is_known = |(pattern, wanted): &(&Type, &Type)| {
        !pattern.any(is_open) && !wanted.any(|ty| is_open(ty) || matches!(ty, Type::Parameter(_)))
    };
    let mut pairs =
        block.of.arguments.iter().zip(&bound.arguments).chain(associated).filter(is_known);
    let mut bindings = Bindings::default();
    pairs.all(|(pattern, wanted)| bindings.unify(pattern, wanted)).then_some(bindings)
}

/// rand promises that a generator which is named after its algorithm keeps its numbers, so a test may
/// assert what depends on them.
fn is_a_portable_generator(ty: &Type) -> bool {
    matches!(ty, Type::Named { name, .. } if name.starts_with("rand"))
        && ["Xoshiro", "ChaCha", "Pcg"].iter().any(|family| ty.to_string().starts_with(family))
}

/// An adaptor needs another implementor, which could as well be taken itself.
fn is_adaptor(block: &Impl) -> bool {
    block.generics.iter().flat_map(|generic| &generic.bounds).any(|it| it.name == block.of.name)
}
