//! Chooses the functions to call, and plans how to build their arguments and how to look
//! at their results. The harness and the written test both follow the same plan, so a value is
//! only ever built in a way that is open to the test.

mod bindings;
mod bound_constants;
mod bounds;
mod builder;
mod callers;
mod calling;
mod changed;
mod channels;
mod closures;
mod debug_text;
mod document_writer;
mod documents;
mod double_declaration;
mod doubles;
mod drive;
mod executor;
mod explore;
mod factory;
mod files;
mod formats;
mod grammar;
mod helpers;
mod implementors;
mod instances;
mod instantiate;
mod json;
mod laws;
mod makers;
mod objects;
mod postpone;
mod problem;
mod rules;
mod scenarios;
mod select;
mod shape_finder;
mod shard;
mod speller;
mod standard;
mod standard_implementors;
mod standard_items;
mod steps;
mod temp_path;
mod through_macros;
mod type_cache;
mod type_recipes;
mod unmatched;
mod usual_arguments;
mod variables;
mod variations;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

pub use callers::Callers;
pub use changed::narrow;
pub use explore::{
    Extent, Field, Gap, Hop, Key, Machine, Moves, Query, Question, Reading, Role, Way, explorable,
    select_type, words,
};
pub use grammar::GrammarBuilder;
pub use laws::check_invariants;
pub use problem::search_problem;
pub use rules::{Stated, UserRules, check_rules, factories_in, factory_paths};
pub use select::{Candidate, Reason, Selection, Selections, is_glob, no_targets, select};
pub use shard::Shard;
pub use unmatched::warn_of_unmatched_names;

use crate::analysis::{self, Catalogue, ModuleEnd, Sources};
use crate::error::Faults;
use crate::model::{
    Call, Function, FunctionIndex, Inputs, InternalError, Item, ItemPath, Operations, Owner,
    Template, Type, TypeRecipeId, TypeRecipes, Visibility, is_standard,
};
use bindings::Bindings;
use builder::RecipeBuilder;
use calling::Obstacle;
use speller::{Position, Speller};
use type_cache::TypeCache;
use variations::{Unbuildable, variations};

/// What will be done with the selected functions of one crate.
#[derive(Clone, Default)]
pub struct TestPlan {
    /// The calls of the selected functions, then the helpers, and then the laws.
    pub calls: Vec<Call>,
    /// How many of the calls are helpers, which only scenarios make.
    pub helpers: usize,
    /// How many of the calls state laws of a selected function.
    pub laws: usize,
    /// The calls that get no harness, by their index.
    pub unbuilt: BTreeSet<usize>,
    pub operations: Operations,
    pub settings: scenarios::Settings,
    pub recipes: TypeRecipes,
    /// The private functions that are left to the public ones that call them.
    pub through_callers: BTreeSet<FunctionIndex>,
    /// The functions that are not called, each with the reason.
    pub skipped: BTreeMap<FunctionIndex, String>,
    /// For those of them that a factory would serve, the type that it has to give.
    pub wanted: BTreeMap<FunctionIndex, Template>,
    /// How many of the skipped are so for lack of time.
    pub postponed: usize,
    /// The functions that have generated tests already.
    pub tested: BTreeSet<FunctionIndex>,
    /// The functions that are out of scope, even if a target calls them. The functions of other
    /// shards are among them.
    pub excluded: BTreeSet<FunctionIndex>,
    /// Whether every function is in scope, even one that nothing reaches.
    pub is_whole: bool,
    pub is_shard: bool,
    /// Whether some input may make a temporary folder.
    pub has_temp_paths: bool,
    /// An error for each function that could not be planned.
    pub internal_errors: Vec<InternalError>,
}

impl TestPlan {
    /// The calls of the selected functions.
    pub fn selected_calls(&self) -> &[Call] {
        &self.calls[..self.plain_calls().len() - self.helpers]
    }

    /// The calls that are no laws.
    pub fn plain_calls(&self) -> &[Call] {
        &self.calls[..self.calls.len() - self.laws]
    }

    /// The indices of the laws that this run searches.
    pub fn own_laws(&self) -> impl Iterator<Item = usize> {
        let laws = self.plain_calls().len()..self.calls.len();
        laws.filter(|&at| self.is_own(&self.calls[at]) && !self.calls[at].variations.is_empty())
    }

    fn is_own(&self, call: &Call) -> bool {
        !self.excluded.contains(&call.function) && !self.skipped.contains_key(&call.function)
    }

    /// The indices of the calls that this run writes tests for.
    pub fn own_targets(&self) -> impl Iterator<Item = usize> {
        (0..self.selected_calls().len()).filter(|&at| self.is_own(&self.calls[at]))
    }
}

enum Decision {
    Call(Call),
    ThroughCallers,
    Skip(String),
    Unbuildable(Unbuildable),
}

/// What the plans of one crate share.
#[derive(Default)]
struct PlanState {
    recipes: TypeRecipes,
    cache: TypeCache,
    mistakes: Vec<anyhow::Error>,
}

/// What a plan is made from.
#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub catalogue: &'a Catalogue,
    pub sources: &'a Sources,
    pub user_rules: &'a UserRules,
    /// The most items in a list, or characters in a string.
    pub max_length: usize,
}

impl<'a> Planner<'a> {
    /// Where items can be added to a module.
    pub fn module_end(&self, module: &ItemPath) -> Option<ModuleEnd<'a>> {
        self.sources.module_end(self.catalogue.modules.get(module)?.place.as_ref()?, module.name())
    }

    /// A private function is called if it was singled out, or the crate `has_no_api`. With
    /// `invariants`, even if there are none, the plan has laws.
    pub fn plan_calls(
        &self,
        selected: &[(FunctionIndex, Reason)],
        has_no_api: bool,
        is_whole: bool,
        invariants: Option<&[String]>,
    ) -> Result<TestPlan> {
        let mut plan = TestPlan {
            is_whole,
            excluded: self.user_rules.excluded.clone(),
            settings: analysis::thread_settings(self.sources),
            ..TestPlan::default()
        };
        let mut plan_state = PlanState::default();
        let faults = Faults::default();
        self.check_factories(has_no_api.then(ItemPath::default).as_ref())?;
        let repeated = self.repeated_functions();
        for &(index, reason) in selected {
            if reason == Reason::Named {
                plan.excluded.remove(&index);
            } else if plan.excluded.contains(&index) {
                continue;
            }
            if reason == Reason::All && repeated.contains(&index) {
                plan.skipped.insert(index, instances::REPEATED.into());
                continue;
            }
            let name = || self.catalogue.name_of(&self.catalogue.functions[index.0]);
            let decide = || self.decide(index, reason > Reason::All || has_no_api, &mut plan_state);
            let given_up = || Ok(Decision::Skip("sbst had an internal error".into()));
            match faults.contain("planning", name, decide).unwrap_or_else(given_up)? {
                Decision::Call(call) => plan.calls.push(call),
                Decision::ThroughCallers => drop(plan.through_callers.insert(index)),
                Decision::Unbuildable(Unbuildable { reason, wanted }) => {
                    let root = ItemPath::default();
                    let speller = Speller { catalogue: self.catalogue, from: Some(&root) };
                    plan.wanted.extend(wanted.and_then(|ty| Some((index, speller.result(&ty)?))));
                    plan.skipped.insert(index, reason);
                }
                Decision::Skip(reason) => drop(plan.skipped.insert(index, reason)),
            }
        }
        let selected = plan.calls.len();
        let add_helpers = || self.add_helpers(&mut plan, &mut plan_state);
        faults.contain("planning", || "the statements before each call".into(), add_helpers);
        plan.helpers = plan.calls.len() - selected;
        self.note_results(&mut plan, &plan_state);
        if let Some(invariants) = invariants {
            self.add_laws(&mut plan, &mut plan_state, invariants, &faults);
        }
        self.finish(plan_state, TestPlan { internal_errors: faults.into_errors(), ..plan }, None)
    }

    /// Adds the recipes that the calls need to a plan, and `also` one more.
    fn finish(
        &self,
        mut plan_state: PlanState,
        plan: TestPlan,
        also: Option<TypeRecipeId>,
    ) -> Result<TestPlan> {
        let variations = plan.calls.iter().flat_map(|call| &call.variations);
        let roots = variations.flat_map(|one| one.application.needs(Inputs::All));
        self.complete_recipes(&mut plan_state, also.into_iter().chain(roots).collect());
        let temp_path = helpers::named(temp_path::TEMP_PATH);
        let has_temp_paths = plan_state.cache.verdicts.keys().any(|seen| seen.ty == temp_path);
        match plan_state.mistakes.into_iter().next() {
            Some(mistake) => Err(mistake),
            None => Ok(TestPlan { recipes: plan_state.recipes, has_temp_paths, ..plan }),
        }
    }

    fn builder<'k>(
        &self,
        plan_state: &'k mut PlanState,
        from: Option<&'k ItemPath>,
    ) -> RecipeBuilder<'k>
    where
        'a: 'k,
    {
        let PlanState { recipes, cache, mistakes } = plan_state;
        let Self { catalogue, user_rules, max_length, .. } = *self;
        RecipeBuilder {
            speller: Speller { catalogue, from },
            user_rules,
            mistakes,
            recipes,
            cache,
            max_length,
            downcasts: &[],
        }
    }

    fn check_factories(&self, from: Option<&ItemPath>) -> Result<()> {
        let mut plan_state = PlanState::default();
        self.user_rules.factories.iter().try_for_each(|factory| {
            let function = self.catalogue.function(factory.rule.0);
            let is_inside = from.is_some() || self.is_private(factory.rule);
            let home = is_inside.then(|| home_of(function, self.catalogue.owner_of(function)));
            self.builder(&mut plan_state, home.as_ref()).check_factory(factory, None)
        })
    }

    fn is_private(&self, factory: FunctionIndex) -> bool {
        let function = self.catalogue.function(factory.0);
        !function.visibility.includes(None)
            || self.catalogue.owner_of(function).is_some_and(|it| it.public_path.is_none())
    }

    /// Whether a function's tests have to be inside the crate, to call a factory there.
    fn needs_a_private_factory(&self, index: FunctionIndex) -> bool {
        let own = self.user_rules.of(index).into_iter().flat_map(|rules| rules.factories.values());
        let serves = |factory: FunctionIndex| {
            let product = instantiate::product(self.catalogue.function(factory.0));
            let traits = self
                .catalogue
                .impls
                .iter()
                .filter(|it| it.on == product && it.of.standard().is_none());
            let mut names: Vec<_> =
                product.names().into_iter().filter(|it| !is_standard(it)).collect();
            names.extend(product.standard().and(product.names().pop()));
            names.extend(traits.map(|it| it.of.name.clone()));
            self.catalogue.may_need(self.catalogue.function(index.0), &names)
        };
        let general = self.user_rules.factories.iter().filter(|it| self.is_private(it.rule));
        own.into_iter().any(|it| self.is_private(it.rule))
            || general.into_iter().any(|it| serves(it.rule))
    }

    fn decide(
        &self,
        index: FunctionIndex,
        may_be_private: bool,
        plan_state: &mut PlanState,
    ) -> Result<Decision> {
        let catalogue = self.catalogue;
        let function = &self.catalogue.functions[index.0];
        let skip = |reason: &str| Ok(Decision::Skip(reason.into()));
        let owner = catalogue.owner_of(function);
        let has_an_alias = matches!(&function.owner, Owner::Inherent(on) if Speller { catalogue, from: None }.ty(on, Position::Type).is_some());
        let is_public = (has_an_alias || owner.is_none_or(|item| item.public_path.is_some()))
            && !matches!(
                self.builder(plan_state, None).form(index, Bindings::default(), 0),
                Err(Obstacle::Hidden)
            );
        let home =
            (!is_public || self.needs_a_private_factory(index)).then(|| home_of(function, owner));
        let is_exported = owner.is_some_and(|item| item.public_path.is_some())
            && function.visibility.includes(None)
            && !matches!(function.owner, Owner::TraitImpl { .. });
        if !is_public && !may_be_private && is_exported {
            return skip(
                "sbst knows no type for it that a test can name; name a factory in sbst.toml",
            );
        } else if !is_public && !may_be_private {
            return Ok(Decision::ThroughCallers);
        } else if function.is_unsafe {
            return skip(
                "it is `unsafe`, so made-up arguments could be undefined behaviour; call it from a safe function",
            );
        } else if (!may_be_private || catalogue.is_compared) && self.gives_a_capacity(function) {
            return skip("it gives a capacity, which the standard library may change");
        } else if catalogue.name_of(function) == "main" && !is_public {
            return skip("it is the program's entry point; move its logic into other functions");
        } else if home.as_ref().is_some_and(|home| !self.can_hold_tests(home)) {
            return skip(
                "its file is compiled as more than one module, so it cannot hold tests; test it through a caller",
            );
        }
        for (name, factory) in
            self.user_rules.of(index).into_iter().flat_map(|rules| &rules.factories)
        {
            let parameter = function.parameters.iter().find(|parameter| parameter.name == *name);
            self.builder(&mut PlanState::default(), home.as_ref())
                .check_factory(factory, parameter.map(|p| &p.ty))?;
        }
        let mut variations = match variations(index, self.builder(plan_state, home.as_ref())) {
            Ok(variations) => variations,
            Err(why) => return Ok(Decision::Unbuildable(why)),
        };
        if self.user_rules.properties.contains(&index) {
            variations.iter_mut().for_each(|one| laws::assert_property(one, function));
        }
        Ok(Decision::Call(Call { function: index, home, variations }))
    }

    fn gives_a_capacity(&self, function: &Function) -> bool {
        function.name.contains("capacity")
            && matches!(function.output, Type::Int(_))
            && self.sources.code_of(function).is_some_and(|code| code.contains(".capacity()"))
    }

    fn can_hold_tests(&self, home: &ItemPath) -> bool {
        let end = |module| self.module_end(module).map(|end| (end.file, end.offset));
        let own = end(home);
        own.is_some()
            && self.catalogue.modules.keys().filter(|module| end(module) == own).count() == 1
    }
}

/// The module from which a private function can be called: its own, or that of its `impl`.
fn home_of(function: &Function, owner: Option<&Item>) -> ItemPath {
    let own = owner.map(|item| item.path.parent()).unwrap_or_default();
    match &function.visibility {
        Visibility::Within(module) if !function.visibility.includes(Some(&own)) => module.clone(),
        _ => own,
    }
}
