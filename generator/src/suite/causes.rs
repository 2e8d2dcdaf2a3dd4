//! Chooses the inputs to show of all those on which two versions differ: one for each cause.
//!
//! The cause is taken to be among the changes that an input meets. So an input that meets all the
//! changes of one that is shown, and more, adds nothing.

use std::collections::BTreeSet;

use sbst_search::{TargetId, Value};

use crate::codegen::call_text;
use crate::model::{ChangeId, DifferenceKind, Side, Sides, Target, TestCase, Type};

/// A function that was rewritten may differ in many ways, and a few tell its author enough.
const MOST_OF_A_FUNCTION: usize = 3;

/// An input on which two versions differ.
#[derive(Clone)]
pub struct Divergent {
    pub kind: DifferenceKind,
    /// What each version does, cut down to a part that differs.
    pub cases: Sides<TestCase>,
    /// The changes that it meets in each version.
    pub changes: BTreeSet<(Side, ChangeId)>,
    /// Those of them that are in the function under test.
    pub own_changes: BTreeSet<(Side, ChangeId)>,
}

impl Divergent {
    pub fn target(&self) -> TargetId {
        self.cases.current.target
    }

    pub fn input(&self) -> &Value {
        &self.cases.current.input
    }

    fn explains(&self, other: &Self, targets: &[Target]) -> bool {
        let [own, others] = [self, other].map(|it| targets[it.target().0].function);
        let is_same_function = std::ptr::eq(own, others);
        // A graver difference explains a slighter one, but a new panic is shown beside a new value.
        let is_as_grave = self.kind == other.kind || other.kind > DifferenceKind::Value;
        match (self.changes.is_empty(), other.changes.is_empty()) {
            // No change is met on the way, so it is in a method that has looked at the result.
            (false, true) => {
                let types = others.parameters.iter().map(|it| &it.ty).chain([&others.output]);
                let names = Vec::from_iter(types.flat_map(Type::names));
                let has_its_type = own
                    .self_type()
                    .is_some_and(|it| it.names().iter().any(|it| names.contains(it)));
                (has_its_type || is_same_function)
                    && (is_as_grave || self.kind <= DifferenceKind::Value)
            }
            (true, _) => is_as_grave && is_same_function,
            (false, false) => {
                is_as_grave
                    && self.changes.is_subset(&other.changes)
                    && (is_same_function || other.own_changes.is_subset(&self.changes))
            }
        }
    }
}

/// The index of each input to show, with the other functions in which its cause shows.
pub fn one_for_each_cause(
    all: &[Divergent],
    targets: &[Target],
) -> Vec<(usize, BTreeSet<TargetId>)> {
    let mut order = Vec::from_iter(0..all.len());
    order.sort_by_cached_key(|&at| {
        let (one, target) = (&all[at], &targets[all[at].target().0]);
        let is_unusual = one.cases.current.is_unusual();
        let length = call_text(target, one.input()).len();
        let closeness = (one.changes.is_empty(), one.changes.len(), one.own_changes.is_empty());
        (
            one.kind.max(DifferenceKind::Value),
            target.module.is_some(),
            closeness,
            is_unusual,
            length,
        )
    });
    let function = |one: &Divergent| targets[one.target().0].call.function;
    let mut shown: Vec<(usize, BTreeSet<TargetId>)> = Vec::new();
    for at in order {
        let one = &all[at];
        let of_its_function =
            shown.iter().filter(|(it, _)| function(&all[*it]) == function(one)).count();
        match shown.iter_mut().find(|(it, _)| all[*it].explains(one, targets)) {
            Some((it, others)) => {
                others.extend((function(&all[*it]) != function(one)).then(|| one.target()))
            }
            None if of_its_function < MOST_OF_A_FUNCTION => shown.push((at, BTreeSet::new())),
            None => {}
        }
    }
    shown.sort_by_key(|(at, _)| function(&all[*at]));
    shown
}
