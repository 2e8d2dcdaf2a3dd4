//! The oracles beside a crash: laws that must hold of any arguments of certain functions.
//!
//! The laws of a function are the variations of a further call, each of which asserts one. The search
//! has that call as a target of its own, and only an input that breaks a law becomes a test.

mod comparisons;
mod iterators;
mod nesting;
mod round_trips;
mod routes;
mod stated;
mod statement;
mod streams;

use std::collections::BTreeMap;

pub use stated::{assert_property, check_invariants};

use super::bindings::Bindings;
use super::{PlanState, Planner, TestPlan};
use crate::error::Faults;
use crate::model::{Call, FunctionIndex, ItemPath};
use statement::{Host, Statement};

/// Each gives the laws of one kind that a function has.
const KINDS: [fn(&Host) -> Vec<Statement>; 6] = [
    comparisons::laws,
    iterators::laws,
    streams::laws,
    round_trips::laws,
    routes::laws,
    nesting::laws,
];
/// A macro may give a type dozens of operators of one name, and a few stand for them all.
const MOST_NAMESAKES: usize = 2;

impl Planner<'_> {
    /// Adds a call for each kind of law that a selected function has.
    pub(super) fn add_laws(
        &self,
        plan: &mut TestPlan,
        plan_state: &mut PlanState,
        invariants: &[String],
        faults: &Faults,
    ) {
        let mut laws = Vec::new();
        let mut counts = BTreeMap::<_, usize>::new();
        for Call { function, home, .. } in plan.selected_calls() {
            let name = || self.catalogue.name_of(self.catalogue.function(function.0));
            let count = counts.entry(name()).or_default();
            let kinds = &KINDS[..if *count < MOST_NAMESAKES { KINDS.len() } else { 0 }];
            let mut calls = || {
                let mut calls: Vec<_> = kinds
                    .iter()
                    .filter_map(|kind| self.law(*function, home, plan_state, kind))
                    .collect();
                for name in invariants {
                    let home =
                        home.clone().or_else(|| stated::home_of_invariant(*self, name, *function));
                    calls.extend(
                        self.law(*function, &home, plan_state, |host| {
                            stated::invariant(host, name)
                        }),
                    );
                }
                calls
            };
            let calls = faults.contain("planning", name, &mut calls).unwrap_or_default();
            *count += usize::from(!calls.is_empty());
            laws.extend(calls);
        }
        plan.laws = laws.len();
        plan.calls.extend(laws);
    }

    fn law(
        &self,
        index: FunctionIndex,
        home: &Option<ItemPath>,
        plan_state: &mut PlanState,
        kind: impl Fn(&Host) -> Vec<Statement>,
    ) -> Option<Call> {
        let mut builder = self.builder(plan_state, home.as_ref());
        let function = self.catalogue.function(index.0);
        let form =
            builder.form(index, Bindings::default(), 0).ok().filter(|_| !function.is_async)?;
        let statements = kind(&Host { index, function, form, builder: &builder });
        let variations: Vec<_> =
            statements.into_iter().filter_map(|it| it.plan(&mut builder)).collect();
        (!variations.is_empty()).then(|| Call { function: index, home: home.clone(), variations })
    }
}
