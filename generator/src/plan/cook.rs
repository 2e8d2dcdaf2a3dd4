//! Finds a recipe for any type, using only what the test may use. So no invariant is bypassed, and
//! a panic is a real one.

use std::collections::HashMap;

use heck::ToSnakeCase;
use sbst_search::IntRange;

use super::calling::{self, Form, Slot};
use super::instantiate::{Bindings, Chooser};
use super::recipe::{Application, Argument, Cookbook, Dish, DishId, Extract, Recipe, Referent};
use super::standard;
use super::template::{Piece, Position, Speller, Template};
use super::view::Viewer;
use crate::catalogue::{Function, ItemPath, Owner, Style, Type, TypeDefinition, Variant};

/// How many of the crate's own types may be nested in building an argument.
const DEEPEST: usize = 4;
/// A longer array would not fit in a test.
const LONGEST_ARRAY: usize = 4096;
/// Beside its literals and constants, a type is made by at most this many functions that take only
/// basic values, and this many that take the crate's own.
const MOST_BASIC_MAKERS: usize = 24;
const MOST_OTHER_MAKERS: usize = 10;
const MOST_CONSTANTS: usize = 8;
/// In preparing an argument, a `usize` is mostly a size, and a large one only makes it slow.
const LARGEST_SIZE: u128 = 1024;

/// The dishes so far, by their module, their type and their depth.
pub type Menu = HashMap<(Option<String>, String, usize), Option<DishId>>;

pub struct Cook<'a> {
    pub speller: Speller<'a>,
    pub cookbook: &'a mut Cookbook,
    pub menu: &'a mut Menu,
    /// The most items in a list, or characters in a string.
    pub max_length: usize,
}

/// Where in an input a value goes.
#[derive(Clone, Copy)]
struct Course {
    /// How many more of the crate's own types may be nested.
    depth: usize,
    max_length: usize,
    /// Whether it is handed to the target itself, and not used to prepare something that is.
    is_direct: bool,
}

/// The name of a parameter, and the part of its type that cannot be built.
pub type Missing = (String, Type);

impl Cook<'_> {
    pub fn call(&mut self, form: Form) -> Result<Application, Missing> {
        self.application(
            form,
            Course { depth: DEEPEST, max_length: self.max_length, is_direct: true },
        )
    }

    fn application(&mut self, form: Form, course: Course) -> Result<Application, Missing> {
        let mut arguments = Vec::new();
        for slot in form.parameters {
            let recipe = self.slot(&slot, course).map_err(|ty| (slot.name.clone(), ty))?;
            arguments.push(Argument { name: slot.name, recipe });
        }
        Ok(Application { template: form.template, arguments, extraction: Vec::new() })
    }

    fn slot(&mut self, slot: &Slot, course: Course) -> Result<Recipe, Type> {
        if let (Some(choices), Type::Int(byte)) = (slot.choices, Type::primitive("u8")) {
            return Ok(Recipe::Int(
                byte,
                IntRange { max: choices as u128 - 1, ..IntRange::of(false, 8) },
            ));
        }
        let recipe = self.recipe(&slot.ty, course)?;
        // An integer literal is an `i32` unless something says otherwise, but it cannot be a receiver.
        let is_evident = slot.ty == Type::primitive("i32") && slot.name != "self";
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
                | Recipe::Dish(_)
                | Recipe::Closure(..)),
                _,
            ) => recipe,
            (recipe, _) if *ty.peeled() == Type::Str => recipe,
            (recipe, _) => match self.speller.ty(ty, Position::Type) {
                Some(spelled) => Recipe::Typed(spelled, Box::new(recipe)),
                None => recipe,
            },
        }
    }

    /// The error is the part of the type that cannot be built.
    fn recipe(&mut self, ty: &Type, course: Course) -> Result<Recipe, Type> {
        // The limit of a nested list is lower, so that the whole input stays in proportion.
        let (max, nested) = (
            course.max_length,
            Course { max_length: course.max_length.min(4 * course.max_length.isqrt()), ..course },
        );
        Ok(match (ty, ty.standard()) {
            (Type::Bool, _) => Recipe::Bool,
            (Type::Char, _) => Recipe::Char(IntRange::CHAR),
            (Type::Int(int), _) => {
                let whole = IntRange::of(int.is_signed(), int.bits);
                Recipe::Int(
                    *int,
                    if int.name == "usize" && !course.is_direct {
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
                fields.iter().map(|field| self.recipe(field, course)).collect::<Result<_, _>>()?,
            ),
            (Type::Array(of, len), _) if elements(ty) <= LONGEST_ARRAY => {
                Recipe::Array(Box::new(self.recipe(of, nested)?), *len)
            }
            (_, Some(("String", []))) => Recipe::String(max),
            (_, Some(("Vec", [of]))) => Recipe::Vec(Box::new(self.recipe(of, nested)?), max),
            (_, Some(("Option", [of]))) => match self.recipe(of, course) {
                Ok(some) => Recipe::Option(Box::new(some)),
                Err(_) => Recipe::AnyOf(vec![plain(Template::text("None"))]),
            },
            (&Type::Reference { ref to, mutable, is_static }, _) => {
                let stand_in = self.stand_in(to);
                let (owner, is_unsized) = match &stand_in {
                    Type::Str => (Recipe::String(max), true),
                    Type::Slice(of) => (Recipe::Vec(Box::new(self.recipe(of, nested)?), max), true),
                    sized if *sized != **to => {
                        (self.recipe(sized, course).map(|owner| self.typed(owner, sized))?, false)
                    }
                    sized => (self.recipe(sized, course)?, false),
                };
                let viewer = Viewer { catalogue: self.speller.catalogue, from: self.speller.from };
                let after =
                    (mutable && !is_static && course.is_direct).then(|| viewer.owner_of(&stand_in));
                Recipe::Reference(Box::new(Referent {
                    owner,
                    is_unsized,
                    mutable,
                    is_static,
                    after,
                }))
            }
            (Type::Impl(bounds), _) if bounds.first().is_some_and(|bound| bound.is_callable()) => {
                let output = bounds[0].associated("Output").unwrap_or(&Type::UNIT).clone();
                Recipe::Closure(
                    bounds[0].arguments.len(),
                    Box::new(self.recipe(&output, Course { is_direct: false, ..nested })?),
                )
            }
            (Type::Named { .. }, None) => {
                Recipe::Dish(self.dish(ty, course.depth).ok_or_else(|| ty.clone())?)
            }
            _ => self.standard(ty, course)?,
        })
    }

    /// A type that can be built, and that a reference or a box of `ty` coerces from.
    fn stand_in(&self, ty: &Type) -> Type {
        let implementor = if let Type::Dyn(bound) = ty {
            Chooser::new(self.speller.catalogue).meeting(std::slice::from_ref(bound))
        } else {
            None
        };
        implementor.or_else(|| standard::owner_of(ty)).unwrap_or_else(|| ty.clone())
    }

    fn standard(&mut self, ty: &Type, course: Course) -> Result<Recipe, Type> {
        let ty = &match ty {
            Type::Named { name, arguments } if matches!(arguments[..], [Type::Dyn(_)]) => {
                Type::Named { name: name.clone(), arguments: vec![self.stand_in(&arguments[0])] }
            }
            _ => ty.clone(),
        };
        let (mut options, mut missing) = (Vec::new(), ty.clone());
        for (notation, types) in standard::ways(ty) {
            // `Box::new` needs no type arguments, as its own argument tells them.
            let bare = ty.map(&mut |part| match part {
                Type::Named { name, .. } if notation == "$$::new($0)" => {
                    Type::Named { name, arguments: Vec::new() }
                }
                other => other,
            });
            let path = self.speller.ty(&bare, Position::Path).ok_or_else(|| ty.clone())?;
            let is_open = notation.contains("$0.") || notation.contains("from($0)");
            let slots = types.into_iter().map(|ty| Slot {
                name: "items".into(),
                is_open: is_open && !matches!(ty, Type::Int(_)),
                ty,
                choices: None,
            });
            let form = Form {
                template: Template::new(notation, &[&path, &path]),
                parameters: slots.collect(),
                output: Type::UNIT,
                is_operator: false,
            };
            match self.application(form, Course { is_direct: false, ..course }) {
                Ok(option) => options.push(option),
                Err((_, part)) => missing = part,
            }
        }
        if options.is_empty() { Err(missing) } else { Ok(Recipe::AnyOf(options)) }
    }

    fn dish(&mut self, ty: &Type, depth: usize) -> Option<DishId> {
        let own = self.speller.catalogue.definition(ty)?;
        let key = (self.speller.from.map(ItemPath::to_string), format!("{ty:?}"), depth);
        if let Some(&known) = self.menu.get(&key) {
            return known;
        }
        let course =
            Course { depth: depth.checked_sub(1)?, max_length: self.max_length, is_direct: false };
        let spelled = self.speller.ty(ty, Position::Signature)?;
        let mut makers = self.literals(ty, own, course);
        makers.extend(self.constants(ty, own));
        let (basic, others): (Vec<_>, Vec<_>) =
            self.producers(ty, course).into_iter().partition(Application::is_basic);
        makers.extend(basic.into_iter().take(MOST_BASIC_MAKERS));
        // Deep down, a type that has a basic way does not need the roundabout ones.
        if makers.is_empty() || depth + 1 >= DEEPEST {
            makers.extend(others.into_iter().take(MOST_OTHER_MAKERS));
        }
        let id = (!makers.is_empty()).then(|| {
            let steps = self.steps(ty, own, course);
            let noun = own.item.path.name().to_snake_case();
            self.cookbook.dishes.push(Dish {
                home: self.speller.from.cloned(),
                ty: spelled,
                noun,
                makers,
                steps,
            });
            DishId(self.cookbook.dishes.len() - 1)
        });
        self.menu.insert(key, id);
        id
    }

    /// Each variant, or the struct, if the test may write it out.
    fn literals(&mut self, ty: &Type, own: &TypeDefinition, course: Course) -> Vec<Application> {
        let (from, mut literals) = (self.speller.from, Vec::new());
        let Some(path) = self.speller.ty(ty, Position::Path) else { return literals };
        for variant in &own.variants {
            if (variant.is_non_exhaustive && from.is_none())
                || !variant.fields.iter().all(|field| field.visibility.includes(from))
            {
                continue;
            }
            let path = if own.is_enum {
                Template::new("$$::$$", &[&path, &Template::name(&variant.name)])
            } else {
                path.clone()
            };
            let named = variant.fields.iter().enumerate().map(|(at, field)| {
                Template::new("$$: $$", &[&Template::name(&field.name), &Piece::Value(at).into()])
            });
            let template = match variant.style {
                Style::Unit => path,
                Style::Tuple => {
                    Template::new("$$($$)", &[&path, &Template::values(0..variant.fields.len())])
                }
                Style::Named => Template::new("$$ { $$ }", &[&path, &Template::list(named)]),
            };
            let parameters = variant
                .fields
                .iter()
                .map(|field| field_slot(&field.name, &field.ty, ty, own))
                .collect();
            literals.extend(self.application(
                Form { template, parameters, output: Type::UNIT, is_operator: false },
                course,
            ));
        }
        literals
    }

    /// The constants of the type, and a derived default.
    fn constants(&self, ty: &Type, own: &TypeDefinition) -> Vec<Application> {
        let (catalogue, from) = (self.speller.catalogue, self.speller.from);
        let path = self.speller.ty(ty, Position::Path).unwrap_or_default();
        let usable = catalogue
            .constants
            .iter()
            .filter(|constant| constant.ty == *ty && constant.visibility.includes(from));
        let templates = usable.filter_map(|constant| match &constant.owner {
            Owner::Free(item) => Some(Piece::Item(catalogue.path_from(item, from)?).into()),
            Owner::Inherent(on) => Some(Template::new(
                "$$::$$",
                &[&self.speller.ty(on, Position::Path)?, &Template::name(&constant.name)],
            )),
            _ => None,
        });
        let default = own
            .traits
            .iter()
            .any(|name| name == "Default")
            .then(|| Template::new("$$::default()", &[&path]));
        default.into_iter().chain(templates.take(MOST_CONSTANTS)).map(plain).collect()
    }

    /// The functions whose result is the type or holds it. Those that do not take one come first.
    fn producers(&mut self, ty: &Type, course: Course) -> Vec<Application> {
        let mut found = Vec::new();
        for function in
            self.speller.catalogue.usable_functions().filter(|function| is_usable(function))
        {
            let Some((extraction, bindings)) = self.extraction(&function.output, ty) else {
                continue;
            };
            let Ok(form) = calling::form(function, bindings, self.speller) else { continue };
            if form.is_operator {
                continue;
            }
            let takes_one = form.parameters.iter().any(|slot| slot.ty.any(|part| part == ty));
            if let Ok(application) = self.application(form, course) {
                found.push((
                    takes_one,
                    extraction.len(),
                    Application { extraction, ..application },
                ));
            }
        }
        found.sort_by_key(|(takes_one, unwraps, way)| (*takes_one, *unwraps, way.arguments.len()));
        found.into_iter().map(|(.., way)| way).collect()
    }

    /// How to get a `wanted` out of an `output`, and what its parameters then have to be.
    fn extraction(&self, output: &Type, wanted: &Type) -> Option<(Vec<Extract>, Bindings)> {
        let mut bindings = Bindings::default();
        if matches!(output, Type::Named { .. }) && bindings.unify(output, wanted) {
            return Some((Vec::new(), bindings));
        }
        let has_debug = |ty: &Type| {
            !ty.any(|part| match self.speller.catalogue.definition(part) {
                Some(own) => !own.traits.iter().any(|name| name == "Debug"),
                None => {
                    matches!(part, Type::Impl(_) | Type::Parameter(_) | Type::Associated { .. })
                }
            })
        };
        let parts = match (output, output.standard()) {
            (_, Some(("Option", [some]))) => vec![(Extract::Some, some)],
            (_, Some(("Result", [ok, error]))) => {
                vec![(Extract::Ok(has_debug(error)), ok), (Extract::Err(has_debug(ok)), error)]
            }
            (Type::Tuple(fields), _) => {
                fields.iter().enumerate().map(|(at, field)| (Extract::Field(at), field)).collect()
            }
            _ => Vec::new(),
        };
        parts.into_iter().find_map(|(first, part)| {
            let (rest, bindings) = self.extraction(part, wanted)?;
            Some(([vec![first], rest].concat(), bindings))
        })
    }

    /// The methods that change a value, and the assignments to fields that no literal can set.
    fn steps(&mut self, ty: &Type, own: &TypeDefinition, course: Course) -> Vec<Application> {
        let mut forms = Vec::new();
        let changed = Type::Reference { to: Box::new(ty.clone()), mutable: true, is_static: false };
        for function in
            self.speller.catalogue.usable_functions().filter(|function| is_usable(function))
        {
            let mut bindings = Bindings::default();
            let receiver = function.parameters.first().filter(|first| {
                first.name == "self" && !matches!(first.ty.peeled(), Type::Parameter(_))
            });
            if receiver.is_some_and(|receiver| bindings.unify(&receiver.ty, &changed)) {
                forms.extend(
                    calling::form(function, bindings, self.speller)
                        .ok()
                        .filter(|form| form.parameters[0].ty == changed),
                );
            }
        }
        let is_closed = |variant: &&Variant| {
            variant.is_non_exhaustive
                || variant.fields.iter().any(|field| !field.visibility.includes(self.speller.from))
        };
        let fields = own
            .variants
            .iter()
            .filter(|_| !own.is_enum)
            .filter(is_closed)
            .flat_map(|variant| &variant.fields);
        for field in fields.filter(|field| field.visibility.includes(self.speller.from)) {
            let parameters =
                vec![field_slot("self", ty, ty, own), field_slot(&field.name, &field.ty, ty, own)];
            forms.push(Form {
                template: Template::new("@0.$$ = $1", &[&Template::name(&field.name)]),
                parameters,
                output: Type::UNIT,
                is_operator: true,
            });
        }
        let steps = forms.into_iter().filter_map(|mut form| {
            form.parameters.remove(0);
            form.template = without_receiver(&form.template, form.parameters.len());
            if form.output != Type::UNIT {
                form.template = Template::new("let _ = $$", &[&form.template]);
            }
            // A value that another is changed by is kept simple, or inputs would grow without end.
            self.application(form, Course { depth: course.depth.min(2), ..course }).ok()
        });
        steps.collect()
    }
}

fn plain(template: Template) -> Application {
    Application { template, arguments: Vec::new(), extraction: Vec::new() }
}

fn field_slot(name: &str, declared: &Type, of: &Type, own: &TypeDefinition) -> Slot {
    let arguments = if let Type::Named { arguments, .. } = of { &arguments[..] } else { &[] };
    let ty = declared
        .substitute(&own.type_parameters, arguments)
        .substitute(&["Self".into()], std::slice::from_ref(of));
    Slot { name: name.into(), ty, is_open: false, choices: None }
}

/// Whether calling it is safe, and gives or does something new.
fn is_usable(function: &Function) -> bool {
    let is_copy = matches!(&function.owner, Owner::TraitImpl { of, .. } if matches!(of.standard(), Some("Clone" | "Default" | "Drop")));
    !function.is_unsafe && !function.is_async && !is_copy
}

/// Renumbers a method call's holes, so that the receiver's comes after the `count` others.
fn without_receiver(template: &Template, count: usize) -> Template {
    let pieces = template.0.iter().flat_map(|piece| match *piece {
        Piece::Place(0) => vec![Piece::Place(count)],
        Piece::Value(0) => vec![Piece::Text("&mut ".into()), Piece::Place(count)],
        Piece::Place(at) => vec![Piece::Place(at - 1)],
        Piece::Value(at) => vec![Piece::Value(at - 1)],
        _ => vec![piece.clone()],
    });
    Template(pieces.collect())
}

fn elements(ty: &Type) -> usize {
    match ty {
        Type::Array(item, len) => len.saturating_mul(elements(item)),
        _ => 1,
    }
}
