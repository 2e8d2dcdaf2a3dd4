//! Finds a recipe for any type, using only what the test may use. So no invariant is bypassed, and
//! a panic is a real one.

use sbst_search::IntRange;

use super::calling::{Form, Slot};
use super::instantiate::Chooser;
use super::rules::UserRules;
use super::shape_finder::ShapeFinder;
use super::speller::{Position, Speller};
use super::temp_path::TEMP_PATH;
use super::type_cache::TypeCache;
use super::{double_declaration, helpers, standard};
use crate::model::{
    Access, Application, Argument, Extract, FunctionIndex, Origin, Recipe, Referent, Template,
    Type, TypeRecipes,
};

/// How many of the crate's own types may be nested in the simplest way to build an argument.
pub(super) const DEEPEST: usize = 6;
/// A longer array would not fit in a test.
const LONGEST_ARRAY: usize = 4096;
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
    /// The types that the function under test downcasts to.
    pub downcasts: &'a [Type],
}

/// Where in an input a value goes.
#[derive(Clone, Copy)]
pub(super) struct BuildContext {
    /// How many types that have no recipe yet may be nested in the value.
    pub depth: usize,
    pub max_length: usize,
    /// Whether the value is handed to the target itself, and not used to prepare an argument.
    pub is_direct: bool,
    /// Whether a `usize` is kept small.
    pub has_small_sizes: bool,
    /// Whether the value is inside a list, a tuple or an `Option`, where nothing coerces to a
    /// `dyn`.
    pub is_inside: bool,
    /// Whether the value is what a reference among the target's own arguments points to.
    pub is_lent: bool,
    /// Whether a vector is left empty if its items cannot be built.
    pub may_be_empty: bool,
    /// Which of the implementors of a trait stands for a `dyn`.
    pub turn: usize,
    /// The factory that the user named for the parameter that this is part of.
    pub factory: Option<FunctionIndex>,
    /// Whether what is hidden or deprecated may be used.
    pub allows_undocumented: bool,
    /// How many lists of answers the value is inside.
    pub answers: usize,
}

impl BuildContext {
    pub fn preparing(depth: usize, max_length: usize) -> Self {
        Self {
            depth,
            max_length,
            is_direct: false,
            has_small_sizes: true,
            is_inside: false,
            is_lent: false,
            may_be_empty: false,
            turn: 0,
            factory: None,
            allows_undocumented: false,
            answers: 0,
        }
    }

    /// A struct with a vector of its own type can be written out before that type has a recipe.
    pub fn of_fields(self) -> Self {
        Self { may_be_empty: true, ..self }
    }

    /// An answer may be a double itself, but that one's answers may not.
    pub fn of_answers(self) -> Option<Self> {
        let fresh = Self::preparing(self.depth, self.max_length);
        (self.answers < 2).then_some(Self { answers: self.answers + 1, ..fresh })
    }

    /// An exploration's calls prepare one another, and each may take any value.
    pub fn of_exploration(max_length: usize) -> Self {
        Self {
            has_small_sizes: false,
            allows_undocumented: true,
            ..Self::preparing(DEEPEST, max_length)
        }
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
            let bounds = rules.and_then(|rules| rules.bounds.get(&slot.name));
            let is_text =
                *slot.ty.peeled() == Type::Str || matches!(slot.ty.standard(), Some(("String", _)));
            let may_be_a_path = is_text
                && standard::names_a_path(&slot.name)
                && bounds.is_none()
                && factory.is_none();
            let mut recipe = match may_be_a_path.then(|| self.path(&slot.ty, context)).flatten() {
                Some(path) => path,
                None => self
                    .slot(&slot, context, needs_exact_types)
                    .map_err(|ty| (slot.name.clone(), ty))?,
            };
            if let Some(bounds) = bounds {
                self.bound(&mut recipe, &slot.ty, bounds.values(), context)
                    .map_err(|ty| (slot.name.clone(), ty))?;
            }
            let spelled = self.speller.lasting(&slot.ty);
            let is_static = slot.is_static && self.speller.catalogue.has_lifetimes(&slot.ty);
            arguments.push(Argument {
                spelled,
                is_static,
                ..Argument::new(&slot.name, slot.ty, recipe)
            });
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
            (recipe, Type::Double(_) | Type::Impl(_)) => recipe,
            (recipe, _) if matches!(ty.peeled().standard(), Some(("Path", _))) => recipe,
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
        if let Some(object) = self.object(ty, context) {
            return Ok(object);
        }
        if matches!(ty.peeled().standard(), Some(("Path" | "PathBuf", _)))
            && let Some(path) = self.path(ty, context)
        {
            return Ok(path);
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
                let stand_in = self.stand_in(to, context);
                let is_lent =
                    context.is_direct && !is_static && matches!(stand_in, Type::Double(_));
                let context = BuildContext { may_be_empty: false, is_lent, ..context };
                let (owner, is_unsized) = match &stand_in {
                    Type::Str | Type::Slice(_) => {
                        (self.recipe(&standard::holder_of(&stand_in), context)?, true)
                    }
                    sized if *sized != **to => {
                        (self.recipe(sized, context).map(|owner| self.typed(owner, sized))?, false)
                    }
                    sized => match self.recipe(sized, context) {
                        Err(missing) if self.speller.catalogue.definition(sized).is_some() => {
                            let lent = self.lenders(ty, context);
                            if let Some(lent) = lent {
                                return Ok(lent);
                            }
                            let pointer = (!mutable).then(|| self.in_a_pointer(sized, context));
                            (pointer.flatten().ok_or(missing)?, true)
                        }
                        owner => (owner?, false),
                    },
                };
                let owner_type =
                    (is_whole && !is_unsized).then(|| self.speller.exact(&stand_in)).flatten();
                let finder =
                    ShapeFinder { catalogue: self.speller.catalogue, from: self.speller.from };
                let after = double_declaration::recorded_calls(&stand_in, self.speller.catalogue)
                    .or_else(|| mutable.then(|| finder.owner_of(&stand_in)))
                    .filter(|_| !is_static && context.is_direct);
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
                self.closure(bounds, BuildContext { is_direct: false, ..nested })?
            }
            (Type::FnPointer(signature), _) => {
                self.function_pointer(ty, signature).ok_or_else(|| ty.clone())?
            }
            (Type::Double(traits), _) => self.double(traits, nested).ok_or_else(|| ty.clone())?,
            (Type::Named { name, .. }, _) if name == TEMP_PATH => {
                Recipe::OfType(self.temp_path().ok_or_else(|| ty.clone())?)
            }
            (Type::Named { .. }, None) if helpers::of_type(ty).is_none() => {
                let found = self.type_recipe(ty, context.depth, context.is_direct);
                Recipe::OfType(found.ok_or_else(|| ty.clone())?)
            }
            (_, Some(("Arc" | "Box" | "Rc", [inner])))
                if self.speller.catalogue.definition(inner).is_some() =>
            {
                self.standard(ty, context)
                    .or_else(|missing| self.lenders(ty, context).ok_or(missing))?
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

    fn standard(&mut self, ty: &Type, context: BuildContext) -> Result<Recipe, Type> {
        let ty = &self.pointing_to_a_stand_in(ty, context);
        let mut options = Vec::new();
        let mut missing = ty.clone();
        let rust = self.speller.catalogue.rust_version;
        for way in standard::ways(ty, rust) {
            let path = self.speller.ty(&way.spelled(ty), Position::Path);
            let path = path
                .or((!way.notation.contains("$$")).then(Template::default))
                .ok_or_else(|| ty.clone())?;
            let inserts = match ty.standard() {
                Some(("Instant", _)) => [helpers::instant(rust), path],
                Some(("Context", _)) => [path, helpers::idle_waker(rust)],
                _ => [path.clone(), path],
            };
            let slots =
                way.arguments.iter().map(|ty| Slot::new("items", ty.clone(), way.is_open(ty)));
            let form = Form::of(Template::new(way.notation, &inserts.each_ref()), slots.collect());
            let context = BuildContext { is_direct: false, may_be_empty: false, ..context };
            match self.application(form, context) {
                Ok(option) if standard::is_non_zero(ty) => options.push(without_zero(option)),
                Ok(option) => options.push(option),
                Err((_, part)) => missing = part,
            }
        }
        options.extend(self.ways_from_a_file(ty, context));
        if options.is_empty() { Err(missing) } else { Ok(Recipe::AnyOf(options)) }
    }
}

/// A signed integer can still be zero, and such an input is rejected.
fn without_zero(mut new: Application) -> Application {
    if let [Argument { recipe: Recipe::Int(ty, range), spelled, .. }] = &mut new.arguments[..]
        && !ty.is_signed()
    {
        (range.min, *spelled) = (1, None);
    }
    Application { extraction: vec![Extract::Some], ..new }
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
