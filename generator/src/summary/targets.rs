//! Each function's row in a report: its tests, and the branches that they cover and miss.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use sbst::abi::SideEffect;
use sbst_search::{BranchId, Distance, FunctionId, TargetId};

use super::Results;
use super::covering::CoveringTests;
use super::functions::{describe_branch, listed};
use crate::codegen::call_text;
use crate::existing::TracedTest;
use crate::model::{
    ClosestInput, CoveredBranch, Entry, FunctionIndex, LeftOut, LeftOutInput, TargetOutcome,
    TestCase, UncoveredBranch,
};
use crate::suite;
use crate::util::{printable, shown_path};

/// The results, with all that a row looks up in them by its function.
struct Rows<'a> {
    results: &'a Results<'a>,
    ids: BTreeMap<FunctionIndex, TargetId>,
    /// The file with each target's new tests, and their count.
    new_tests: BTreeMap<TargetId, (&'a Path, usize)>,
    /// The existing tests, by the label of their function.
    kept: BTreeMap<&'a str, Vec<&'a TracedTest>>,
    left_out: BTreeMap<TargetId, Vec<&'a LeftOut>>,
    /// The indices of the targets whose search entered each function.
    callers: BTreeMap<FunctionId, BTreeSet<usize>>,
}

impl Results<'_> {
    /// A row for each function that was selected, or that a selected one calls.
    pub(super) fn target_rows(
        &self,
        covering: &CoveringTests,
        not_run: &BTreeSet<BranchId>,
    ) -> Vec<TargetOutcome> {
        let rows = Rows::new(self);
        let entries = self.of.inventory.entries.iter();
        entries.filter_map(|entry| rows.row(entry, covering, not_run)).collect()
    }
}

impl<'a> Rows<'a> {
    fn new(results: &'a Results<'a>) -> Self {
        let (ids, new_tests, kept, left_out, callers) = Default::default();
        let mut rows = Self { results, ids, new_tests, kept, left_out, callers };
        for (at, target) in results.targets.iter().enumerate().filter(|(_, it)| !it.is_law) {
            rows.ids.insert(target.call.function, TargetId(at));
        }
        for file in results.files {
            for (target, rendered) in &file.functions {
                let id = rows.ids[&results.targets[target.0].call.function];
                rows.new_tests.entry(id).or_insert((&file.path, 0)).1 += rendered.tests.len();
            }
        }
        for test in &results.existing.traced {
            if let Some(function) = &test.function {
                rows.kept.entry(function).or_default().push(test);
            }
        }
        for input in &results.suite.left_out {
            rows.left_out.entry(input.target).or_default().push(input);
        }
        for (at, archive) in results.searched.archives.iter().enumerate() {
            for (branch, _) in archive.covered().chain(archive.covered_by_failures()) {
                let function = results.of.inventory.graph.function(branch.site());
                rows.callers.entry(function).or_default().insert(at);
            }
        }
        rows
    }

    fn row(
        &self,
        entry: &Entry,
        covering: &CoveringTests,
        not_run: &BTreeSet<BranchId>,
    ) -> Option<TargetOutcome> {
        let Results { of, targets, searched, suite, .. } = self.results;
        let inventory = &of.inventory;
        let called = entry.probes.first().map(|&own| inventory.graph.entry(own));
        let is_reached = called.is_some_and(|called| {
            let only_prepares = suite.only_preparing.contains(&entry.probes[0]);
            (self.closest(called).is_some() && !only_prepares)
                || (covering.contains_key(&called) && of.is_selected(entry))
        });
        if of.is_excluded(entry) || (!is_reached && !of.is_selected(entry)) {
            return None;
        }
        let id = entry.function.and_then(|function| self.ids.get(&function).copied());
        let (file, new_tests) = id.and_then(|id| self.new_tests.get(&id).copied()).unzip();
        if file.is_none() && !of.is_in_focus(entry) {
            return None;
        }
        let kept = self.kept.get(printable(&entry.label()).as_str()).map_or(&[][..], Vec::as_slice);
        let new_tests = new_tests.unwrap_or(0);
        let (hit, missed): (Vec<_>, Vec<_>) =
            inventory.branches(entry).into_iter().partition(|branch| covering.contains_key(branch));
        let dropped = id.and_then(|id| self.left_out.get(&id)).into_iter().flatten();
        let uncovered =
            missed.into_iter().map(|it| self.uncovered(entry, it, not_run.contains(&it)));
        let uncovered: Vec<_> = uncovered.collect();
        // Any function on files has such an input, which matters only if it alone takes some branch.
        let has_a_gap = uncovered.iter().flat_map(|it| &it.closest).any(ClosestInput::gets_there);
        let mut left_out: Vec<_> = dropped
            .filter(|it| has_a_gap || it.reason != suite::refusal(SideEffect::SearchedPath))
            .map(|dropped| LeftOutInput {
                input: call_text(&targets[dropped.target.0], &dropped.input),
                reason: dropped.reason.clone(),
            })
            .collect();
        left_out.dedup();
        let unprobed = entry.unprobed.iter().filter(|_| called.is_some());
        let mut notes: Vec<_> =
            unprobed.map(|reason| format!("its branches are not measured: {reason}")).collect();
        let has_returned = |id: TargetId| searched.archives[id.0].covered().next().is_some();
        let rules = entry.function.and_then(|at| of.planner.user_rules.of(at));
        if let Some(first) = rules.and_then(|rules| rules.preconditions.first())
            && hit.is_empty()
            && id.is_some_and(|id| !has_returned(id))
        {
            notes.push(format!(
                "no input that meets its preconditions was found; see {}",
                first.place
            ));
        }
        if hit.is_empty() && id.is_some_and(|id| searched.unsearched.contains(&id)) {
            notes.push("the search ended before its turn".into());
        }
        if !is_reached && notes.is_empty() && left_out.is_empty() && id.is_some() {
            notes.push("each way to build its arguments failed for every input; name a factory in sbst.toml".into());
        }
        if id.is_some_and(|id| searched.abandoned.contains(&id)) {
            notes.push("its search ended early, because it crashes or hangs so often".into());
        }
        Some(TargetOutcome {
            function: listed(entry, of, (!is_reached).then_some("and no caller reached it")),
            covered: hit.len(),
            tests: kept.len() + new_tests,
            new_tests,
            test_file: file.or(kept.first().and_then(|test| test.file.as_deref())).map(shown_path),
            taken: hit
                .iter()
                .map(|branch| self.taken(entry, *branch, &covering[branch], kept))
                .collect(),
            uncovered,
            left_out,
            notes,
        })
    }

    fn closest(&self, branch: BranchId) -> Option<(usize, sbst_search::Closest<'_>)> {
        let Results { of, searched, .. } = self.results;
        let graph = &of.inventory.graph;
        let callers = self.callers.get(&graph.function(branch.site()))?.iter();
        let each =
            callers.filter_map(|&at| Some((at, searched.archives[at].closest(graph, branch)?)));
        each.min_by_key(|(_, closest)| closest.fitness)
    }

    /// A covered branch, with a test that takes it. One of the function's `own` tests shows it
    /// best.
    fn taken(
        &self,
        entry: &Entry,
        branch: BranchId,
        covering: &[(&str, Option<&TestCase>)],
        own: &[&TracedTest],
    ) -> CoveredBranch {
        let Results { of, targets, .. } = self.results;
        let is_own = |(path, case): &&(&str, Option<&TestCase>)| match case {
            Some(case) => std::ptr::eq(targets[case.target.0].entry, entry),
            None => own.iter().any(|test| test.path == *path),
        };
        let (test, case) = covering.iter().find(is_own).unwrap_or(&covering[0]);
        let input = case.map(|case| call_text(&targets[case.target.0], &case.input));
        CoveredBranch {
            branch: describe_branch(&of.inventory, entry, branch),
            test: test.to_string(),
            is_new: covering[0].1.is_some(),
            input,
        }
    }

    fn uncovered(&self, entry: &Entry, branch: BranchId, has_idle_test: bool) -> UncoveredBranch {
        let Results { of, targets, problem, .. } = self.results;
        let closest = self.closest(branch).map(|(at, closest)| {
            let distance = if closest.fitness.distance < Distance::K {
                Distance::ZERO
            } else {
                closest.fitness.distance
            };
            ClosestInput {
                input: call_text(
                    &targets[at],
                    &problem.grammar.decode(problem.targets[at].input, closest.input),
                ),
                approach_level: closest.fitness.level,
                distance: distance.to_string(),
                fitness: f64::from(closest.fitness.level) + distance.normalised(),
                obstacle: match targets[at].module {
                    _ if has_idle_test => "`cargo test` does not run its test",
                    _ if self.results.suite.postponed.branches.contains(&branch) => {
                        "there was no time to verify it"
                    }
                    _ if self.results.suite.surplus.branches.contains(&branch) => {
                        "--max-tests leaves no room for it"
                    }
                    _ if self.results.suite.declined.branches.contains(&branch) => {
                        "you have declined its test"
                    }
                    Some(_) if of.planner.sources.depend_on_test() => {
                        "not as a passing test under `cfg(test)`"
                    }
                    _ => "makes no passing test",
                },
            }
        });
        UncoveredBranch { branch: describe_branch(&of.inventory, entry, branch), closest }
    }
}
