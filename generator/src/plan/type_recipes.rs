//! The ways to make a value of one of the crate's own types, or a dependency's, and to change it.

use heck::ToSnakeCase;

use super::builder::{BuildContext, DEEPEST, RecipeBuilder, plain};
use super::calling::{Form, Slot};
use super::instantiate::{Bindings, TURNS};
use super::speller::Position;
use crate::analysis::{TypeDefinition, Variant};
use crate::model::{
    Application, Argument, Extract, Function, FunctionIndex, Owner, Piece, Recipe, Style, Template,
    Type, TypeRecipe, TypeRecipeId,
};

/// Beside its literals and constants, a type is made by at most this many functions that take only
/// basic values, and this many that take the crate's own.
const MOST_BASIC_MAKERS: usize = 24;
const MOST_OTHER_MAKERS: usize = 10;
const MOST_CONSTANTS: usize = 8;
const MOST_LENDERS: usize = 3;
/// A dependency's type is not under test, so a few of its ways will do.
const MOST_FOREIGN_WAYS: usize = 8;

impl<'a> RecipeBuilder<'a> {
    pub(super) fn type_recipe(&mut self, ty: &Type, depth: usize) -> Option<TypeRecipeId> {
        let is_sized = |own: &&TypeDefinition| {
            own.variants
                .iter()
                .flat_map(|variant| &variant.fields)
                .all(|field| !matches!(field.ty, Type::Str | Type::Slice(_)))
        };
        let own = self.speller.catalogue.definition(ty).filter(is_sized)?;
        let key = self.cache_key(ty, depth);
        if let Some(&known) = self.cache.types.get(&key) {
            return known;
        }
        let context = BuildContext::preparing(depth.checked_sub(1)?, self.max_length);
        let spelled = self.speller.ty(ty, Position::Signature)?;
        // A constructor reads better than a wide literal.
        let (wide, mut makers): (Vec<_>, Vec<_>) = self
            .literals(ty, own, context)
            .into_iter()
            .partition(|way| !own.is_enum && way.is_wide_literal());
        makers.extend(self.constants(ty, own, MOST_CONSTANTS));
        let mut producers = self.producers(ty, context);
        producers.retain(|way| (makers.is_empty() && wide.is_empty()) || !is_in_variant(way));
        let (basic, others): (Vec<_>, Vec<_>) =
            producers.into_iter().partition(Application::is_basic);
        let is_foreign = own.item.path.is_foreign();
        makers.extend(basic.into_iter().take(if is_foreign {
            MOST_FOREIGN_WAYS
        } else {
            MOST_BASIC_MAKERS
        }));
        makers.extend(wide);
        // Deep down, a type that has a basic way does not need the roundabout ones.
        if makers.is_empty() || (depth + 1 >= DEEPEST && !is_foreign) {
            makers.extend(others.into_iter().take(MOST_OTHER_MAKERS));
        }
        let id = (!makers.is_empty()).then(|| {
            let mut steps = self.steps(ty, own, context);
            if own.item.path.is_foreign() {
                // A step that is given nothing to read only moves a generator or a cursor on.
                let is_read =
                    |one: &Argument| !matches!(&one.recipe, Recipe::Reference(to) if to.mutable);
                steps.retain(|step| step.arguments.iter().any(is_read));
                steps.truncate(MOST_FOREIGN_WAYS);
            }
            let noun = own.item.path.name().to_snake_case();
            self.recipes.by_type.push(TypeRecipe {
                home: self.speller.from.cloned(),
                ty: spelled,
                noun,
                variants: own.variants.len(),
                makers,
                steps,
            });
            TypeRecipeId(self.recipes.by_type.len() - 1)
        });
        self.cache.types.insert(key, id);
        id
    }

    fn usable_functions(&self) -> impl Iterator<Item = (FunctionIndex, &'a Function)> + use<'a> {
        let functions = self.speller.catalogue.usable_functions();
        let excluded = &self.user_rules.excluded;
        let numbered = (0..).map(FunctionIndex).zip(functions);
        numbered.filter(|(index, function)| is_usable(function) && !excluded.contains(index))
    }

    /// Each variant, or the struct, if the test may write it out.
    pub(super) fn literals(
        &mut self,
        ty: &Type,
        own: &TypeDefinition,
        context: BuildContext,
    ) -> Vec<Application> {
        let from = self.speller.from;
        let mut literals = Vec::new();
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
            literals.extend(self.application(Form::of(template, parameters), context));
        }
        literals
    }

    /// A default, and at `most` so many constants of the type.
    pub(super) fn constants(
        &self,
        ty: &Type,
        own: &TypeDefinition,
        most: usize,
    ) -> Vec<Application> {
        let catalogue = self.speller.catalogue;
        let from = self.speller.from;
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
        default.into_iter().chain(templates.take(most)).map(plain).collect()
    }

    /// The functions whose result is the type or holds it. Those that do not take one come first.
    fn producers(&mut self, ty: &Type, context: BuildContext) -> Vec<Application> {
        let mut found = Vec::new();
        for (index, function) in self.usable_functions() {
            let Some((extraction, bindings)) = self.extraction(&function.output, ty) else {
                continue;
            };
            // A choice of types may turn out to be one that cannot be built.
            let turns = if function.generics.is_empty() { 1 } else { TURNS };
            found.extend((0..turns).find_map(|turn| {
                let form = self
                    .form(index, bindings.clone(), turn)
                    .ok()
                    .filter(|form| !form.is_operator)?;
                let takes_one = form.parameters.iter().any(|slot| slot.ty.any(|part| part == ty));
                // A call that lends is written out wherever it is used, so such calls must not nest.
                (!takes_one || !matches!(ty, Type::Reference { .. })).then_some(())?;
                let way = Application {
                    extraction: extraction.clone(),
                    ..self.application(form, context).ok()?
                };
                Some((takes_one, extraction.len(), way))
            }));
        }
        if found.iter().any(|(takes_one, _, way)| !takes_one && !is_in_variant(way)) {
            found.retain(|(.., way)| !is_in_variant(way));
        }
        found.sort_by_key(|(takes_one, unwraps, way)| (*takes_one, *unwraps, way.arguments.len()));
        found.into_iter().map(|(.., way)| way).collect()
    }

    /// How to get a `wanted` out of an `output`, and what its parameters then have to be.
    pub(super) fn extraction(
        &self,
        output: &Type,
        wanted: &Type,
    ) -> Option<(Vec<Extract>, Bindings)> {
        let mut bindings = Bindings::default();
        // A function that gives back a `T`, or lends one, has to have been given it first.
        if !matches!(output.peeled(), Type::Parameter(_)) && bindings.unify(output, wanted) {
            return Some((Vec::new(), bindings));
        }
        let has_debug = |ty| self.speller.catalogue.has_debug(ty);
        let parts = match (output, output.standard()) {
            (_, Some(("Option", [some]))) => vec![(Extract::Some, some)],
            (_, Some(("Result", [ok, error]))) => {
                vec![(Extract::Ok(has_debug(error)), ok), (Extract::Err(has_debug(ok)), error)]
            }
            (Type::Tuple(fields), _) => {
                fields.iter().enumerate().map(|(at, field)| (Extract::Field(at), field)).collect()
            }
            _ => return self.in_variant(output, wanted),
        };
        parts.into_iter().find_map(|(first, part)| {
            let (rest, bindings) = self.extraction(part, wanted)?;
            Some(([vec![first], rest].concat(), bindings))
        })
    }

    /// Some types come only inside an enum, as a vacant entry of a map does.
    fn in_variant(&self, output: &Type, wanted: &Type) -> Option<(Vec<Extract>, Bindings)> {
        let own = self
            .speller
            .catalogue
            .definition(output)
            .filter(|own| own.is_enum && matches!(wanted, Type::Named { .. }))?;
        own.variants
            .iter()
            .filter(|variant| variant.style == Style::Tuple && !variant.is_non_exhaustive)
            .find_map(|variant| {
                let ([only], mut bindings) = (&variant.fields[..], Bindings::default()) else {
                    return None;
                };
                let ty = field_slot(&only.name, &only.ty, output, own).ty;
                (matches!(ty, Type::Named { .. }) && bindings.unify(&ty, wanted)).then_some(())?;
                let path = self.speller.catalogue.path_from(&own.item, self.speller.from)?;
                Some((vec![Extract::Variant(path, variant.name.clone())], bindings))
            })
    }

    /// The calls that give a reference, to a type that no test can own.
    pub(super) fn lenders(&mut self, reference: &Type, context: BuildContext) -> Option<Recipe> {
        let key = self.cache_key(reference, context.depth);
        if let Some(known) = self.cache.lenders.get(&key) {
            return known.clone();
        }
        let mut ways = self.producers(
            reference,
            BuildContext::preparing(context.depth.checked_sub(1)?, self.max_length),
        );
        ways.truncate(MOST_LENDERS);
        let recipe = (!ways.is_empty()).then_some(Recipe::AnyOf(ways));
        self.cache.lenders.insert(key, recipe.clone());
        recipe
    }

    /// The methods that change a value, and the assignments to fields that no literal can set.
    fn steps(
        &mut self,
        ty: &Type,
        own: &TypeDefinition,
        context: BuildContext,
    ) -> Vec<Application> {
        let mut forms = Vec::new();
        let changed = Type::Reference { to: Box::new(ty.clone()), mutable: true, is_static: false };
        for (index, function) in self.usable_functions() {
            let mut bindings = Bindings::default();
            let receiver = function.parameters.first().filter(|first| {
                first.name == "self" && !matches!(first.ty.peeled(), Type::Parameter(_))
            });
            if receiver.is_some_and(|receiver| bindings.unify(&receiver.ty, &changed)) {
                forms.extend(
                    self.form(index, bindings, 0)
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
            forms.push(Form::of(
                Template::new("@0.$$ = $1", &[&Template::name(&field.name)]),
                parameters,
            ));
        }
        let steps = forms.into_iter().map(as_step).filter_map(|form| {
            // A value that another is changed by is kept simple, or inputs would grow without end.
            self.application(form, BuildContext::preparing(context.depth.min(2), self.max_length))
                .ok()
        });
        steps.collect()
    }
}

fn field_slot(name: &str, declared: &Type, of: &Type, own: &TypeDefinition) -> Slot {
    let arguments = if let Type::Named { arguments, .. } = of { &arguments[..] } else { &[] };
    let ty = declared
        .substitute(&own.type_parameters, arguments)
        .substitute(&["Self".into()], std::slice::from_ref(of));
    Slot::new(name, ty, false)
}

/// Whether a way gives its value inside an enum. It takes a `match` to get at, so it is a last
/// resort.
fn is_in_variant(way: &Application) -> bool {
    matches!(way.extraction.last(), Some(Extract::Variant(..)))
}

/// Whether calling a function is safe, and gives or does something new.
fn is_usable(function: &Function) -> bool {
    let is_copy = matches!(&function.owner, Owner::TraitImpl { of, .. } if matches!(of.standard(), Some("Clone" | "Default" | "Drop")));
    !function.is_unsafe && !function.is_async && !is_copy
}

/// A method call as a statement on a value that is already there.
fn as_step(mut form: Form) -> Form {
    form.parameters.remove(0);
    form.template = without_receiver(&form.template, form.parameters.len());
    if form.output != Type::UNIT {
        form.template = Template::new("let _ = $$", &[&form.template]);
    }
    form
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
