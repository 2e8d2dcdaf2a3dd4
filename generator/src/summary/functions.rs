//! Functions and their branches, as a report names them.

use std::collections::BTreeMap;

use sbst_search::{BranchId, SiteKind};

use crate::codegen::harness;
use crate::instrument::ProbedCrate;
use crate::model::{Branch, Entry, Inventory, ListedFunction};
use crate::util;

/// The selected functions of a crate, for `sbst list`.
pub fn listed_functions(probed: &ProbedCrate) -> Vec<ListedFunction> {
    let selected = probed.inventory.entries.iter().filter(|entry| probed.is_selected(entry));
    selected
        .map(|entry| listed(entry, probed, Some("so it is tested through its callers")))
        .collect()
}

/// The features that are off, each with how many items or modules it alone keeps out of the crates.
pub fn unused_features(crates: &[ProbedCrate]) -> BTreeMap<String, usize> {
    let mut features = BTreeMap::new();
    for ProbedCrate { unit, planner, .. } in crates {
        for name in unit.package.features.keys().filter(|it| !unit.features.contains(it)) {
            let gate = format!("#[cfg(feature = {name:?})]");
            let texts = planner.sources.files.values().map(|file| &file.text);
            *features.entry(name.clone()).or_default() +=
                texts.flat_map(|it| it.matches(&gate)).count();
        }
    }
    features.retain(|_, count| *count > 0);
    features
}

/// Describes a function. One that is left to its callers counts as skipped only if that has a
/// `consequence`.
pub fn listed(entry: &Entry, probed: &ProbedCrate, consequence: Option<&str>) -> ListedFunction {
    let skipped = match entry.function {
        None => consequence.map(|so| format!("no test can name it, {so}")),
        Some(at) if probed.plan.through_callers.contains(&at) => {
            consequence.map(|so| format!("it is private, {so}; --target calls it directly"))
        }
        Some(at) => probed.plan.skipped.get(&at).cloned(),
    };
    ListedFunction {
        name: qualified(entry, probed),
        r#trait: entry.of_trait.clone(),
        file: util::shown_path(&entry.place.file),
        line: entry.place.line,
        branches: probed.inventory.branches(entry).len(),
        skipped,
        wanted: entry.function.and_then(|at| probed.plan.wanted.get(&at)).map(harness::type_text),
    }
}

/// A branch of the function `entry`, in the words of its source.
pub fn describe_branch(inventory: &Inventory, entry: &Entry, branch: BranchId) -> Branch {
    let site = inventory.site(branch.site());
    let (condition, outcome) = match inventory.graph.kind(branch.site()) {
        SiteKind::Entry => (&entry.name, "called"),
        SiteKind::Arm => (&site.text, "taken"),
        _ => (&site.text, if branch.side() { "true" } else { "false" }),
    };
    Branch {
        file: util::shown_path(&site.place.file),
        line: site.place.line,
        condition: condition.clone(),
        outcome,
        id: branch,
    }
}

/// A function's name, after that of its crate if the run has several.
pub fn qualified(entry: &Entry, probed: &ProbedCrate) -> String {
    let prefix = probed.prefix.as_ref();
    prefix.map_or_else(|| entry.name.clone(), |prefix| format!("{prefix}::{}", entry.name))
}

pub fn note_on_secrets(probed: &ProbedCrate) -> Option<String> {
    let names = probed.secrets.compiled_in().join(", ");
    (!names.is_empty())
        .then(|| format!("a fresh clone would not have {names}, so the search saw a placeholder"))
}
