//! Finds a recipe for any type, using only what the test may use. So no invariant is bypassed, and
//! a panic is a real one.

use sbst_search::IntRange;

use super::calling::{Form, Slot};
use super::instantiate::Chooser;
use super::rules::UserRules;
use super::shape_finder::ShapeFinder;
use super::speller::{Position, Speller};
use super::standard;
use super::type_cache::TypeCache;
use crate::model::{
    self, Access, Application, Argument, FunctionIndex, Origin, Owner, Piece, Recipe, Referent,
    Template, TraitBound, Type, TypeRecipes,
};

/// How many of the crate's own types may be nested in the simplest way to build an argument.
pub(super) const DEEPEST: usize = 6;
/// A longer array would not fit in a test.
const LONGEST_ARRAY: usize = 4096;
/// A function pointer may be to this many of the crate's functions.
const MOST_FUNCTIONS: usize = 4;
/// In preparing an argument, a `usize` is mostly a size, and a large one only makes it slow.
pub(super) const LARGEST_SIZE: u128 = 1024;

pub struct RecipeBuilder<'a> {
    pub speller: Speller<'a>,
    pub user_rules: &'a UserRules,
    /// The rules that turned out not to fit.
    pub mistakes: &'a mut Vec<anyhow::Error>,
    pub recipes: &'a mut TypeRecipes,
    pub cache: &'a mut TypeCache,
    /// The most items in a list, or characters in a string.
    pub max_length: usize,
}

/// Where in an input a value goes.
#[derive(Clone, Copy)]
pub(super) struct BuildContext {
    /// How many types that have no recipe yet may be nested in the value.
    pub depth: usize,
    max_length: usize,
    /// Whether the value is handed to the target itself, and not used to prepare an argument.
    is_direct: bool,
    /// Whether a `usize` is kept small.
    has_small_sizes: bool,
    /// Whether the value is inside a list, a tuple or an `Option`, where nothing coerces to a
    /// `dyn`.
    is_inside: bool,
    /// Whether a vector is left empty if its items cannot be built.
    may_be_empty: bool,
    /// Which of the implementors of a trait stands for a `dyn`.
    turn: usize,
    /// The factory that the user named for the parameter that this is part of.
    pub factory: Option<FunctionIndex>,
}

impl BuildContext {
    pub fn preparing(depth: usize, max_length: usize) -> Self {
        Self {
            depth,
            max_length,
            is_direct: false,
            has_small_sizes: true,
            is_inside: false,
            may_be_empty: false,
            turn: 0,
            factory: None,
        }
    }

    /// A struct with a vector of its own type can be written out before that type has a recipe.
    pub fn of_fields(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    /// An exploration's calls prepare one another, and each may take any value.
    pub fn of_exploration(max_length: usize) -> Self {
        Self { has_small_sizes: false, ..Self::preparing(DEEPEST, max_length) }
    }
}

/// The name of a parameter, and the part of its type that cannot be built.
pub type Missing = (String, Type);

impl RecipeBuilder<'_> {
    pub fn call(&mut self, form: Form, turn: usize) -> Result<Application, Missing> {
        self.application(
            form,
            BuildContext {
                is_direct: true,
                turn,
                ..BuildContext::preparing(DEEPEST, self.max_length)
            },
        )
    }

    pub(super) fn application(
        &mut self,
        form: Form,
        context: BuildContext,
    ) -> Result<Application, Missing> {
        let rules = form.function.and_then(|function| self.user_rules.of(function));
        let mut arguments = Vec::new();
        // An integer literal becomes an `i32` only at the end of a function's type check. That is too
        // late for an operand, whose type decides that of the result.
        let needs_exact_types =
            form.is_operator && ![Type::UNIT, Type::Bool].contains(&form.output);
        for slot in form.parameters {
            let factory = rules.and_then(|rules| Some(rules.factories.get(&slot.name)?.rule));
            let context = BuildContext { factory, is_inside: false, ..context };
            let mut recipe = self
                .slot(&slot, context, needs_exact_types)
                .map_err(|ty| (slot.name.clone(), ty))?;
            if let Some(bounds) = rules.and_then(|rules| rules.bounds.get(&slot.name)) {
                self.bound(&mut recipe, &slot.ty, bounds.values(), context)
                    .map_err(|ty| (slot.name.clone(), ty))?;
            }
            let spelled = self.speller.lasting(&slot.ty);
            let is_static = slot.is_static && self.speller.catalogue.has_lifetimes(&slot.ty);
            arguments.push(Argument { name: slot.name, ty: slot.ty, recipe, spelled, is_static });
        }
        let origin = form.function.map_or(Origin::Literal, Origin::Function);
        Ok(Application {
            template: form.template,
            arguments,
            extraction: Vec::new(),
            origin,
            receiver: Access::Mutable,
        })
    }

    fn slot(
        &mut self,
        slot: &Slot,
        context: BuildContext,
        needs_exact_types: bool,
    ) -> Result<Recipe, Type> {
        if let (Some(choices), Type::Int(index)) = (slot.choices, Type::primitive("usize")) {
            return Ok(Recipe::Int(
                index,
                IntRange { max: choices as u128 - 1, ..IntRange::of(false, 8) },
            ));
        }
        let recipe = self.recipe(&slot.ty, context)?;
        // An integer literal is an `i32` unless something says otherwise, but it cannot be a receiver.
        let is_evident =
            slot.ty == Type::primitive("i32") && slot.name != "self" && !needs_exact_types;
        Ok(if slot.is_open && !is_evident { self.typed(recipe, &slot.ty) } else { recipe })
    }

    /// States the type of a literal that could be of several.
    fn typed(&self, recipe: Recipe, ty: &Type) -> Recipe {
        match (recipe, ty) {
            (Recipe::Reference(mut reference), Type::Reference { to, .. })
                if !reference.is_unsized && !matches!(**to, Type::Dyn(_)) =>
            {
                reference.owner = self.typed(reference.owner, to);
                Recipe::Reference(reference)
            }
            (
                recipe @ (Recipe::Bool
                | Recipe::Char(_)
                | Recipe::String(_)
                | Recipe::OfType(_)
                | Recipe::Closure(..)),
                _,
            ) => recipe,
            (recipe, _) if *ty.peeled() == Type::Str => recipe,
            (recipe @ Recipe::AnyOf(_), Type::Named { arguments, .. }) if arguments.is_empty() => {
                recipe
            }
            (recipe, _) => match self.speller.ty(ty, Position::Type) {
                Some(spelled) => Recipe::Typed(spelled, Box::new(recipe)),
                None => recipe,
            },
        }
    }

    /// The error is the part of the type that cannot be built.
    fn recipe(&mut self, ty: &Type, context: BuildContext) -> Result<Recipe, Type> {
        if let Some(made) = self.by_factory(ty, context) {
            return Ok(made);
        }
        if context.is_inside
            && let Some(object) = self.object(ty, context)
        {
            return Ok(object);
        }
        let is_whole = context.is_direct && !context.is_inside;
        let context = BuildContext { is_inside: true, ..context };
        // The limit of a nested list is lower, so that the whole input stays in proportion.
        let max = context.max_length;
        let nested = BuildContext {
            max_length: context.max_length.min(4 * context.max_length.isqrt()),
            ..context
        };
        Ok(match (ty, ty.standard()) {
            (Type::Bool, _) => Recipe::Bool,
            (Type::Char, _) => Recipe::Char(IntRange::CHAR),
            (Type::Int(int), _) => {
                let whole = IntRange::of(int.is_signed(), int.bits);
                Recipe::Int(
                    *int,
                    if int.name == "usize" && context.has_small_sizes && !context.is_direct {
                        IntRange { max: LARGEST_SIZE, ..whole }
                    } else {
                        whole
                    },
                )
            }
            (&Type::Float { single }, _) => {
                Recipe::Float { single, min: f64::NEG_INFINITY, max: f64::INFINITY }
            }
            (Type::Tuple(fields), _) => Recipe::Tuple(
                fields.iter().map(|field| self.recipe(field, context)).collect::<Result<_, _>>()?,
            ),
            (Type::Array(of, len), _) if elements(ty) <= LONGEST_ARRAY => {
                Recipe::Array(Box::new(self.recipe(of, nested)?), *len)
            }
            (_, Some(("String", []))) => Recipe::String(max),
            (_, Some(("Vec", [of]))) => match self.recipe(of, nested) {
                Err(_) if context.may_be_empty => {
                    Recipe::AnyOf(vec![plain(Template::new("$[vec][]", &[]))])
                }
                item => Recipe::Vec(Box::new(item?), max),
            },
            (_, Some(("Option", [of]))) => match self.recipe(of, context) {
                Ok(some) => Recipe::Option(Box::new(some)),
                Err(_) => Recipe::AnyOf(vec![plain(Template::text("None"))]),
            },
            (&Type::Reference { ref to, mutable, is_static }, _) => {
                let context = BuildContext { may_be_empty: false, ..context };
                let stand_in = self.stand_in(to, context);
                let (owner, is_unsized) = match &stand_in {
                    Type::Str | Type::Slice(_) => {
                        (self.recipe(&standard::holder_of(&stand_in), context)?, true)
                    }
                    sized if *sized != **to => {
                        (self.recipe(sized, context).map(|owner| self.typed(owner, sized))?, false)
                    }
                    sized => match self.recipe(sized, context) {
                        Err(missing) if self.speller.catalogue.definition(sized).is_some() => {
                            return self.lenders(ty, context).ok_or(missing);
                        }
                        owner => (owner?, false),
                    },
                };
                let owner_type =
                    (is_whole && !is_unsized).then(|| self.speller.exact(&stand_in)).flatten();
                let finder =
                    ShapeFinder { catalogue: self.speller.catalogue, from: self.speller.from };
                let after = (mutable && !is_static && context.is_direct)
                    .then(|| finder.owner_of(&stand_in));
                Recipe::Reference(Box::new(Referent {
                    owner,
                    is_unsized,
                    mutable,
                    is_static,
                    after,
                    owner_type,
                }))
            }
            (Type::Impl(bounds), _) if bounds.first().is_some_and(|bound| bound.is_callable()) => {
                let output = bounds[0].associated("Output").unwrap_or(&Type::UNIT).clone();
                let value = self.recipe(&output, BuildContext { is_direct: false, ..nested })?;
                // `Ok(1)` does not say what the error would be.
                let is_open = matches!(output.standard(), Some(("Result", _)));
                let value = if is_open { self.typed(value, &output) } else { value };
                Recipe::Closure(bounds[0].arguments.len(), Box::new(value))
            }
            (Type::FnPointer(signature), _) => self.function_pointer(ty, signature)?,
            (Type::Named { .. }, None) if model::Helper::of(ty).is_none() => {
                let found = self.type_recipe(ty, context.depth, context.is_direct);
                Recipe::OfType(found.ok_or_else(|| ty.clone())?)
            }
            _ => self.standard(ty, context)?,
        })
    }

    pub(super) fn chooser(&self, turn: usize) -> Chooser<'_> {
        Chooser::new(self.speller.catalogue).on_turn(
            turn,
            &self.user_rules.factories,
            &self.cache.choices,
        )
    }

    /// A type that can be built, and that a reference or a box of `ty` coerces from.
    fn stand_in(&self, ty: &Type, context: BuildContext) -> Type {
        let implementor = match (ty, context.factory) {
            (Type::Dyn(_), Some(factory)) => Some(self.product(factory)),
            (Type::Dyn(bound), None) => {
                self.chooser(context.turn).meeting(std::slice::from_ref(bound))
            }
            _ => None,
        };
        implementor.or_else(|| standard::owner_of(ty)).unwrap_or_else(|| ty.clone())
    }

    /// A pointer to a `dyn`, with the cast that makes it one.
    fn object(&mut self, ty: &Type, context: BuildContext) -> Option<Recipe> {
        let notation = match (ty, ty.standard()) {
            (Type::Reference { to, .. }, _) if matches!(&**to, Type::Dyn(bound) if bound.is_callable()) => {
                "($0) as $$"
            }
            (Type::Reference { to, .. }, _) if matches!(**to, Type::Dyn(_)) => "$0 as $$",
            (_, Some((_, [Type::Dyn(_)]))) => "$0 as $$",
            _ => return None,
        };
        let cast = Template::new(notation, &[&self.speller.ty(ty, Position::Type)?]);
        let form = Form::of(cast, vec![Slot::new("object", ty.clone(), false)]);
        Some(Recipe::AnyOf(vec![
            self.application(form, BuildContext { is_direct: false, ..context }).ok()?,
        ]))
    }

    /// The closures that capture nothing and are easy to read, and the crate's functions that fit.
    fn function_pointer(&self, ty: &Type, signature: &TraitBound) -> Result<Recipe, Type> {
        let catalogue = self.speller.catalogue;
        let from = self.speller.from;
        let pointer = self.speller.ty(ty, Position::Type).ok_or_else(|| ty.clone())?;
        let output = &signature.associated("Output").cloned().unwrap_or(Type::UNIT);
        let closures =
            standard::closures(&signature.arguments, output).into_iter().map(Template::text);
        let fitting = catalogue.functions.iter().filter_map(|function| {
            let Owner::Free(item) = &function.owner else { return None };
            let takes = function.parameters.iter().map(|parameter| &parameter.ty);
            let fits = takes.eq(&signature.arguments)
                && function.output == *output
                && !function.is_unsafe
                && !function.is_async;
            Some(Piece::Item(catalogue.path_from(item, from).filter(|_| fits)?).into())
        });
        let cast = |value: Template| plain(Template::new("$$ as $$", &[&value, &pointer]));
        let options: Vec<_> = closures.chain(fitting.take(MOST_FUNCTIONS)).map(cast).collect();
        if options.is_empty() { Err(ty.clone()) } else { Ok(Recipe::AnyOf(options)) }
    }

    fn standard(&mut self, ty: &Type, context: BuildContext) -> Result<Recipe, Type> {
        let ty = &match ty {
            Type::Named { name, arguments } if matches!(arguments[..], [Type::Dyn(_)]) => {
                Type::Named {
                    name: name.clone(),
                    arguments: vec![self.stand_in(&arguments[0], context)],
                }
            }
            _ => ty.clone(),
        };
        let mut options = Vec::new();
        let mut missing = ty.clone();
        for way in standard::ways(ty) {
            let path =
                self.speller.ty(&way.spelled(ty), Position::Path).ok_or_else(|| ty.clone())?;
            let slots =
                way.arguments.iter().map(|ty| Slot::new("items", ty.clone(), way.is_open(ty)));
            let form = Form::of(Template::new(way.notation, &[&path, &path]), slots.collect());
            let context = BuildContext { is_direct: false, may_be_empty: false, ..context };
            match self.application(form, context) {
                Ok(option) => options.push(option),
                Err((_, part)) => missing = part,
            }
        }
        if options.is_empty() { Err(missing) } else { Ok(Recipe::AnyOf(options)) }
    }
}

pub(super) fn plain(template: Template) -> Application {
    Application {
        template,
        arguments: Vec::new(),
        extraction: Vec::new(),
        origin: Origin::Constant,
        receiver: Access::Mutable,
    }
}

fn elements(ty: &Type) -> usize {
    match ty {
        Type::Array(item, len) => len.saturating_mul(elements(item)),
        _ => 1,
    }
}
