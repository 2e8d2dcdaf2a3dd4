//! Adds up what the existing tests do, so that the search writes no test for it again.

use std::collections::BTreeMap;

use sbst_search::TargetId;

use super::generated::GeneratedFiles;
use super::trace::TracedTest;
use crate::instrument::ProbedCrate;
use crate::model::{ExistingCoverage, ExistingFailure, Inventory, Target};

/// Adds up the `traced` tests. With `counts_all_tests`, no target needs tests of its own for what
/// any other test covers.
pub fn existing_coverage(
    probed: &ProbedCrate,
    targets: &[Target],
    traced: &[TracedTest],
    counts_all_tests: bool,
) -> ExistingCoverage {
    let Inventory { graph, entries, .. } = &probed.inventory;
    let mut labelled = BTreeMap::new();
    let mut entered = BTreeMap::new();
    for (at, target) in targets.iter().enumerate().filter(|(_, it)| !it.is_law) {
        labelled.entry(target.label()).or_insert(TargetId(at));
        entered.extend(target.entry.probes.first().map(|&own| (graph.entry(own), TargetId(at))));
    }
    let target_of = |test: &TracedTest| labelled.get(test.function.as_ref()?).copied();
    // A reproduction that passes now shows nothing any more.
    let shows_a_failure =
        |test: &&TracedTest| if test.passes { test.panic.is_some() } else { test.reason.is_some() };
    let failures = traced.iter().filter(shows_a_failure).map(|test| ExistingFailure {
        test: test.path.clone(),
        target: target_of(test),
        place: test.panic.as_ref().and_then(|panic| panic.place.clone()),
        reason: test.reason.clone(),
    });
    // A test that was moved to another file is still known by its name.
    let moved = traced.iter().flat_map(|test| {
        let called = test.covered.iter().filter_map(|branch| entered.get(branch).copied());
        called.filter(|id| test.path.contains(&format!("::{}_", targets[id.0].function.name)))
    });
    let mut declined = probed.planner.user_rules.declined.clone();
    for (test, target) in
        traced.iter().filter(|it| it.is_declined()).filter_map(|it| Some((it, target_of(it)?)))
    {
        let names = declined.entry(targets[target.0].call.function).or_default();
        names.extend(test.path.rsplit("::").next().map(String::from));
    }
    let unchanged = entries.iter().filter(|entry| !probed.is_in_focus(entry));
    ExistingCoverage {
        covered: traced.iter().flat_map(|test| test.covered.iter().copied()).collect(),
        infected: traced.iter().flat_map(|test| test.infected.iter().copied()).collect(),
        out_of_scope: unchanged
            .flat_map(|entry| &entry.probes)
            .flat_map(|&function| graph.goals(function))
            .collect(),
        served: match counts_all_tests {
            true => (0..targets.len()).map(TargetId).collect(),
            false => traced.iter().filter_map(target_of).chain(moved).collect(),
        },
        failures: failures.collect(),
        declined,
    }
}

/// A crate's existing tests, and what they do.
pub struct ExistingTests<'a> {
    pub generated: &'a GeneratedFiles,
    pub traced: Vec<TracedTest>,
    pub coverage: ExistingCoverage,
    /// A note on each of the user's own test programs that cannot take probes, and so counts for
    /// nothing.
    pub notes: Vec<String>,
}
