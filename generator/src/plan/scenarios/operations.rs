//! Reads the planned calls as operations on variables.

use std::collections::BTreeMap;

use crate::model::{
    Access, Action, Application, Argument, Operand, Operation, OperationId, Recipe, Type,
    TypeRecipeId, TypeRecipes, VariableType, Variation,
};
use crate::plan::{Planner, TestPlan};

/// The operations of a crate, and those that take or give each type.
#[derive(Default)]
pub struct Table {
    pub all: Vec<Operation>,
    pub of_call: BTreeMap<usize, Vec<OperationId>>,
    pub taking: BTreeMap<TypeRecipeId, Vec<OperationId>>,
    pub giving: BTreeMap<TypeRecipeId, Vec<OperationId>>,
}

impl Table {
    pub fn new(planner: Planner, plan: &TestPlan, available: &dyn Fn(usize) -> bool) -> Self {
        let mut table = Self::default();
        for (call, planned) in
            plan.plain_calls().iter().enumerate().filter(|(call, _)| available(*call))
        {
            for (variation, one) in planned.variations.iter().enumerate() {
                let action = Action::Call { call, variation };
                let Some(operation) = operation(action, one, planner, &plan.recipes) else {
                    continue;
                };
                let id = OperationId(table.all.len());
                let note = |map: &mut BTreeMap<_, Vec<_>>, ty: VariableType| {
                    let known = map.entry(ty.id).or_default();
                    known.extend((known.last() != Some(&id)).then_some(id));
                };
                if !planner.catalogue.function(planned.function.0).is_undocumented {
                    operation.variables().for_each(|operand| note(&mut table.taking, operand.ty));
                    operation.results.iter().for_each(|&ty| note(&mut table.giving, ty));
                }
                table.of_call.entry(call).or_default().push(id);
                table.all.push(operation);
            }
        }
        table
    }

    pub fn add(&mut self, operation: Operation) -> OperationId {
        self.all.push(operation);
        OperationId(self.all.len() - 1)
    }
}

fn operation(
    action: Action,
    Variation { application, kept, .. }: &Variation,
    planner: Planner,
    recipes: &TypeRecipes,
) -> Option<Operation> {
    let operands: Vec<_> = application.arguments.iter().map(|one| operand(one, recipes)).collect();
    // Such an argument could keep a borrow of a variable, and no statement would know of it.
    let may_keep = |(argument, operand): (&Argument, &Option<Operand>)| {
        operand.is_none()
            && matches!(argument.ty, Type::Reference { mutable: true, .. })
            && planner.catalogue.has_lifetimes(&argument.ty)
    };
    let parts = kept.iter().flat_map(|kept| kept.parts.iter().flatten());
    let results = parts.map(|&id| VariableType { id, ownership: recipes[id].ownership }).collect();
    (!application.arguments.iter().zip(&operands).any(may_keep)).then_some(Operation {
        action,
        operands,
        results,
    })
}

fn operand(argument: &Argument, recipes: &TypeRecipes) -> Option<Operand> {
    let (recipe, access) = match &argument.recipe {
        _ if argument.is_static => return None,
        Recipe::Reference(to) if to.is_static => return None,
        Recipe::Reference(to) if to.mutable => (&to.owner, Access::Mutable),
        Recipe::Reference(to) => (&to.owner, Access::Shared),
        recipe => (recipe, Access::Moved),
    };
    let &Recipe::OfType(id) = recipe else { return None };
    let ty = VariableType { id, ownership: recipes[id].ownership };
    has_identity(id, recipes).then_some(Operand { ty, access })
}

/// Whether it can matter which value of a type is passed, and not only what is in it. That is so if
/// the value has a history, or only comes from another.
pub fn has_identity(id: TypeRecipeId, recipes: &TypeRecipes) -> bool {
    let recipe = &recipes[id];
    let stands_alone =
        |way: &Application| way.is_basic() || (way.is_literal() && !recipe.ownership.borrows);
    recipe.ownership.shares_state
        || recipe.steps.iter().any(|step| step.receiver == Access::Mutable)
        || !recipe.makers.iter().any(stands_alone)
}
