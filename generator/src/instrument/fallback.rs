//! Weakens the probes and the pieces of harness that rustc has rejected.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::culprit::{Culprit, Spot, Strength, Weakenings};
use super::extension::HarnessExtension;
use super::probed_source::ProbedSource;
use crate::analysis::Catalogue;
use crate::codegen::harness::Observer;
use crate::model::{
    Application, Call, FunctionIndex, HelperId, HelpersInUse, ResultShape, Template, TypeRecipe,
    Variation,
};
use crate::plan::TestPlan;
use crate::project::Diagnostic;

/// What the errors of one build are blamed on.
pub struct Blame<'e> {
    /// Each culprit, with its lines that rustc points to and the first message about it.
    pub culprits: BTreeMap<Culprit, (BTreeSet<usize>, &'e str)>,
    /// The first message that points to nothing that sbst has added.
    pub unexplained: Option<&'e str>,
}

impl<'e> Blame<'e> {
    pub fn of(errors: &'e [Diagnostic], source: &ProbedSource) -> Self {
        let mut blame = Self { culprits: BTreeMap::new(), unexplained: None };
        for Diagnostic { message, places, .. } in errors {
            log::debug!("{message}");
            let Some(culprit) = places.iter().find_map(|place| source.culprit(place)) else {
                blame.unexplained.get_or_insert(message);
                continue;
            };
            let inside = places.iter().filter(|at| source.culprit(at).as_ref() == Some(&culprit));
            let lines: Vec<_> = inside.map(|place| place.line).collect();
            blame.culprits.entry(culprit).or_insert((BTreeSet::new(), message)).0.extend(lines);
        }
        blame
    }
}

/// Weakens each culprit by one step. Returns whether there was anything left to weaken.
pub fn fall_back(
    Blame { culprits, unexplained }: Blame,
    catalogue: &Catalogue,
    plan: &mut TestPlan,
    extension: &mut dyn HarnessExtension,
    weakenings: &mut Weakenings,
    preconditions: &[(Spot, &str)],
) -> Result<bool> {
    // An error that names no probe can still come from a wrapped macro, such as by its depth.
    if let Some(said) = unexplained.filter(|_| culprits.is_empty())
        && !(said.starts_with("evaluation ") && drop_guessed_constants(catalogue, plan))
    {
        return Ok(!std::mem::replace(&mut weakenings.no_fragments, true)
            || reject_unknown_call(said, catalogue, plan, weakenings));
    }
    let mut rejected = BTreeMap::new();
    let mut observers = BTreeMap::new();
    // The last culprit goes first, so that removing a way does not renumber those still to come.
    for (culprit, (lines, message)) in culprits.into_iter().rev() {
        match culprit {
            Culprit::Helper(id) => give_up_helper(id, message, plan, &mut rejected),
            Culprit::Function(spot) => weakenings.functions.entry(spot).or_default().weaken(lines),
            Culprit::Precondition(at) => {
                weakenings.functions.entry(preconditions[at].0.clone()).or_default().weaken(lines)
            }
            Culprit::Attribute(spot) => drop(weakenings.functions.insert(spot, Strength::Absent)),
            Culprit::TypeRecipe(id) => plan.recipes.by_type[id.0].makers.clear(),
            Culprit::Maker(id, at) => drop(plan.recipes.by_type[id.0].makers.remove(at)),
            Culprit::Step(id, at) => drop(plan.recipes.by_type[id.0].steps.remove(at)),
            Culprit::Extension(piece) => extension.give_up(piece, message)?,
            Culprit::Fragment(spot) => drop(weakenings.fragments.insert(spot)),
            Culprit::Keeping(at, one) => plan.calls[at].variations[one].kept = None,
            Culprit::Decoder(id) => drop(weakenings.unshared.insert(id)),
            Culprit::Observer(id) => drop(observers.insert(id, Rejected::Body)),
            Culprit::ObserverType(id) => drop(observers.insert(id, Rejected::Type)),
            Culprit::Observation(at, one) => {
                let Variation { result, result_type, .. } = &mut plan.calls[at].variations[one];
                // The result may have another type than the one that a shared observer was written for.
                if Observer::of(result, result_type.take().as_ref()).is_none() {
                    let was_opaque = matches!(
                        std::mem::replace(result, ResultShape::Opaque),
                        ResultShape::Opaque
                    );
                    rejected.extend(was_opaque.then_some(((at, one), message)));
                }
            }
            Culprit::Call(at, one) => drop(rejected.insert((at, one), message)),
        }
    }
    let mut reasons = BTreeMap::new();
    for ((at, one), message) in rejected.into_iter().rev() {
        plan.calls[at].variations.remove(one);
        reasons.insert(at, message);
    }
    for variation in plan.calls.iter_mut().flat_map(|call| &mut call.variations) {
        give_up_observers(variation, &observers);
    }
    plan.recipes.settle();
    for (at, call) in plan.calls.iter_mut().enumerate() {
        call.variations.retain(|one| plan.recipes.can_build(&one.application));
        if call.variations.is_empty() {
            let reason = reasons.get(&at).unwrap_or(&"no way to build its arguments compiles");
            weakenings.rejected_calls.entry(at).or_insert_with(|| reason.to_string());
        }
    }
    Ok(true)
}

/// Drops each way that names a helper, and adds each such call to the `rejected` ones.
fn give_up_helper<'e>(
    id: HelperId,
    said: &'e str,
    plan: &mut TestPlan,
    rejected: &mut BTreeMap<(usize, usize), &'e str>,
) {
    let is_in = |add: &dyn Fn(&mut HelpersInUse)| {
        let mut helpers = HelpersInUse::default();
        add(&mut helpers);
        helpers.0.contains_key(&id)
    };
    for TypeRecipe { ty, makers, steps, .. } in &mut plan.recipes.by_type {
        let is_sound = |way: &Application| {
            !is_in(&|it| it.add_template(ty)) && !is_in(&|it| it.add_application(way))
        };
        makers.retain(is_sound);
        steps.retain(is_sound);
    }
    for (at, call) in plan.calls.iter().enumerate() {
        let users = call
            .variations
            .iter()
            .enumerate()
            .filter(|(_, one)| is_in(&|it| it.add_variation(one)));
        rejected.extend(users.map(|(one, _)| ((at, one), said)));
    }
}

/// A function may assert something of its const parameters, and once it is inlined rustc does not
/// say for which call that fails. Returns whether any way to make a value had such a parameter.
fn drop_guessed_constants(catalogue: &Catalogue, plan: &mut TestPlan) -> bool {
    let is_guessed = |way: &Application| {
        way.function().map(|at| catalogue.function(at.0)).is_some_and(|function| {
            function
                .generics
                .iter()
                .rev()
                .take(function.own_generics)
                .any(|it| it.of_const.is_some())
        })
    };
    let has_any = plan.recipes.by_type.iter().flat_map(TypeRecipe::ways).any(is_guessed);
    for type_recipe in &mut plan.recipes.by_type {
        type_recipe.makers.retain(|way| !is_guessed(way));
        type_recipe.steps.retain(|way| !is_guessed(way));
    }
    has_any
}

/// When rustc overflows in matching a bound, it does not say for which call. Any with guessed types
/// may be the one, also as a way to make a value, so those go first, and then all the others.
/// Returns whether there was a call left to reject.
fn reject_unknown_call(
    said: &str,
    catalogue: &Catalogue,
    plan: &mut TestPlan,
    weakenings: &mut Weakenings,
) -> bool {
    let is_generic = |function: FunctionIndex| !catalogue.function(function.0).generics.is_empty();
    let is_plain = |way: &Application| !way.function().is_some_and(is_generic);
    for type_recipe in &mut plan.recipes.by_type {
        type_recipe.makers.retain(is_plain);
        type_recipe.steps.retain(is_plain);
    }
    plan.recipes.settle();
    let left = (0..plan.calls.len()).filter(|at| !weakenings.rejected_calls.contains_key(at));
    let (suspect, others): (Vec<_>, Vec<_>) = left.partition(|&at| {
        let Call { function, variations, .. } = &plan.calls[at];
        is_generic(*function)
            || !variations.iter().all(|it| plan.recipes.can_build(&it.application))
    });
    let rejected = if suspect.is_empty() { others } else { suspect };
    let reason = format!("rustc rejects one of several calls, and does not say which: {said}");
    weakenings.rejected_calls.extend(rejected.iter().map(|&at| (at, reason.clone())));
    !rejected.is_empty()
}

/// The part of a shared observer that does not compile.
enum Rejected {
    Type,
    Body,
}

/// Without its type, a value is described where it is used. Without its body, it is seen through
/// `Debug` alone.
fn give_up_observers(variation: &mut Variation, rejected: &BTreeMap<u64, Rejected>) {
    let give_up =
        |shape: &mut ResultShape, ty: &mut Option<Template>| match Observer::of(shape, ty.as_ref())
            .and_then(|observer| rejected.get(&observer.id))
        {
            Some(Rejected::Type) => *ty = None,
            Some(Rejected::Body) => *shape = ResultShape::Opaque,
            None => {}
        };
    give_up(&mut variation.result, &mut variation.result_type);
    for argument in &mut variation.application.arguments {
        if let Some(to) = argument.recipe.referent_mut()
            && let Some(shape) = &mut to.after
        {
            give_up(shape, &mut to.owner_type);
        }
    }
}
