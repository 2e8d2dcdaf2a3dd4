//! Narrows a selection to the functions that have changed, and to the callers that it takes to
//! reach the private ones among them.

use std::collections::BTreeSet;

use super::owner_of;
use super::select::{Candidate, Reason};
use crate::analysis::Diff;
use crate::model::{FunctionIndex, Owner};

/// A caller is any function with the callee's name in it. A wrong guess only costs time.
///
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
        let is_public = function.visibility.includes(None)
            && owner_of(function, one.catalogue).is_none_or(|item| item.public_path.is_some());
        !function.is_unsafe
            && selected.iter().any(|(index, reason)| {
                index.0 == at && (is_public || has_no_api || *reason > Reason::All)
            })
    };
    let words = functions.iter().map(|function| {
        let text = one.sources.code_of(function);
        text.unwrap_or_default().split(|c: char| !c.is_alphanumeric() && c != '_').collect()
    });
    let words: Vec<BTreeSet<_>> = words.collect();
    let callers = |at: usize| {
        let function = &functions[at];
        let mut names = diff.aliases(&function.name);
        // An operator, `?` or `{}` calls a trait's method without its name.
        if matches!(function.owner, Owner::TraitImpl { .. }) {
            names.extend(owner_of(function, one.catalogue).map(|ty| ty.path.name()));
        }
        (0..functions.len())
            .filter(|&caller| !words[caller].is_disjoint(&names))
            .collect::<Vec<_>>()
    };
    let mut wanted = BTreeSet::new();
    let mut unreached = Vec::new();
    for changed in
        (0..functions.len()).filter(|&at| diff.touches(&functions[at].place, &functions[at].name))
    {
        let mut ways = BTreeSet::new();
        let mut pending = vec![changed];
        while let Some(at) = pending.pop() {
            if ways.insert(at) && !is_called(at) {
                pending.extend(callers(at));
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
