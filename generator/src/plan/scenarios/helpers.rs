//! Plans the calls that are no targets, but that a target's scenarios may make.

use std::collections::BTreeSet;

use super::is_setter;
use crate::model::{Call, Extract, FunctionIndex, ItemPath, Kept, Recipe, Type};
use crate::plan::type_cache::{SeenType, Verdict};
use crate::plan::variations::variations;
use crate::plan::{PlanState, Planner, TestPlan};

/// Of the functions that take or give a type, so many are planned for the targets in one module.
const MOST_OF_A_TYPE: usize = 128;

impl Planner<'_> {
    /// Adds a call of each function that takes or gives what a target takes, and of each that takes
    /// what those give.
    pub(in crate::plan) fn add_helpers(&self, plan: &mut TestPlan, plan_state: &mut PlanState) {
        let index = &self.catalogue.index;
        let mut planned: BTreeSet<_> =
            plan.calls.iter().map(|call| (call.home.clone(), call.function)).collect();
        let mut wanted = BTreeSet::new();
        let mut types = BTreeSet::new();
        for call in &plan.calls {
            let arguments = call.variations.iter().flat_map(|one| &one.application.arguments);
            let taken = arguments.filter(|argument| {
                let owner = argument.recipe.referent().map_or(&argument.recipe, |to| &to.owner);
                matches!(owner, Recipe::OfType(_))
            });
            types.extend(taken.flat_map(|one| one.ty.names()).map(|name| (&call.home, name)));
            wanted.extend(self.setters(call, plan).map(|setter| (call.home.clone(), setter)));
        }
        let named = |name: String| Type::Named { name, arguments: Vec::new() };
        let some = |functions: &'_ [FunctionIndex]| {
            functions[..functions.len().min(MOST_OF_A_TYPE)].to_vec()
        };
        let mut given = BTreeSet::new();
        for (home, name) in types {
            let ty = named(name);
            for function in [index.taking(&ty), index.giving(&ty)].into_iter().flat_map(some) {
                let names = self.catalogue.function(function.0).output.names();
                given.extend(names.into_iter().map(|name| (home, name)));
                wanted.insert((home.clone(), function));
            }
        }
        for (home, name) in
            given.into_iter().filter(|(_, name)| self.catalogue.types.contains_key(name))
        {
            wanted.extend(
                some(index.taking(&named(name))).into_iter().map(|one| (home.clone(), one)),
            );
        }
        for (home, function) in wanted {
            if planned.insert((home.clone(), function)) {
                plan.calls.extend(self.helper(function, home, plan_state));
            }
        }
    }

    /// The functions that change a setting which a call uses.
    fn setters(&self, call: &Call, plan: &TestPlan) -> impl Iterator<Item = FunctionIndex> {
        let own = plan.settings.get(&self.catalogue.function(call.function.0).name);
        let sharing = own
            .into_iter()
            .flat_map(|own| plan.settings.iter().filter(|(_, other)| !other.is_disjoint(own)));
        let functions = sharing.flat_map(|(name, _)| self.catalogue.index.named(name));
        functions.copied().filter(|one| is_setter(self.catalogue.function(one.0)))
    }

    fn helper(
        &self,
        index: FunctionIndex,
        home: Option<ItemPath>,
        plan_state: &mut PlanState,
    ) -> Option<Call> {
        let function = self.catalogue.functions.get(index.0)?;
        if function.is_unsafe || self.user_rules.excluded.contains(&index) {
            return None;
        }
        let variations = variations(index, self.builder(plan_state, home.as_ref())).ok()?;
        Some(Call { function: index, home, variations })
    }

    /// Notes the parts of each call's result that have a recipe, and so can go into a variable.
    pub(in crate::plan) fn note_results(&self, plan: &mut TestPlan, plan_state: &PlanState) {
        for Call { home, variations, .. } in &mut plan.calls {
            let id = |ty: &Type| match plan_state
                .cache
                .verdicts
                .get(&SeenType { from: home.clone(), ty: ty.clone() })
            {
                Some(&Verdict::Makeable(id)) => Some(id),
                _ => None,
            };
            for variation in variations {
                let (extraction, value) = match variation.output.standard() {
                    Some(("Option", [some])) => (Some(Extract::Some), some),
                    Some(("Result", [ok, error])) => {
                        (Some(Extract::Ok(self.catalogue.has_debug(error))), ok)
                    }
                    _ => (None, &variation.output),
                };
                let parts: Vec<_> = match value {
                    Type::Tuple(fields) if fields.len() > 1 => fields.iter().map(id).collect(),
                    whole => vec![id(whole)],
                };
                let is_wanted = parts.iter().any(Option::is_some) && !variation.is_operator;
                variation.kept =
                    is_wanted.then(|| Kept { extraction: extraction.into_iter().collect(), parts });
            }
        }
    }
}
