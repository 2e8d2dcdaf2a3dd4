//! The harness in pieces, each of which rustc's errors can be blamed on.

use std::collections::{BTreeMap, BTreeSet};

use super::culprit::{Culprit, Weakenings};
use super::extension::{HarnessExtension, NoExtension};
use crate::codegen::harness::{self, Decoders, Observer};
use crate::model::{
    Action, Call, HelpersInUse, Inputs, ItemPath, TypeRecipe, TypeRecipeId, TypeRecipes, Variation,
};
use crate::plan::TestPlan;
use crate::project::Unit;

/// The harness's functions, by the module whose items they use.
pub type HarnessPieces = BTreeMap<ItemPath, Vec<(String, Option<Culprit>)>>;

pub fn harness_pieces(
    unit: &Unit,
    plan: &TestPlan,
    extension: &dyn HarnessExtension,
    weakenings: &Weakenings,
) -> HarnessPieces {
    let mut modules = BTreeMap::<ItemPath, Module>::new();
    let new_module = || Module::new(&weakenings.unshared);
    let is_built =
        |at: &usize| !weakenings.rejected_calls.contains_key(at) && !plan.unbuilt.contains(at);
    let mut roots = Vec::from_iter(extension.type_recipe());
    for at in (0..plan.calls.len()).filter(is_built) {
        let call = &plan.calls[at];
        let home = call.home.clone().unwrap_or_default();
        modules.entry(home).or_insert_with(new_module).add_call(at, call, &plan.recipes);
        roots.extend(call.variations.iter().flat_map(|one| one.application.needs(Inputs::All)));
    }
    // The planner also makes recipes for ways that it then discards, and those need no code.
    let actions = plan.operations.actions();
    for id in plan.recipes.reachable(roots.into_iter()) {
        let type_recipe = &plan.recipes[id];
        let home = type_recipe.home.clone().unwrap_or_default();
        let module = modules.entry(home).or_insert_with(new_module);
        module.add_type(id, type_recipe);
        if actions.contains(&Action::Make(id)) {
            module.rows += &harness::row_of_type(plan.operations.harness_of_type(id), id);
        }
    }
    for (at, (home, code)) in extension.pieces(&plan.recipes).into_iter().enumerate() {
        modules.entry(home).or_insert_with(new_module).pieces.push((code, Culprit::Extension(at)));
    }
    let finish = |(home, module): (ItemPath, Module)| {
        let path = [unit.crate_name()].into_iter().chain(home.0.clone()).collect::<Vec<_>>();
        (home, module.finish(&path.join("::")))
    };
    modules.into_iter().map(finish).collect()
}

/// Whether an input means the same under two plans, of which rustc may have had either weakened.
pub fn have_one_harness(unit: &Unit, plans: [&TestPlan; 2]) -> bool {
    let [first, second] = plans.map(|plan| {
        let pieces = harness_pieces(unit, plan, &NoExtension, &Weakenings::default());
        pieces.into_values().flatten().map(|(code, _)| code).collect::<String>()
    });
    first == second
}

pub fn bytes(harness: &HarnessPieces) -> usize {
    harness.values().flatten().map(|(code, _)| code.len()).sum()
}

/// The harness in one module.
struct Module<'a> {
    pieces: Vec<(String, Culprit)>,
    decoders: Decoders<'a>,
    observers: BTreeSet<u64>,
    helpers: HelpersInUse,
    /// The rows of the table of its harness functions.
    rows: String,
}

impl<'a> Module<'a> {
    fn new(unshared: &'a BTreeSet<u64>) -> Self {
        let (pieces, observers, helpers, rows) = Default::default();
        Self { pieces, decoders: Decoders::new(unshared), observers, helpers, rows }
    }

    fn add_call(&mut self, at: usize, call: &Call, recipes: &TypeRecipes) {
        self.rows += &harness::row_of_call(at, call);
        for (one, variation) in call.variations.iter().enumerate() {
            self.helpers.add_variation(variation);
            let code = harness::variation(at, one, variation, recipes, &mut self.decoders);
            self.pieces.extend([
                (code.call, Culprit::Call(at, one)),
                (code.keeping, Culprit::Keeping(at, one)),
                (code.observation, Culprit::Observation(at, one)),
            ]);
            for Observer { id, signature, body } in observers_of(variation) {
                if self.observers.insert(id) {
                    let pieces =
                        [(signature, Culprit::ObserverType(id)), (body, Culprit::Observer(id))];
                    self.pieces.extend(pieces);
                }
            }
        }
    }

    fn add_type(&mut self, id: TypeRecipeId, type_recipe: &TypeRecipe) {
        let Self { pieces, decoders, helpers, .. } = self;
        helpers.add_template(&type_recipe.ty);
        type_recipe.ways().for_each(|way| helpers.add_application(way));
        pieces.push((harness::type_recipe(id, type_recipe), Culprit::TypeRecipe(id)));
        for at in 0..type_recipe.makers.len() {
            pieces.push((harness::maker(id, type_recipe, at, decoders), Culprit::Maker(id, at)));
        }
        for at in 0..type_recipe.steps.len() {
            pieces.push((harness::step(id, type_recipe, at, decoders), Culprit::Step(id, at)));
        }
    }

    fn finish(self, path: &str) -> Vec<(String, Option<Culprit>)> {
        let decoders =
            self.decoders.shared.into_iter().map(|(id, code)| (code, Culprit::Decoder(id)));
        let helpers =
            self.helpers.0.iter().map(|(&id, it)| (harness::declaration(it), Culprit::Helper(id)));
        let blamed = self
            .pieces
            .into_iter()
            .chain(decoders)
            .chain(helpers)
            .map(|(code, one)| (code, Some(one)));
        blamed.chain([(harness::registration(path, &self.rows), None)]).collect()
    }
}

/// The shared observers that a variation uses, for its result and its `&mut` arguments.
fn observers_of(variation: &Variation) -> impl Iterator<Item = Observer> {
    let changed = variation.application.arguments.iter().filter_map(|argument| {
        let to = argument.recipe.referent()?;
        Observer::of(to.after.as_ref()?, to.owner_type.as_ref())
    });
    Observer::of(&variation.result, variation.result_type.as_ref()).into_iter().chain(changed)
}
