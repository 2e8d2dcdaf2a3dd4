//! Narrows a selection to the functions that have changed, and to the callers that it takes to
//! reach the private ones among them.

use std::collections::BTreeSet;

use super::{Candidate, FunctionIndex, Reason, owner_of};
use crate::source::Diff;

/// A caller is any function with the callee's name in it. A wrong guess only costs time.
pub fn narrow(
    selected: &mut Vec<(FunctionIndex, Reason)>,
    one: &Candidate,
    diff: &Diff,
    has_no_api: bool,
) {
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
    let mentions = |at: usize, name: &str| {
        let function = &functions[at];
        let text = one
            .sources
            .function(&function.place, &function.name)
            .map(|spot| &one.sources.files[&function.place.file].text[spot.extent.clone()]);
        text.unwrap_or_default()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| word == name)
    };
    let mut pending: Vec<_> = (0..functions.len())
        .filter(|&at| diff.touches(&functions[at].place, &functions[at].name, one.sources))
        .collect();
    let mut wanted = BTreeSet::new();
    while let Some(at) = pending.pop() {
        if wanted.insert(at) && !is_called(at) {
            pending.extend(
                (0..functions.len()).filter(|&caller| mentions(caller, &functions[at].name)),
            );
        }
    }
    selected.retain(|(index, _)| wanted.contains(&index.0));
}
