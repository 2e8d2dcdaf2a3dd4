//! Writes a value of one of the crate's types: its maker, its chain of setters, and its other steps.

use sbst_search::Value;

use super::set_up::SetUp;
use super::{Writer, chosen};
use crate::codegen::statements::loops::{self, Rows};
use crate::model::{Access, Application, Extract, Piece, Recipe, TypeRecipe, TypeRecipeId};

/// More calls than this in one chain may be repeats, which read better as a loop.
const LONGEST_CHAIN: usize = 8;

impl<'r> Writer<'r, '_, '_> {
    /// Puts a value of one of the crate's types in a new variable, which its steps then change.
    pub fn bind_own(&mut self, id: TypeRecipeId, value: &Value, mutable: bool) -> String {
        let type_recipe = &self.recipes[id];
        let statements_before = self.done.statements.len();
        let expression = self.made(type_recipe, value);
        let variable = self.variable(Some(&type_recipe.noun));
        let (_, calls) = split_steps(type_recipe, value);
        let first_literal = self.done.literals.len();
        // What the steps borrow is declared first, so that it outlives the value.
        let steps = self.calls(&type_recipe.steps, calls, &variable, "");
        let is_changed = needs_mut(&type_recipe.steps, calls);
        let set_up = SetUp { variable: &variable, expression, steps, is_changed };
        let stands_alone = self.done.statements.len() == statements_before;
        let call = stands_alone.then(|| self.helper_for(&set_up, type_recipe, first_literal));
        self.done.statements.extend(call.flatten().unwrap_or(set_up).statements(mutable));
        variable
    }

    /// The maker of a value, with the chain of setters that follows it.
    pub(super) fn made(&mut self, type_recipe: &'r TypeRecipe, value: &Value) -> String {
        self.nesting += 1;
        let mut text = self.apply(&type_recipe.makers, &value.items()[0]);
        for setter in split_steps(type_recipe, value).0 {
            let (application, input) = chosen(&type_recipe.steps, setter);
            let mut holes = self.lasting_holes(application, input, &[]);
            holes.push(text);
            text = self.applied(application, &holes, input);
        }
        self.nesting -= 1;
        text
    }

    /// Whether a value can be written where it is used.
    pub(super) fn is_one_expression(&self, recipe: &Recipe, value: &Value) -> bool {
        let Recipe::OfType(id) = recipe else { return true };
        let type_recipe = &self.recipes[*id];
        let (maker, _) = chosen(&type_recipe.makers, &value.items()[0]);
        // The rest of a tuple lives to the end of its statement, and must be gone before the call.
        let has_partner = type_recipe.ownership.shares_state
            && maker.extraction.iter().any(|extract| matches!(extract, Extract::Field(_)));
        !has_partner && split_steps(type_recipe, value).1.is_empty()
    }

    /// The statements for some calls of the methods of `variable`, each followed by `after`.
    pub fn calls(
        &mut self,
        options: &'r [Application],
        calls: &[Value],
        variable: &str,
        after: &str,
    ) -> Vec<String> {
        let runs = calls.chunk_by(|a, b| std::ptr::eq(chosen(options, a).0, chosen(options, b).0));
        runs.flat_map(loops::runs)
            .flat_map(|calls| self.repeat(options, calls, variable, after))
            .collect()
    }

    /// The statements for some calls of one method, as a loop where that is shorter.
    fn repeat(
        &mut self,
        options: &'r [Application],
        calls: &[Value],
        variable: &str,
        after: &str,
    ) -> Vec<String> {
        let (application, first) = chosen(options, &calls[0]);
        let inputs = calls.iter().map(|call| chosen(options, call).1);
        let rows =
            Rows(inputs.clone().map(|input| self.lasting_holes(application, input, &[])).collect());
        let statement = |writer: &mut Self, holes: &[String], input| {
            let text = writer.applied(application, &[holes, &[variable.into()]].concat(), input);
            let text = match application.receiver {
                Access::Moved => format!("{variable} = {text}"),
                _ => text,
            };
            let end = if text.ends_with("; }") { "" } else { ";" };
            text + end + after
        };
        let has_switch =
            application.template.0.iter().any(|piece| matches!(piece, Piece::Switch(..)));
        let Some(varying) = rows.varying().filter(|_| !has_switch) else {
            return rows
                .0
                .iter()
                .zip(inputs)
                .map(|(holes, input)| statement(self, holes, input))
                .collect();
        };
        let outer = self.parameter;
        let taken = self.done.variables.len();
        let mut holes = rows.0[0].clone();
        for &at in &varying {
            self.parameter = &application.arguments[at].name;
            holes[at] = self.variable(None);
        }
        self.parameter = outer;
        self.done.variables.truncate(taken);
        let variables: Vec<_> = varying.into_iter().map(|at| (at, holes[at].clone())).collect();
        let around = |body, head| format!("{head} {{ {body} }}");
        vec![rows.heads(&variables).into_iter().rfold(statement(self, &holes, first), around)]
    }
}

/// Whether the variable that some calls are made on has to be `mut`.
pub fn needs_mut(options: &[Application], calls: &[Value]) -> bool {
    calls.iter().any(|call| chosen(options, call).0.receiver != Access::Shared)
}

/// The steps in the input for a type recipe: those that are chained to its maker, and the rest.
fn split_steps<'v>(type_recipe: &TypeRecipe, value: &'v Value) -> (&'v [Value], &'v [Value]) {
    let steps = value.items().get(1).map_or(&[][..], Value::items);
    let is_setter = |step: &&Value| chosen(&type_recipe.steps, step).0.receiver == Access::Moved;
    let setters = steps.iter().take_while(is_setter).count();
    steps.split_at(if setters > LONGEST_CHAIN { 0 } else { setters })
}
