//! Makes a call that prepares a test the call under test.
//!
//! The search counts a branch wherever an input takes it. But only the last call's result is
//! asserted, so a branch that an earlier call takes would be run and never checked.

use std::collections::BTreeMap;

use sbst_search::{TargetId, Value};

use crate::model::{
    Action, Application, Argument, FunctionIndex, Node, Recipe, Target, TypeRecipeId, Vocabulary,
};

pub struct Promoter<'a> {
    targets: &'a [Target<'a>],
    by_function: BTreeMap<FunctionIndex, TargetId>,
}

impl<'a> Promoter<'a> {
    pub fn new(targets: &'a [Target<'a>]) -> Self {
        let functions = targets.iter().filter(|it| !it.is_law).map(|it| it.call.function);
        Self { targets, by_function: functions.zip((0..).map(TargetId)).collect() }
    }

    /// For each call that prepares an input and is of a target, the input that ends with that call.
    pub fn inputs(&self, target: TargetId, input: &Value) -> Vec<(TargetId, Value)> {
        let target = &self.targets[target.0];
        if let Some(vocabulary) = target.vocabulary(input) {
            return self.of_statements(target, vocabulary, input.variant().1);
        }
        let (variation, values) = target.variation(input);
        let arguments = variation.application.arguments.iter().zip(values.items());
        let own = arguments.filter_map(|(argument, value)| Some((own_type(argument)?, value)));
        own.flat_map(|(id, value)| self.of_value(target, id, value)).collect()
    }

    fn of_value(&self, target: &Target, id: TypeRecipeId, value: &Value) -> Vec<(TargetId, Value)> {
        let recipe = &target.recipes[id];
        let (maker, steps) =
            (&value.items()[0], value.items().get(1).map_or(&[][..], Value::items));
        let (made_by, arguments) = maker.variant();
        let made = self.call(&recipe.makers[made_by], None, arguments);
        let changed = steps.iter().enumerate().filter_map(|(at, step)| {
            let (way, arguments) = step.variant();
            let before = Value::List(vec![maker.clone(), Value::List(steps[..at].into())]);
            self.call(&recipe.steps[way], Some((id, before)), arguments)
        });
        made.into_iter().chain(changed).collect()
    }

    /// The input that makes the call of a maker, or of a step on this `receiver`.
    fn call(
        &self,
        way: &Application,
        receiver: Option<(TypeRecipeId, Value)>,
        arguments: &Value,
    ) -> Option<(TargetId, Value)> {
        let id = *self.by_function.get(&way.function()?)?;
        let Target { call, operations, harness, .. } = &self.targets[id.0];
        let variation = call.variations.iter().position(|variation| {
            let mut taken = variation.application.arguments.iter();
            receiver.as_ref().is_none_or(|(ty, _)| taken.next().and_then(own_type) == Some(*ty))
                && taken.map(|one| &one.ty).eq(way.arguments.iter().map(|one| &one.ty))
        })?;
        let values = receiver.map(|(_, value)| value).into_iter().chain(arguments.items().to_vec());
        let record = Value::List(values.collect());
        let has_choice = call.variations.len() > 1 || operations.vocabularies.contains_key(harness);
        Some((id, if has_choice { Value::Variant(variation, Box::new(record)) } else { record }))
    }

    fn of_statements(
        &self,
        target: &Target,
        vocabulary: &Vocabulary,
        scenario: &Value,
    ) -> Vec<(TargetId, Value)> {
        let [openings, statements, _] = scenario.items() else { return Vec::new() };
        let promote = |(at, statement): (usize, &Value)| {
            let (choice, arguments) = statement.variant();
            let operation = vocabulary.statements[choice];
            let Action::Call { call, .. } = target.operations[operation].action else {
                return None;
            };
            let id = *self.by_function.get(&target.calls[call].function)?;
            let other = target.operations.vocabularies.get(&self.targets[id.0].harness)?;
            let is_alike = other.last == operation
                && other.openings == vocabulary.openings
                && other.statements == vocabulary.statements;
            let earlier = Value::List(statements.items()[..at].into());
            let input = Value::List(vec![openings.clone(), earlier, arguments.clone()]);
            is_alike
                .then(|| (id, Value::Variant(target.operations.variations[call], Box::new(input))))
        };
        statements.items().iter().enumerate().filter_map(promote).collect()
    }
}

/// The crate's type that an argument is, or points to.
fn own_type(argument: &Argument) -> Option<TypeRecipeId> {
    let owner = argument.recipe.referent().map_or(&argument.recipe, |to| &to.owner);
    if let Recipe::OfType(id) = owner { Some(*id) } else { None }
}
