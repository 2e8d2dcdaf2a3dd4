//! The distinct ways in which a test can call one function.

use super::bindings::Bindings;
use super::builder::{Missing, RecipeBuilder};
use super::calling::{Form, Obstacle};
use super::instantiate::TURNS;
use super::shape_finder::ShapeFinder;
use super::speller::Speller;
use super::{drive, formats, through_macros, usual_arguments};
use crate::analysis::Catalogue;
use crate::model::{Function, FunctionIndex, Owner, Type, Variation};

/// Each variation of a call is compiled, so no further choice of types is added to this many.
const MOST_VARIATIONS: usize = 4;
const MOST_RULES: usize = 8;
const REMEDY: &str = "name a factory for it in sbst.toml";

/// Why a function has no variation.
pub struct Unbuildable {
    /// It also says what to do.
    pub reason: String,
    /// The type that a factory would have to give.
    pub wanted: Option<Type>,
}

pub fn variations(
    index: FunctionIndex,
    mut builder: RecipeBuilder,
) -> Result<Vec<Variation>, Unbuildable> {
    let function = &builder.speller.catalogue.functions[index.0];
    builder.downcasts = &function.downcasts;
    let usual = usual_arguments::of(function, builder.speller.catalogue, Bindings::default());
    let as_usual = usual.and_then(|bindings| variations_with(index, &mut builder, &bindings).ok());
    as_usual.map_or_else(|| variations_with(index, &mut builder, &Bindings::default()), Ok)
}

fn variations_with(
    index: FunctionIndex,
    builder: &mut RecipeBuilder,
    fixed: &Bindings,
) -> Result<Vec<Variation>, Unbuildable> {
    let function = &builder.speller.catalogue.functions[index.0];
    let mut variations = Vec::new();
    let mut tried = Vec::new();
    let mut obstacle = None;
    for turn in 0..TURNS {
        let usual = match builder.form(index, fixed.clone(), turn) {
            Ok(form) => form,
            Err(why) => {
                obstacle.get_or_insert(match why {
                    Obstacle::Hidden => Unbuildable {
                        reason: "no test can name it; test it through a caller".into(),
                        wanted: None,
                    },
                    Obstacle::Bounds(bounds) => Unbuildable {
                        reason: format!("sbst knows no `{bounds}`; {REMEDY}"),
                        wanted: Some(bounds),
                    },
                });
                continue;
            }
        };
        let types = usual
            .parameters
            .iter()
            .map(|slot| &slot.ty)
            .chain([&usual.output])
            .chain(&usual.hidden_types);
        let types: Vec<_> = types.map(|ty| builder.chooser(turn).without_objects(ty)).collect();
        if variations.len() >= MOST_VARIATIONS
            || (tried.contains(&types)
                && (function.downcasts.is_empty() || turn > function.downcasts.len()))
        {
            continue;
        }
        tried.push(types);
        let through_macros = through_macros::forms(&usual, function, builder.speller.catalogue);
        let is_public = builder.speller.from.is_none();
        let through_macros: Vec<_> = (through_macros.into_iter().filter(|_| is_public))
            .take(MOST_RULES)
            .filter_map(|form| {
                builder.variation(drive::run(form, function, builder.speller), turn).ok()
            })
            .collect();
        if !through_macros.is_empty() {
            return Ok(through_macros);
        }
        let failing = usual.clone().running_out_of_room(function);
        let further = drive::call_result(&usual, builder.speller, builder.chooser(turn));
        let further = further.filter(|_| !function.is_async);
        let waiting =
            drive::waiting(&usual, function, builder.speller).filter(|_| variations.is_empty());
        let undriven =
            (turn == 0 && drive::may_be_no_future(&usual, builder.speller)).then(|| usual.clone());
        let built = drive::build(&usual, function, builder.speller).filter(|_| turn == 0);
        variations.extend(built.and_then(|form| builder.variation(form, turn).ok()));
        let usual = drive::run(usual, function, builder.speller);
        let further = further.and_then(|form| builder.variation(form, turn).ok());
        match further.map_or_else(|| builder.variation(usual, turn), Ok) {
            Ok(variation) => variations.push(variation),
            Err(missing) => {
                let (wanted, reason) = (missing.1.clone(), cannot_build(missing));
                obstacle.get_or_insert(Unbuildable {
                    wanted: reason.ends_with(REMEDY).then_some(wanted),
                    reason,
                });
            }
        }
        if let ([usual], 0) = (&variations[..], turn) {
            let further =
                [builder.with_a_document(usual, function), builder.with_variables(usual, function)];
            variations.extend(further.into_iter().flatten());
        }
        variations.extend(
            [failing, waiting, undriven]
                .into_iter()
                .flatten()
                .filter_map(|form| builder.variation(form, turn).ok()),
        );
    }
    let catalogue = builder.speller.catalogue;
    let given = given_instance(function, catalogue, &tried);
    for bindings in formats::shapes(function, catalogue).into_iter().chain(given) {
        let form =
            builder.form(index, bindings, 0).map(|it| drive::run(it, function, builder.speller));
        variations.extend(form.ok().and_then(|form| builder.variation(form, 0).ok()));
    }
    obstacle.filter(|_| variations.is_empty()).map_or(Ok(variations), Err)
}

/// For a method of a generic type, the types with which one of the crate's free functions gives that,
/// unless they have been `tried`. Such a value may be in a state that no other is.
fn given_instance(
    function: &Function,
    catalogue: &Catalogue,
    tried: &[Vec<Type>],
) -> Option<Bindings> {
    let receiver = function.parameters.iter().map(|it| it.ty.peeled()).find(|ty| {
        catalogue.definition(ty).is_some() && ty.any(|part| matches!(part, Type::Parameter(_)))
    })?;
    let givers =
        catalogue.index.giving(receiver).iter().filter_map(|at| catalogue.functions.get(at.0));
    let mut givers = givers.filter(|it| {
        matches!(&it.owner, Owner::Free(item) if item.public_path.is_some())
            && it.generics.is_empty()
    });
    givers.find_map(|giver| {
        let mut bindings = Bindings::default();
        let is_new = tried.iter().flatten().all(|it| *it.peeled() != giver.output);
        (is_new && bindings.unify(receiver, &giver.output)).then_some(bindings)
    })
}

pub fn cannot_build((name, ty): Missing) -> String {
    match ty.names().iter().any(|name| name.starts_with("proc_macro::")) {
        true => {
            format!("only the compiler can make the `{ty}` for `{name}`; take that of proc_macro2")
        }
        false => format!("sbst cannot build a `{ty}` for `{name}`; {REMEDY}"),
    }
}

impl RecipeBuilder<'_> {
    pub(super) fn variation(&mut self, form: Form, turn: usize) -> Result<Variation, Missing> {
        let Speller { catalogue, from } = self.speller;
        let function = form.function.map(|it| catalogue.function(it.0));
        Ok(Variation {
            may_discard: !form.is_operator
                && function.is_some_and(|it| it.may_discard(&form.output) && it.changes_itself()),
            is_operator: form.is_operator,
            result: ShapeFinder { catalogue, from }.shape(&form.output),
            result_type: self.speller.exact(&form.output),
            output: form.output.clone(),
            application: self.call(form, turn)?,
            kept: None,
            law: None,
        })
    }
}
