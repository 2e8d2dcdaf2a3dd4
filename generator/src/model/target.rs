//! A function under test.

use sbst_search::Value;

use super::call::{Call, Variation};
use super::function::Function;
use super::inventory::{Entry, Inventory};
use super::operation::{Action, Operations, Vocabulary};
use super::path::ItemPath;
use super::result_shape::ResultShape;
use super::scenario::{Node, Scenario};
use super::type_recipes::TypeRecipes;
use crate::util;

/// A function that is called, with all that the stages know of it. A list of targets is indexed by
/// `TargetId`.
pub struct Target<'a> {
    /// The number of the function's harness in the library.
    pub harness: usize,
    pub call: &'a Call,
    /// Whether the call states laws of the function. The function itself is then an earlier target.
    pub is_law: bool,
    /// The module that has its tests, unless they are in `tests/`.
    pub module: Option<&'a ItemPath>,
    /// All the calls of the plan, which earlier statements may make.
    pub calls: &'a [Call],
    pub operations: &'a Operations,
    pub recipes: &'a TypeRecipes,
    pub function: &'a Function,
    pub entry: &'a Entry,
    pub inventory: &'a Inventory,
}

impl<'a> Target<'a> {
    /// The variation that an input is for, and the arguments of the call under test.
    pub fn variation<'v>(&self, input: &'v Value) -> (&'a Variation, &'v Value) {
        let (choice, contents) = input.variant();
        let last = self.vocabulary(input).map(|vocabulary| self.operations[vocabulary.last].action);
        match (last, contents.items()) {
            (Some(Action::Call { variation, .. }), [.., arguments]) => {
                (&self.call.variations[variation], arguments)
            }
            _ => (&self.call.variations[choice], contents),
        }
    }

    /// The vocabulary of an input that has statements before its call.
    pub fn vocabulary(&self, input: &Value) -> Option<&'a Vocabulary> {
        self.operations.vocabulary(self.harness, input.variant().0)
    }

    pub fn scenario<'v>(&self, input: &'v Value) -> Option<Scenario<'a, &'v Value>> {
        Scenario::resolve(self.operations, self.vocabulary(input)?, input.variant().1)
    }

    /// Whether the call under test is prepared by other statements, or with the crate's own types.
    pub fn has_set_up(&self, input: &Value) -> bool {
        self.vocabulary(input).is_some() || !self.variation(input).0.application.is_basic()
    }

    /// The shapes of what a call gives: its result, and then each `&mut` argument.
    pub fn observed_shapes(&self, input: &Value) -> Vec<&'a ResultShape> {
        let (variation, arguments) = self.variation(input);
        let mut shapes = vec![&variation.result];
        for (argument, value) in variation.application.arguments.iter().zip(arguments.items()) {
            self.recipes.add_changed(&argument.recipe, value, &mut shapes);
        }
        shapes
    }

    /// The function's label, as a generated file has it.
    pub fn label(&self) -> String {
        util::printable(&self.entry.label())
    }
}
