//! Each function's row in a report: its tests, and the branches that they cover and miss.

use std::collections::BTreeSet;

use sbst_search::{BranchId, Distance, TargetId};

use super::Results;
use super::covering::CoveringTests;
use super::functions::{describe_branch, is_selected, listed};
use crate::codegen::call_text;
use crate::existing::TracedTest;
use crate::model::{
    ClosestInput, CoveredBranch, Entry, LeftOutInput, TargetOutcome, TestCase, UncoveredBranch,
};
use crate::util::{printable, shown_path};

impl Results<'_> {
    /// A function's row. There is one for each function that was selected, or that a selected one
    /// calls.
    pub(super) fn target(
        &self,
        entry: &Entry,
        covering: &CoveringTests,
        not_run: &BTreeSet<BranchId>,
    ) -> Option<TargetOutcome> {
        let inventory = &self.of.inventory;
        let called = entry.probes.first().map(|&own| inventory.graph.entry(own));
        let is_reached = called.is_some_and(|called| {
            self.closest(called).is_some()
                || (covering.contains_key(&called) && is_selected(entry, self.of))
        });
        if self.of.is_excluded(entry) || (!is_reached && !is_selected(entry, self.of)) {
            return None;
        }
        let id =
            self.targets.iter().position(|target| std::ptr::eq(target.entry, entry)).map(TargetId);
        let file = self.files.iter().find(|file| Some(file.target) == id);
        if file.is_none() && !self.of.is_in_focus(entry) {
            return None;
        }
        let label = printable(&entry.label());
        let kept: Vec<_> = self
            .existing
            .traced
            .iter()
            .filter(|test| {
                test.file
                    .as_ref()
                    .is_some_and(|file| self.existing.generated.files[file].label == label)
            })
            .collect();
        let new_tests =
            file.iter().flat_map(|file| &file.test_paths).collect::<BTreeSet<_>>().len();
        let (hit, missed): (Vec<_>, Vec<_>) =
            inventory.branches(entry).into_iter().partition(|branch| covering.contains_key(branch));
        let dropped = self.suite.left_out.iter().filter(|dropped| Some(dropped.target) == id);
        let mut left_out: Vec<_> = dropped
            .map(|dropped| LeftOutInput {
                input: call_text(&self.targets[dropped.target.0], &dropped.input),
                reason: dropped.reason.clone(),
            })
            .collect();
        left_out.dedup();
        let unprobed = entry.unprobed.iter().filter(|_| called.is_some());
        let mut notes: Vec<_> =
            unprobed.map(|reason| format!("its branches are not measured: {reason}")).collect();
        let has_returned = |id: TargetId| self.searched.archives[id.0].covered().next().is_some();
        let rules = entry.function.and_then(|at| self.of.planner.user_rules.of(at));
        if let Some(first) = rules.and_then(|rules| rules.preconditions.first())
            && hit.is_empty()
            && id.is_some_and(|id| !has_returned(id))
        {
            notes.push(format!(
                "no input that meets its preconditions was found; see {}",
                first.place
            ));
        }
        if id.is_some_and(|id| self.searched.abandoned.contains(&id)) {
            notes.push("its search ended early, because it crashes or hangs so often".into());
        }
        Some(TargetOutcome {
            function: listed(entry, self.of, (!is_reached).then_some("and no caller reached it")),
            covered: hit.len(),
            tests: kept.len() + new_tests,
            new_tests,
            test_file: file
                .map(|file| &file.path)
                .or(kept.first().and_then(|test| test.file.as_ref()))
                .map(|path| shown_path(path)),
            taken: hit
                .iter()
                .map(|branch| self.taken(entry, *branch, &covering[branch], &kept))
                .collect(),
            uncovered: missed
                .into_iter()
                .map(|branch| self.uncovered(entry, branch, not_run.contains(&branch)))
                .collect(),
            left_out,
            notes,
        })
    }

    fn closest(&self, branch: BranchId) -> Option<(usize, sbst_search::Closest<'_>)> {
        let searches = self.searched.archives.iter().enumerate();
        let each = searches.filter_map(|(at, archive)| {
            Some((at, archive.closest(&self.of.inventory.graph, branch)?))
        });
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
        let is_own = |(path, case): &&(&str, Option<&TestCase>)| match case {
            Some(case) => std::ptr::eq(self.targets[case.target.0].entry, entry),
            None => own.iter().any(|test| test.path == *path),
        };
        let (test, case) = covering.iter().find(is_own).unwrap_or(&covering[0]);
        let input = case.map(|case| call_text(&self.targets[case.target.0], &case.input));
        CoveredBranch {
            branch: describe_branch(&self.of.inventory, entry, branch),
            test: test.to_string(),
            is_new: covering[0].1.is_some(),
            input,
        }
    }

    fn uncovered(&self, entry: &Entry, branch: BranchId, has_idle_test: bool) -> UncoveredBranch {
        let closest = self.closest(branch).map(|(at, closest)| {
            let distance = if closest.fitness.distance < Distance::K {
                Distance::ZERO
            } else {
                closest.fitness.distance
            };
            ClosestInput {
                input: call_text(
                    &self.targets[at],
                    &self.problem.grammar.decode(self.problem.targets[at].input, closest.input),
                ),
                approach_level: closest.fitness.level,
                distance: distance.to_string(),
                fitness: f64::from(closest.fitness.level) + distance.normalised(),
                obstacle: match self.targets[at].call.home {
                    _ if has_idle_test => "`cargo test` does not run its test",
                    Some(_) if self.of.planner.sources.depend_on_test() => {
                        "not as a passing test under `cfg(test)`"
                    }
                    _ => "makes no passing test",
                },
            }
        });
        UncoveredBranch { branch: describe_branch(&self.of.inventory, entry, branch), closest }
    }
}
