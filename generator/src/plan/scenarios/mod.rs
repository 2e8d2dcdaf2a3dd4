//! Plans the statements that may come before a call.
//!
//! A type's recipe makes one value and changes it. Some states take more: both ends of a channel, a
//! handle that the same collection gave out, a guard that was dropped, a setting of the thread.
//! A call for which such things matter gets a vocabulary, and any other keeps its plain input.

mod helpers;
mod operations;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};

use super::{Planner, TestPlan};
use crate::model::{Action, Function, OperationId, Type};
use operations::Table;
use vocabulary::Chooser;

/// The thread's settings that each function uses, by the function's name.
pub type Settings = BTreeMap<String, BTreeSet<String>>;

impl Planner<'_> {
    /// Gives the plan's targets their vocabularies, out of the harness functions that are `available`.
    pub fn plan_scenarios(&self, plan: &mut TestPlan, available: impl Fn(usize) -> bool) {
        let table = Table::new(*self, plan, &available);
        let mut chooser = Chooser::new(*self, plan, table);
        let targets = plan.own_targets().filter(|&call| available(call));
        let vocabularies = targets.filter_map(|call| Some((call, chooser.vocabulary(call)?)));
        let vocabularies = vocabularies.collect();
        let mut operations = chooser.finish(vocabularies);
        let can_run = |id: OperationId| match operations.all[id.0].action {
            Action::Make(ty) => available(operations.harness_of_type(ty)),
            _ => true,
        };
        let mut vocabularies = operations.vocabularies.clone();
        vocabularies.retain(|_, vocabulary| vocabulary.earlier().all(can_run));
        operations.vocabularies = vocabularies;
        plan.operations = operations;
    }

    /// Fits the scenarios, if there are any, and the harness to targets that have changed.
    pub(super) fn plan_scenarios_again(&self, plan: &mut TestPlan) {
        if !plan.operations.vocabularies.is_empty() {
            self.plan_scenarios(plan, |_| true);
        }
        self.keep_what_is_needed(plan);
    }

    /// Leaves out of the harness what neither a target nor its scenarios need.
    pub fn keep_what_is_needed(&self, plan: &mut TestPlan) {
        let actions = plan.operations.actions();
        let mut needed: BTreeSet<_> = plan.own_targets().chain(plan.own_laws()).collect();
        for (call, planned) in plan.calls.iter_mut().enumerate() {
            for (variation, one) in planned.variations.iter_mut().enumerate() {
                match actions.contains(&Action::Call { call, variation }) {
                    true => drop(needed.insert(call)),
                    false => one.kept = None,
                }
            }
        }
        plan.unbuilt = (0..plan.calls.len()).filter(|call| !needed.contains(call)).collect();
    }
}

/// Whether a function that uses a setting is there to change it.
fn is_setter(function: &Function) -> bool {
    function.output == Type::UNIT
        || ["set", "replace", "push", "add"].iter().any(|verb| function.name.starts_with(verb))
}
