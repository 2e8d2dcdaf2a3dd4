//! The tests that replay the way to a dead end, or to a state that breaks an invariant. Like any
//! reproduction, each is ignored, and fails until the code is fixed.

use sbst_search::{TargetId, Value};

use super::arguments::{Writer, needs_mut};
use super::names::Names;
use super::{Intent, Target, TestCase, literal};
use crate::execute::{Failure, FailureKind, Outcome};
use crate::plan::explore::{Machine, Query};
use crate::plan::{Recipe, Template, TypeRecipeId};

pub struct Replay {
    type_recipe: TypeRecipeId,
    /// The input of the type recipe.
    state: Value,
    check: Check,
}

enum Check {
    /// With whether it has a value to assert.
    Invariant(Template, bool),
    /// With the calls that do nothing, and whether the type is `Copy`.
    DeadEnd(Vec<Value>, bool),
}

impl TestCase {
    /// `input` is the last call on the way to the `state`. With no query that it has `broken`, that
    /// is a dead end, and its test makes the `idle` calls.
    pub fn replaying(
        (target, input): (TargetId, Value),
        machine: &Machine,
        state: Value,
        broken: Option<&Query>,
        (idle, return_at_all): (Vec<Value>, bool),
    ) -> Self {
        let (failure, check) = match broken {
            Some(Query { name, template, has_value, .. }) => {
                (Failure::of_invariant(name), Check::Invariant(template.clone(), *has_value))
            }
            None => {
                let mut failure = Failure::of(FailureKind::DeadEnd);
                if !return_at_all {
                    failure.message = Some("it refuses every call in this state".into());
                }
                (failure, Check::DeadEnd(idle, machine.is_copy))
            }
        };
        Self {
            intent: Some(Intent::Accident),
            replay: Some(Replay { type_recipe: machine.type_recipe, state, check }),
            ..Self::new(target, input, Outcome::Failed(failure))
        }
    }
}

impl Replay {
    /// The statements that lead to the state, and then those that check it.
    pub(super) fn statements(&self, target: &Target, names: &mut Names) -> [Vec<String>; 2] {
        let (recipe, steps) =
            (Recipe::OfType(self.type_recipe), &target.recipes[self.type_recipe].steps);
        let (assert, panic) = (names.macro_call("assert"), names.macro_call("panic"));
        let mut writer = Writer::new(target.recipes, names);
        let is_tried = matches!(&self.check, Check::DeadEnd(idle, _) if needs_mut(steps, idle));
        let variable = writer.bind(&recipe, &self.state, is_tried);
        let way = std::mem::take(&mut writer.done.statements);
        match &self.check {
            Check::Invariant(template, has_value) => {
                let call = writer.spell(template, &[variable], &self.state);
                writer.done.statements.push(if *has_value {
                    format!("{assert}({call});")
                } else {
                    call + ";"
                });
            }
            Check::DeadEnd(idle, is_copy) => {
                let stuck = writer.name(
                    &format!("{variable}{}", if *is_copy { "" } else { ".clone()" }),
                    Some("stuck"),
                );
                let leave = format!("if {variable} != {stuck} {{ return; }}");
                let tries = writer.calls(steps, idle, &variable, &leave);
                let message =
                    literal::string(&Failure::of(FailureKind::DeadEnd).message.unwrap_or_default());
                writer
                    .done
                    .statements
                    .extend(tries.into_iter().chain([format!("{panic}({message});")]));
            }
        }
        [way, writer.done.statements]
    }
}
