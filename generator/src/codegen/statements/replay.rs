//! The tests that replay the way to a dead end, or to a state that breaks an invariant. Like any
//! reproduction, each is ignored, and fails until the code is fixed.

use super::arguments::{Writer, needs_mut};
use crate::codegen::literal;
use crate::codegen::names::Names;
use crate::model::{Failure, FailureKind, Replay, ReplayCheck, Target};

/// The statements that lead to the state, and then those that check it.
pub fn replay_statements(replay: &Replay, target: &Target, names: &mut Names) -> [Vec<String>; 2] {
    let steps = &target.recipes[replay.type_recipe].steps;
    let assert = names.macro_call("assert");
    let panic = names.macro_call("panic");
    let mut writer = Writer::new(target.recipes, names);
    let is_tried =
        matches!(&replay.check, ReplayCheck::DeadEnd { idle, .. } if needs_mut(steps, idle));
    let variable = writer.bind_own(replay.type_recipe, &replay.state, is_tried);
    let way = std::mem::take(&mut writer.done.statements);
    match &replay.check {
        ReplayCheck::Invariant { template, has_value } => {
            let call = writer.spell(template, &[variable], &replay.state);
            writer.done.statements.push(if *has_value {
                format!("{assert}({call});")
            } else {
                call + ";"
            });
        }
        ReplayCheck::DeadEnd { idle, is_copy } => {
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
