//! The ways to make a value of one of the crate's own types, or a dependency's.

use super::bindings::Bindings;
use super::builder::{BuildContext, RecipeBuilder, plain};
use super::calling::{Form, Slot};
use super::instantiate::TURNS;
use super::speller::Position;
use super::{drive, usual_arguments};
use crate::analysis::{TypeDefinition, Variant};
use crate::model::{
    Application, Extract, Function, FunctionIndex, Owner, Piece, Recipe, Style, Template, Type,
};

const MOST_LENDERS: usize = 3;

impl<'a> RecipeBuilder<'a> {
    /// Those of some functions that a test may call to prepare an argument.
    pub(super) fn usable(
        &self,
        functions: &'a [FunctionIndex],
    ) -> impl Iterator<Item = (FunctionIndex, &'a Function)> + use<'a> {
        let catalogue = self.speller.catalogue;
        let excluded = &self.user_rules.excluded;
        let numbered = functions.iter().map(|&index| (index, catalogue.function(index.0)));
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
        for field in own.alternatives.iter().filter(|field| field.visibility.includes(from)) {
            let template = Template::new("$$ { $$: $0 }", &[&path, &Template::name(&field.name)]);
            let form = Form::of(template, vec![field_slot(&field.name, &field.ty, ty, own)]);
            literals.extend(self.application(form, context));
        }
        let is_allowed = |variant: &&Variant| {
            context.allows_undocumented
                || !(variant.is_undocumented || variant.fields.iter().any(|it| it.is_undocumented))
        };
        for variant in
            own.variants.iter().filter(|variant| variant.is_writable(from)).filter(is_allowed)
        {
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
            literals.extend(self.application(Form::of(template, parameters), context.of_fields()));
        }
        literals
    }

    /// A default, and at `most` so many constants of the type.
    pub(super) fn constants(
        &self,
        ty: &Type,
        own: &TypeDefinition,
        most: usize,
        context: BuildContext,
    ) -> Vec<Application> {
        let catalogue = self.speller.catalogue;
        let from = self.speller.from;
        let path = self.speller.ty(ty, Position::Path).unwrap_or_default();
        let usable = catalogue
            .constants
            .iter()
            .filter(|constant| constant.ty == *ty && constant.visibility.includes(from))
            .filter(|constant| context.allows_undocumented || !constant.is_undocumented);
        let templates = usable.filter_map(|constant| match &constant.owner {
            Owner::Free(item) => Some(Piece::Item(catalogue.path_from(item, from)?).into()),
            Owner::Inherent(on) => Some(Template::new(
                "$$::$$",
                &[&self.speller.ty(on, Position::Path)?, &Template::name(&constant.name)],
            )),
            _ => None,
        });
        let default = own.implements("Default").then(|| Template::new("$$::default()", &[&path]));
        default.into_iter().chain(templates.take(most)).map(plain).collect()
    }

    /// A call of a function whose result is the type or holds it.
    pub(super) fn producer(
        &mut self,
        index: FunctionIndex,
        ty: &Type,
        context: BuildContext,
    ) -> Option<Application> {
        let function = self.speller.catalogue.function(index.0);
        (context.allows_undocumented || !function.is_undocumented).then_some(())?;
        let (extraction, bindings) = self.extraction(&function.output, ty)?;
        // A choice of types may turn out to be one that cannot be built.
        let turns = if function.generics.is_empty() { 1 } else { TURNS };
        let usual = usual_arguments::of(function, self.speller.catalogue, bindings.clone());
        let mut choices =
            usual.iter().map(|it| (it, 0)).chain((0..turns).map(|it| (&bindings, it)));
        let way = choices.find_map(|(bindings, turn)| {
            let form =
                self.form(index, bindings.clone(), turn).ok().filter(|form| !form.is_operator)?;
            // A call that lends is written out wherever it is used, so such calls must not nest.
            let nests = self.speller.catalogue.definition(ty).is_none()
                && form.parameters.iter().any(|slot| slot.ty.any(|part| part == ty));
            // The future itself may be what is wanted.
            let is_wanted = !function.is_async && form.output.future().is_some();
            let form = if is_wanted { form } else { drive::prepare(form, function, self.speller) };
            (!nests).then(|| self.application(form, context).ok())?
        })?;
        Some(Application { extraction, ..way })
    }

    /// All the producers of a type. Those that do not take one come first.
    pub(super) fn producers(&mut self, ty: &Type, context: BuildContext) -> Vec<Application> {
        let pointee = ty.standard().and_then(|(_, arguments)| arguments.first());
        let functions = self.usable(self.speller.catalogue.index.giving(pointee.unwrap_or(ty)));
        let mut found: Vec<_> =
            functions.filter_map(|(index, _)| self.producer(index, ty, context)).collect();
        let takes_one =
            |way: &Application| way.arguments.iter().any(|one| one.ty.any(|part| part == ty));
        if found.iter().any(|way| !takes_one(way) && !is_in_variant(way)) {
            found.retain(|way| !is_in_variant(way));
        }
        found.sort_by_key(|way| (takes_one(way), way.extraction.len(), way.arguments.len()));
        found
    }

    /// How to get a `wanted` out of an `output`, and what its parameters then have to be.
    pub(super) fn extraction(
        &self,
        output: &Type,
        wanted: &Type,
    ) -> Option<(Vec<Extract>, Bindings)> {
        let mut bindings = Bindings::default();
        let output = &self.chooser(0).settle_associated(output, wanted, &mut bindings);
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

    /// The calls that give a reference or another pointer, to a type that no test can own.
    pub(super) fn lenders(&mut self, reference: &Type, context: BuildContext) -> Option<Recipe> {
        let key = (self.seen(reference), context.depth);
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
}

pub(super) fn field_slot(name: &str, declared: &Type, of: &Type, own: &TypeDefinition) -> Slot {
    let arguments = if let Type::Named { arguments, .. } = of { &arguments[..] } else { &[] };
    let ty = declared
        .substitute(&own.type_parameters, arguments)
        .substitute(&["Self".into()], std::slice::from_ref(of));
    Slot::new(name, ty, false)
}

/// Whether a way gives its value inside an enum. It takes a `match` to get at, so it is a last
/// resort.
pub(super) fn is_in_variant(way: &Application) -> bool {
    matches!(way.extraction.last(), Some(Extract::Variant(..)))
}

/// Whether calling a function is safe, and gives or does something new.
fn is_usable(function: &Function) -> bool {
    let is_copy = matches!(&function.owner, Owner::TraitImpl { of, .. } if matches!(of.standard(), Some("Clone" | "Default" | "Drop")));
    !function.is_unsafe && !is_copy
}
