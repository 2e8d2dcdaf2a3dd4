//! Plans the exploration of a type: its constructors, its methods, and what is asked of a state.

mod access;
mod code;
mod constants;
pub(super) mod contents;
mod fields;
mod gaps;
mod key;
mod moves;
mod queries;
mod sets;
mod statement;
mod target;
mod tokens;
mod uses;
mod ways;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

pub use fields::{Field, Hop, Reading};
pub use gaps::Gap;
pub use key::Key;
pub use moves::{Extent, Moves, Way};
pub use queries::{Query, Role};
pub use target::{explorable, select_type};
pub use tokens::words;

use super::bindings::Bindings;
use super::builder::RecipeBuilder;
use super::speller::Position;
use super::{PlanState, Planner, TestPlan};
use crate::error::Exit;
use crate::model::{Function, FunctionIndex, ItemPath, Type, TypeRecipe, TypeRecipeId};
use access::Survey;
use code::Code;
use key::KeyPlanner;
use uses::Uses;
use ways::Ways;

/// What the user wants explored. The methods are given by their names.
#[derive(Clone)]
pub struct Question {
    pub target: String,
    pub invariants: Vec<String>,
    pub done: Option<String>,
    pub progress: Option<String>,
}

/// The type that is explored.
pub struct Machine {
    pub name: String,
    /// The module that the harness goes in, to see the type's private fields.
    pub module: ItemPath,
    /// The recipe whose makers give the first states, and whose steps are the transitions.
    pub type_recipe: TypeRecipeId,
    pub is_copy: bool,
    pub fields: Vec<Field>,
    pub queries: Vec<Query>,
    pub constants: Vec<sbst_search::Constant>,
    /// Whether a call that takes `&self` may change a state.
    pub changes_when_shared: bool,
    /// Whether the type's code uses a static that can change.
    pub has_statics: bool,
    /// The key that tells apart the states which a hand-written `==` does not.
    pub key: Option<Key>,
    /// The gaps that no exploration of the type can close, whatever the arguments.
    pub gaps: Vec<Gap>,
    /// Every name in the code that runs.
    pub words: BTreeSet<String>,
    /// The functions that other code may call with other values.
    pub open_functions: BTreeSet<FunctionIndex>,
    /// How many makers and steps were planned. Any that does not compile is dropped later.
    planned: usize,
    /// For each function that takes a state, the position of that parameter.
    receivers: BTreeMap<FunctionIndex, usize>,
    /// The parameters of which a few values stand for all.
    uses: BTreeMap<(FunctionIndex, String), Uses>,
}

impl Planner<'_> {
    /// A call for each function that makes or changes a state, on the states that those reach.
    pub fn exploration(&self, question: &Question, name: &str) -> Result<(TestPlan, Machine)> {
        let catalogue = self.catalogue;
        let mut plan_state = PlanState::default();
        let own = &catalogue.types[name];
        let label = own.item.path.to_string();
        let module = Some(own.item.path.parent()).filter(|module| self.can_hold_tests(module));
        let module = module.unwrap_or_default();
        let ty = self.concrete(name, &self.builder(&mut plan_state, Some(&module)));
        // A test has to call the invariants too.
        let is_public = own.item.public_path.is_some()
            && queries::plan(
                &self.builder(&mut plan_state, None),
                &ty,
                &question.invariants,
                Role::Invariant,
            )
            .is_ok();
        let home = (!is_public).then(|| module.clone());

        let mut queries = queries::plan(
            &self.builder(&mut plan_state, home.as_ref()),
            &ty,
            &question.invariants,
            Role::Invariant,
        )?;
        for (name, role) in [(&question.done, Role::Done), (&question.progress, Role::Progress)] {
            queries.extend(queries::plan(
                &self.builder(&mut plan_state, Some(&module)),
                &ty,
                name.as_slice(),
                role,
            )?);
        }
        let mut plan =
            TestPlan { excluded: self.user_rules.excluded.clone(), ..TestPlan::default() };
        let builder = self.builder(&mut plan_state, home.as_ref());
        let spelled = builder.speller.ty(&ty, Position::Signature);
        let Some(spelled) =
            spelled.filter(|_| !ty.any(|part| matches!(part, Type::Reference { .. })))
        else {
            return Err(Exit::Usage.because(
                format!("`{label}` cannot be explored: sbst finds no types for its parameters"),
                "wrap it in a struct that gives them",
            ));
        };
        let survey = Survey::new(Code::read(*self), name, ty.clone());
        let mut ways = Ways {
            planner: *self,
            survey: &survey,
            builder,
            plan: &mut plan,
            gaps: Vec::new(),
            receivers: BTreeMap::new(),
        };
        let makers = ways.makers();
        let steps = ways.steps();
        let called: BTreeSet<_> = ways.plan.calls.iter().map(|call| call.function).collect();
        let invariants = queries.iter().filter(|query| query.role == Role::Invariant);
        invariants.for_each(|query| ways.add_invariant(query.function));
        let type_recipe = ways.add_receivers();
        let Ways { mut gaps, receivers, .. } = ways;
        let has_steps = !steps.is_empty() && !plan.calls.is_empty();
        target::require_calls(&label, !makers.is_empty(), has_steps, &plan, catalogue)?;

        let built_in = survey.code.functions().filter(|(_, one)| survey.is_built_in(one));
        let roots = queries.iter().map(|query| query.function).chain(built_in.map(|(at, _)| at));
        let reach = survey.code.reach(roots.chain(called.iter().copied()), |_| false);
        let key = match (KeyPlanner { code: &survey.code, module: &module, reach: &reach }).of(&ty)
        {
            Ok(Key::Compared) => None,
            Ok(key) => Some(key),
            Err(part) => {
                let reason = format!("a hand-written `==` may ignore some of a `{part}`");
                gaps.push(Gap::in_transitions(reason));
                None
            }
        };
        let has_statics = survey.mutable_statics(&reach.words).next().is_some();
        gaps.extend(survey.gaps_in_state(&reach));
        gaps.extend(survey.gaps_in_definition());
        gaps.extend(survey.gaps_in_privacy());
        gaps.extend(survey.gaps_in_conversions());

        let planned = makers.len() + steps.len();
        let noun = heck::ToSnakeCase::to_snake_case(own.item.path.name());
        let variants = own.variants.len();
        plan_state.recipes.by_type.push(TypeRecipe {
            home,
            ty: spelled,
            noun,
            variants,
            makers,
            steps,
            ..TypeRecipe::default()
        });
        plan.calls.sort_by_key(|call| call.function);
        plan.calls.iter_mut().for_each(|call| queries::hide_invariants(call, &queries));
        let machine = Machine {
            name: label,
            type_recipe,
            is_copy: own.implements("Copy"),
            fields: fields::of(&ty, catalogue, &module),
            queries,
            constants: constants::of(&ty, *self),
            module,
            changes_when_shared: survey.changes_when_shared,
            has_statics,
            key,
            gaps,
            words: reach.words,
            open_functions: survey.open_functions(&called),
            planned,
            receivers: receivers.into_iter().map(|(function, (at, ..))| (function, at)).collect(),
            uses: called.iter().flat_map(|&function| self.uses(function, &survey.code)).collect(),
        };
        Ok((self.finish(plan_state, plan, Some(type_recipe))?, machine))
    }

    /// The type with the first choice for each of its parameters.
    fn concrete(&self, name: &str, builder: &RecipeBuilder) -> Type {
        let is_it =
            |ty: &Type| matches!(ty.peeled(), Type::Named { name: other, .. } if other == name);
        let all = (0..).map(FunctionIndex).zip(&self.catalogue.functions);
        let mut methods: Vec<(_, &Function)> = all
            .filter(|(_, one)| one.parameters.first().is_some_and(|first| is_it(&first.ty)))
            .collect();
        // The methods that change it have the bounds that matter.
        methods.sort_by_key(|(_, function)| target::changed_by(function).is_none());
        let mut forms =
            methods.iter().filter_map(|(at, _)| builder.form(*at, Bindings::default(), 0).ok());
        let first = forms.next().map(|form| form.parameters[0].ty.peeled().clone());
        first.unwrap_or_else(|| Type::Named { name: name.into(), arguments: Vec::new() })
    }

    /// A precondition is no part of the body, so a parameter that one names may be used in any way.
    fn uses(&self, function: FunctionIndex, code: &Code) -> Vec<((FunctionIndex, String), Uses)> {
        let stated =
            || self.user_rules.of(function).into_iter().flat_map(|rules| &rules.preconditions);
        let names = self.catalogue.functions[function.0].parameter_names();
        let names = names.filter(|name| stated().all(|one| !one.rule.contains(name)));
        let uses = |name: &str| Uses::of(name.trim_start_matches("r#"), code.body(function)?, code);
        names.filter_map(|name| Some(((function, name.into()), uses(name)?))).collect()
    }
}
