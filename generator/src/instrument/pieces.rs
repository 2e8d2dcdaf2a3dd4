//! The harness in pieces, each of which rustc's errors can be blamed on.

use std::collections::{BTreeMap, BTreeSet};

use super::culprit::{Culprit, Weakenings};
use super::extension::HarnessExtension;
use crate::codegen::harness::{self, Observer};
use crate::model::{Inputs, ItemPath, Variation};
use crate::plan::TestPlan;
use crate::project::Unit;

/// The harness's functions, by the module whose items they use.
pub type HarnessPieces = BTreeMap<ItemPath, Vec<(String, Culprit)>>;

pub fn harness_pieces(
    unit: &Unit,
    plan: &TestPlan,
    extension: &dyn HarnessExtension,
    weakenings: &Weakenings,
) -> HarnessPieces {
    let mut modules = HarnessPieces::new();
    let mut declared = BTreeSet::new();
    for (at, call) in
        plan.calls.iter().enumerate().filter(|(at, _)| !weakenings.rejected_calls.contains_key(at))
    {
        let home = call.home.clone().unwrap_or_default();
        let module_path =
            [unit.crate_name()].into_iter().chain(home.0.clone()).collect::<Vec<_>>().join("::");
        let pieces = modules.entry(home.clone()).or_default();
        pieces.push((harness::call(at, call, &module_path), Culprit::Call(at, 0)));
        for (one, variation) in call.variations.iter().enumerate() {
            let code = harness::variation(at, call, one);
            pieces.extend([
                (code.call, Culprit::Call(at, one)),
                (code.observation, Culprit::Observation(at, one)),
            ]);
            for Observer { id, signature, body } in observers_of(variation) {
                if declared.insert((home.clone(), id)) {
                    pieces.extend([
                        (signature, Culprit::ObserverType(id)),
                        (body, Culprit::Observer(id)),
                    ]);
                }
            }
        }
    }
    // The planner also makes recipes for ways that it then discards, and those need no code.
    let roots = plan.calls.iter().flat_map(|call| &call.variations);
    let roots = roots.flat_map(|one| one.application.needs(Inputs::All));
    for id in plan.recipes.reachable(roots.chain(extension.type_recipe())) {
        let type_recipe = &plan.recipes[id];
        let pieces = modules.entry(type_recipe.home.clone().unwrap_or_default()).or_default();
        pieces.push((harness::type_recipe(id, type_recipe), Culprit::TypeRecipe(id)));
        pieces.extend(
            (0..type_recipe.makers.len())
                .map(|at| (harness::maker(id, type_recipe, at), Culprit::Maker(id, at))),
        );
        pieces.extend(
            (0..type_recipe.steps.len())
                .map(|at| (harness::step(id, type_recipe, at), Culprit::Step(id, at))),
        );
    }
    for (at, (module, code)) in extension.pieces(&plan.recipes).into_iter().enumerate() {
        modules.entry(module).or_default().push((code, Culprit::Extension(at)));
    }
    modules
}

/// The shared observers that a variation uses, for its result and its `&mut` arguments.
fn observers_of(variation: &Variation) -> impl Iterator<Item = Observer> {
    let changed = variation.application.arguments.iter().filter_map(|argument| {
        let to = argument.recipe.referent()?;
        Observer::of(to.after.as_ref()?, to.owner_type.as_ref())
    });
    Observer::of(&variation.result, variation.result_type.as_ref()).into_iter().chain(changed)
}
