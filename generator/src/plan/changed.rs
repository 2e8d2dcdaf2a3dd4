//! Narrows a selection to the functions that have changed, and to the callers that it takes to
//! reach the private ones among them.

use std::collections::BTreeSet;

use super::callers::Callers;
use super::select::{Candidate, Reason};
use crate::analysis::Diff;
use crate::model::FunctionIndex;

/// Returns the changed functions that no selected one leads to.
pub fn narrow(
    selected: &mut Vec<(FunctionIndex, Reason)>,
    one: &Candidate,
    diff: &Diff,
    has_no_api: bool,
) -> Vec<FunctionIndex> {
    let functions = &one.catalogue.functions;
    let is_called = |at: usize| {
        let function = &functions[at];
        let is_public = one.catalogue.is_public(function);
        !function.is_unsafe
            && selected.iter().any(|(index, reason)| {
                index.0 == at && (is_public || has_no_api || *reason > Reason::All)
            })
    };
    let callers = Callers::new(one, diff);
    let mut wanted = BTreeSet::new();
    let mut unreached = Vec::new();
    for changed in
        (0..functions.len()).filter(|&at| diff.touches(&functions[at].place, &functions[at].name))
    {
        let mut ways = BTreeSet::new();
        let mut pending = vec![changed];
        while let Some(at) = pending.pop() {
            if ways.insert(at) && !is_called(at) {
                pending.extend(callers.by_name(at));
            }
        }
        if selected.iter().all(|(index, _)| !ways.contains(&index.0)) {
            unreached.push(FunctionIndex(changed));
        }
        wanted.extend(ways);
    }
    selected.retain(|(index, _)| wanted.contains(&index.0));
    unreached
}
