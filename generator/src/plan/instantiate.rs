//! Chooses types for generic parameters. rustc has the last word: a choice that it rejects costs
//! only that one call.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};

use super::helpers::{self, BROKEN_READER, FULL_WRITER};
use super::rules::Stated;
use crate::analysis::{Catalogue, Impl, Variant};
use crate::model::{Function, FunctionIndex, Generic, TraitBound, Type};

/// How many choices of types are tried for one function.
pub const TURNS: usize = 6;
/// The first is large enough for a board or a buffer to have an inside, and small enough to fill.
/// Each has a value for a first parameter and for a second, which may have to differ.
const CONST_VALUES: [[&str; 2]; 4] = [["4", "4"], ["8", "8"], ["4", "8"], ["8", "4"]];
/// Bounds may lead to one another in a circle.
const DEEPEST: usize = 4;

/// The types that have been chosen for some parameters.
#[derive(Clone, Default)]
pub struct Bindings {
    names: Vec<String>,
    types: Vec<Type>,
}

impl Bindings {
    pub fn get(&self, name: &str) -> Option<&Type> {
        self.names.iter().position(|known| known == name).map(|at| &self.types[at])
    }

    fn set(&mut self, name: &str, ty: Type) {
        self.names.push(name.into());
        self.types.push(ty);
    }

    pub fn apply(&self, ty: &Type) -> Type {
        ty.substitute(&self.names, &self.types)
    }

    pub fn apply_to(&self, bound: &TraitBound) -> TraitBound {
        bound.substitute(&self.names, &self.types)
    }

    /// Whether some choice of the parameters in `pattern` makes it `wanted`.
    pub fn fits(pattern: &Type, wanted: &Type) -> bool {
        Self::default().unify(pattern, wanted)
    }

    /// Binds the parameters in `pattern` so that it becomes `wanted`, if that can be done.
    pub fn unify(&mut self, pattern: &Type, wanted: &Type) -> bool {
        match (pattern, wanted) {
            (Type::Parameter(name), _) => match self.get(name) {
                Some(bound) => bound == wanted,
                None => {
                    self.set(name, wanted.clone());
                    true
                }
            },
            (Type::Named { name, arguments }, Type::Named { name: other, arguments: wanted }) => {
                Type::is_same_name(name, other)
                    && arguments
                        .iter()
                        .zip(wanted)
                        .all(|(pattern, wanted)| self.unify(pattern, wanted))
            }
            (
                Type::Reference { to, mutable, .. },
                Type::Reference { to: wanted, mutable: other, .. },
            ) => mutable == other && self.unify(to, wanted),
            // The iterator of a vector is what comes of passing that vector.
            (Type::Associated { of, name }, _) if name == "IntoIter" => match wanted.standard() {
                Some(("IntoIter", [item])) => {
                    self.unify(of, &Type::from_std("vec::Vec", vec![item.clone()]))
                }
                _ => false,
            },
            (Type::Slice(item), Type::Slice(wanted)) => self.unify(item, wanted),
            (Type::Array(item, len), Type::Array(wanted, other)) => {
                len == other && self.unify(item, wanted)
            }
            (Type::GenericArray(item, len), Type::Array(wanted, other)) => {
                self.unify(&Type::Parameter(len.clone()), &Type::Const(other.to_string()))
                    && self.unify(item, wanted)
            }
            (Type::Tuple(fields), Type::Tuple(wanted)) => {
                fields.len() == wanted.len()
                    && fields.iter().zip(wanted).all(|(field, wanted)| self.unify(field, wanted))
            }
            _ => pattern == wanted,
        }
    }
}

/// The types that have been chosen, by their bounds, depth and turn. An implementor's own parameters
/// have bounds too, so choosing afresh each time would take exponentially long.
#[derive(Default)]
pub struct Choices(RefCell<HashMap<(String, usize, usize), Option<Type>>>);

#[derive(Clone, Copy)]
pub struct Chooser<'a> {
    catalogue: &'a Catalogue,
    depth: usize,
    /// Where several types would do, which of them to take. Past the last, it is the first.
    turn: usize,
    factories: &'a [Stated<FunctionIndex>],
    choices: Option<&'a Choices>,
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

    fn take_turn<T>(&self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<_> = choices.into_iter().take(self.turn + 1).collect();
        if choices.len() > self.turn { choices.pop() } else { choices.into_iter().next() }
    }

    /// Binds each parameter that is not yet bound. The error is one for which no type is known.
    pub fn complete(&self, generics: &[Generic], bindings: &mut Bindings) -> Result<(), String> {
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
                None => self.meeting(&bounds),
            };
            bindings.set(&generic.name, chosen.ok_or_else(|| Type::Impl(bounds).to_string())?);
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
            (_, Some(("IntoIter", [item]))) if name == "Item" => return Some(item.clone()),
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

    fn choose(&self, bounds: &[TraitBound]) -> Option<Type> {
        let deeper = Some(Self { depth: self.depth + 1, turn: 0, ..*self })
            .filter(|chooser| chooser.depth <= DEEPEST)?;
        let own: Vec<_> = bounds.iter().filter(|bound| bound.standard().is_none()).collect();
        if let Some(first) = own.first() {
            let implements_all = |block: &&Impl| {
                let has = |bound: &&TraitBound| {
                    let mut blocks =
                        self.catalogue.impls.iter().filter(|other| other.of.name == bound.name);
                    blocks.any(|other| {
                        Bindings::fits(&other.on, &block.on) && bindings_for(other, bound).is_some()
                    })
                };
                // An implementor such as `Box<dyn Trait>` would itself need an implementor, without end.
                let is_an_object =
                    |part: &Type| matches!(part, Type::Dyn(bound) if bound.standard().is_none());
                block.of.name == first.name && !block.on.any(is_an_object) && own.iter().all(has)
            };
            let mut blocks: Vec<_> = self.catalogue.impls.iter().filter(implements_all).collect();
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
                    .is_some_and(|own| own.item.public_path.is_none())
            };
            blocks.sort_by_key(|block| {
                // A macro may list arrays of many lengths. A small one that holds something is
                // best.
                let oddness = if let Type::Array(_, len) = block.on { len.abs_diff(4) } else { 0 };
                // An adaptor needs another implementor, which could as well be taken itself.
                let mut bounds = block.generics.iter().flat_map(|generic| &generic.bounds);
                let is_adaptor = bounds.any(|bound| bound.name == first.name);
                (
                    is_hidden(block) || !self.may_be_made(&block.on),
                    is_adaptor,
                    matches!(block.on.standard(), Some(("Infallible", _))),
                    block.generics.len(),
                    block.on == Type::UNIT,
                    oddness,
                )
            });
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

/// For `I: Bus<Error = E>` and `E`, the name `Error`. The choice for `I` then decides `E`.
fn projection<'g>(of: &'g Generic, parameter: &str) -> Option<&'g str> {
    let own = of.bounds.iter().filter(|bound| bound.standard().is_none() && of.name != parameter);
    let mut associated = own.flat_map(|bound| &bound.associated_types);
    associated
        .find(|(_, ty)| matches!(ty, Type::Parameter(name) if name == parameter))
        .map(|(name, _)| name.as_str())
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

/// The type that a person would pass for a standard trait, unless a number will do.
fn standard_implementor(bound: &TraitBound) -> Option<Type> {
    let byte = Type::primitive("u8");
    let text = Type::shared(Type::Str);
    let is_known =
        |ty: &&Type| !ty.any(|part| matches!(part, Type::Parameter(_) | Type::Associated { .. }));
    let argument = bound.arguments.first().filter(is_known);
    let item = || {
        bound.associated("Item").filter(is_known).cloned().unwrap_or_else(|| Type::primitive("i32"))
    };
    let hasher = Type::from_std("hash::DefaultHasher", Vec::new());
    Some(match (bound.standard()?, argument.and_then(Type::standard)) {
        ("AsRef" | "Into", Some(("Path" | "PathBuf", _))) => {
            Type::shared(Type::from_std("path::Path", Vec::new()))
        }
        ("AsRef" | "Into", Some(("OsStr" | "OsString" | "String", _))) => text,
        ("AsRef" | "Borrow", _) if matches!(argument?, Type::Str | Type::Slice(_)) => {
            Type::shared(argument?.clone())
        }
        ("AsRef" | "Borrow" | "Into" | "TryInto", _) => argument?.clone(),
        ("IntoIterator", _) => Type::from_std("vec::Vec", vec![item()]),
        ("Iterator" | "DoubleEndedIterator" | "ExactSizeIterator", _) => {
            Type::from_std("vec::IntoIter", vec![item()])
        }
        ("FromIterator" | "Extend", _) => {
            Type::from_std("vec::Vec", vec![argument.cloned().unwrap_or(Type::Impl(Vec::new()))])
        }
        ("RangeBounds", _) => Type::from_std("ops::Range", vec![argument?.clone()]),
        ("Read" | "BufRead" | "Seek", _) => {
            Type::from_std("io::Cursor", vec![Type::from_std("vec::Vec", vec![byte])])
        }
        ("Write", _) if bound.name.contains("::fmt::") => {
            Type::from_std("string::String", Vec::new())
        }
        ("Write", _) => Type::from_std("vec::Vec", vec![byte]),
        ("Future" | "IntoFuture", _) => {
            let output = bound.associated("Output").filter(is_known).cloned();
            Type::from_std("future::Ready", vec![output.unwrap_or(Type::primitive("i32"))])
        }
        ("Hasher", _) => hasher,
        ("BuildHasher", _) => Type::from_std("hash::BuildHasherDefault", vec![hasher]),
        ("Error", _) => Type::from_std("io::Error", Vec::new()),
        _ => return None,
    })
}

/// A second implementor, which reaches what the usual one cannot: mostly, it fails.
fn awkward_implementor(bound: &TraitBound) -> Option<Type> {
    let bytes = Type::Slice(Box::new(Type::primitive("u8")));
    let chain = || {
        Some(Type::from_std(
            "io::Chain",
            vec![standard_implementor(bound)?, helpers::named(BROKEN_READER)],
        ))
    };
    Some(match bound.standard()? {
        "Read" => chain()?,
        "BufRead" => Type::from_std("io::BufReader", vec![chain()?]),
        "Write" if bound.name.contains("::fmt::") => helpers::named(FULL_WRITER),
        "Write" => Type::from_std("io::Cursor", vec![Type::from_std("boxed::Box", vec![bytes])]),
        "RangeBounds" => {
            Type::Tuple(vec![
                Type::from_std("ops::Bound", vec![bound.arguments.first()?.clone()]);
                2
            ])
        }
        _ => return None,
    })
}

/// The type that a factory is there to make, out of any `Option` or `Result`.
pub fn product(factory: &Function) -> Type {
    match factory.output.standard() {
        Some(("Option" | "Result", [made, ..])) => made.clone(),
        _ => factory.output.clone(),
    }
}
