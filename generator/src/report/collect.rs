//! Fills in a report from the results of the stages.

use std::collections::BTreeSet;

use sbst_search::{BranchId, Distance, Problem, SiteKind, TargetId};

use super::covering::CoveringTests;
use super::{
    Branch, Closest, Finding, LeftOut, Listed, Recorded, Report, Taken, TargetOutcome, Uncovered,
};
use crate::execute::Searched;
use crate::instrument::{Entry, Inventory};
use crate::kept::{Regression, Traced};
use crate::output::TestFile;
use crate::pipeline::Instrumented;
use crate::plan::explore::explorable;
use crate::shelf::{GeneratedFiles, Outline};
use crate::suite::{Suite, Target, TestCase, call_lines, call_text};
use crate::util::{counted, printable, shown_path};

/// What came of one crate.
pub struct Results<'a> {
    pub of: &'a Instrumented<'a>,
    /// The crate's name, if the run has several.
    pub prefix: Option<&'a str>,
    pub targets: &'a [Target<'a>],
    pub problem: &'a Problem,
    pub searched: &'a Searched,
    pub suite: &'a Suite,
    pub files: &'a [TestFile],
    pub traced: &'a [Traced],
    pub generated: &'a GeneratedFiles,
}

impl Listed {
    /// The selected functions of a crate.
    pub fn all(of: &Instrumented, prefix: Option<&str>) -> Vec<Self> {
        let selected = of.inventory.entries.iter().filter(|entry| is_selected(entry, of));
        selected
            .map(|entry| Self::new(entry, of, prefix, "so it is tested through its callers".into()))
            .collect()
    }

    /// A function that is left to its callers counts as skipped only if there is a `consequence`.
    fn new(
        entry: &Entry,
        of: &Instrumented,
        prefix: Option<&str>,
        consequence: Option<&str>,
    ) -> Self {
        let skipped = match entry.function {
            None => consequence.map(|so| format!("no test can name it, {so}")),
            Some(at) if of.plan.through_callers.contains(&at) => {
                consequence.map(|so| format!("it is private, {so}; --target calls it directly"))
            }
            Some(at) => of.plan.skipped.get(&at).cloned(),
        };
        Self {
            name: qualified(entry, prefix),
            r#trait: entry.of_trait.clone(),
            file: shown_path(&entry.place.file),
            line: entry.place.line,
            branches: of.inventory.branches(entry).len(),
            skipped,
        }
    }
}

impl Branch {
    pub fn new(inventory: &Inventory, entry: &Entry, branch: BranchId) -> Self {
        let site = inventory.site(branch.site());
        let (condition, outcome) = match inventory.graph.kind(branch.site()) {
            SiteKind::Entry => (&entry.name, "called"),
            SiteKind::Arm => (&site.text, "taken"),
            _ => (&site.text, if branch.side() { "true" } else { "false" }),
        };
        Self {
            file: shown_path(&site.place.file),
            line: site.place.line,
            condition: condition.clone(),
            outcome,
            id: branch,
        }
    }
}

fn qualified(entry: &Entry, prefix: Option<&str>) -> String {
    prefix.map_or_else(|| entry.name.clone(), |prefix| format!("{prefix}::{}", entry.name))
}

fn is_selected(entry: &Entry, of: &Instrumented) -> bool {
    let plan = &of.plan;
    let is_planned =
        |at| plan.skipped.contains_key(&at) || plan.calls.iter().any(|call| call.function == at);
    !is_excluded(entry, of) && (plan.is_whole || entry.function.is_some_and(is_planned))
}

fn is_excluded(entry: &Entry, of: &Instrumented) -> bool {
    entry.function.is_some_and(|at| of.plan.excluded.contains(&at))
}

impl Report {
    pub fn add(&mut self, results: &Results) {
        let (covering, not_run) = results.covering(&mut self.notes);
        let targets: Vec<_> = results
            .of
            .inventory
            .entries
            .iter()
            .filter_map(|entry| results.target(entry, &covering, &not_run))
            .collect();
        let in_scope: BTreeSet<_> =
            targets.iter().flat_map(TargetOutcome::branches).map(|(branch, _)| branch.id).collect();
        self.branches_not_run += not_run.intersection(&in_scope).count();
        let (start, mut reached) = self.history.last().copied().unwrap_or_default();
        for (seconds, new) in &results.searched.history {
            reached += new.iter().filter(|branch| in_scope.contains(branch)).count();
            self.history.push((start + seconds, reached));
        }
        self.sources.extend(
            results
                .of
                .planner
                .sources
                .files
                .iter()
                .map(|(path, file)| (shown_path(path), file.text.clone())),
        );
        match &mut self.exploration {
            Some(exploration) => self.notes.append(&mut exploration.notes),
            None => self.notes.extend(results.worth_exploring(&covering)),
        }
        self.targets.extend(targets);
        self.recorded_anew.extend(results.recorded_anew(&self.regressions));
        self.findings.extend(results.findings());
        let untested = self.exploration.iter().flat_map(|one| one.untested(&self.findings));
        self.findings.extend(untested.collect::<Vec<_>>());
        self.notes.extend(results.notes());
        self.evaluations += results.searched.evaluations;
        let killed: BTreeSet<_> = results
            .suite
            .cases
            .iter()
            .flat_map(|case| &case.kills)
            .map(|(mutant, _)| *mutant)
            .collect();
        self.mutants.hunted += results.suite.mutants.len();
        self.mutants.killed += killed.intersection(&results.suite.mutants).count();
    }
}

impl Results<'_> {
    /// Each with the path of its test.
    pub(super) fn new_cases(&self) -> impl Iterator<Item = (&TestCase, &String)> {
        self.suite.cases.iter().zip(self.files.iter().flat_map(|file| &file.test_paths))
    }

    fn recorded_anew(&self, regressions: &[Regression]) -> Vec<Recorded> {
        let mut recorded = Vec::new();
        for file in self.files {
            let label = printable(&self.targets[file.target.0].entry.label());
            if regressions.iter().any(|one| one.function == label && !one.uncompared.is_empty()) {
                let tests = Outline::of(&file.alone).unwrap_or_default().tests;
                recorded.extend(tests.into_iter().map(|test| Recorded {
                    statements: test.statements(&file.alone),
                    test: test.name,
                    file: shown_path(&file.path),
                }));
            }
        }
        recorded
    }

    fn notes(&self) -> Vec<String> {
        let fixed = self.traced.iter().filter(|test| test.passes && test.reason.is_some());
        let mut notes: Vec<_> =
            fixed.map(|test| format!("{} passes now; remove its #[ignore]", test.path)).collect();
        let changed = self.traced.iter().filter(|test| test.fails_differently());
        notes.extend(changed.map(|test| {
            format!("{} has another panic now; delete it if that one is meant", test.path)
        }));
        let failing: Vec<_> =
            self.traced.iter().filter(|test| !test.passes && test.reason.is_none()).collect();
        notes.extend(failing.first().map(|first| {
            format!("{} did not pass with probes in the sandbox, and so counted for nothing, such as {}", counted(failing.len(), "test"), first.path)
        }));
        notes
    }

    /// A note for each type that `explore` could take, if a method of it has a branch that was missed.
    fn worth_exploring(&self, covering: &CoveringTests) -> BTreeSet<String> {
        let has_a_miss = |target: &&Target| {
            self.of.is_in_focus(target.entry)
                && self
                    .of
                    .inventory
                    .branches(target.entry)
                    .iter()
                    .any(|branch| !covering.contains_key(branch))
        };
        let types = self
            .targets
            .iter()
            .filter(has_a_miss)
            .filter_map(|one| explorable(one.function, self.of.planner.catalogue));
        types.map(|name| format!("`sbst explore --target {name}` tries every order of its calls, so it may reach what is missed or rule it out")).collect()
    }

    /// There is a row for each function that was selected, or that a selected one calls.
    fn target(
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
        if is_excluded(entry, self.of) || (!is_reached && !is_selected(entry, self.of)) {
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
            .traced
            .iter()
            .filter(|test| {
                test.file.as_ref().is_some_and(|file| self.generated.files[file].label == label)
            })
            .collect();
        let new_tests =
            file.iter().flat_map(|file| &file.test_paths).collect::<BTreeSet<_>>().len();
        let (hit, missed): (Vec<_>, Vec<_>) =
            inventory.branches(entry).into_iter().partition(|branch| covering.contains_key(branch));
        let dropped = self.suite.left_out.iter().filter(|dropped| Some(dropped.target) == id);
        let mut left_out: Vec<_> = dropped
            .map(|dropped| LeftOut {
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
            function: Listed::new(
                entry,
                self.of,
                self.prefix,
                (!is_reached).then_some("and no caller reached it"),
            ),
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

    /// One of the function's `own` tests shows a branch best.
    fn taken(
        &self,
        entry: &Entry,
        branch: BranchId,
        covering: &[(&str, Option<&TestCase>)],
        own: &[&Traced],
    ) -> Taken {
        let is_own = |(path, case): &&(&str, Option<&TestCase>)| match case {
            Some(case) => std::ptr::eq(self.targets[case.target.0].entry, entry),
            None => own.iter().any(|test| test.path == *path),
        };
        let (test, case) = covering.iter().find(is_own).unwrap_or(&covering[0]);
        let input = case.map(|case| call_text(&self.targets[case.target.0], &case.input));
        Taken {
            branch: Branch::new(&self.of.inventory, entry, branch),
            test: test.to_string(),
            is_new: covering[0].1.is_some(),
            input,
        }
    }

    fn uncovered(&self, entry: &Entry, branch: BranchId, has_idle_test: bool) -> Uncovered {
        let closest = self.closest(branch).map(|(at, closest)| {
            let distance = if closest.fitness.distance < Distance::K {
                Distance::ZERO
            } else {
                closest.fitness.distance
            };
            Closest {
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
        Uncovered { branch: Branch::new(&self.of.inventory, entry, branch), closest }
    }

    fn findings(&self) -> Vec<Finding> {
        let mut tests: Vec<_> = self
            .suite
            .repeats
            .iter()
            .map(|(case, test)| (case, test))
            .chain(self.new_cases())
            .collect();
        tests.sort_by_key(|(test, _)| test.remoteness(self.targets));
        let mut seen = BTreeSet::new();
        tests.retain(|(test, _)| test.finding().is_some_and(|finding| seen.insert(finding)));
        tests.sort_by_key(|(test, _)| test.target);
        let findings = tests.into_iter().filter_map(|(test, path)| {
            let (failure, target) = (test.failure()?, &self.targets[test.target.0]);
            let calls = call_lines(target, test);
            Some(Finding {
                target: qualified(target.entry, self.prefix),
                kind: failure.kind,
                deliberate: !test.is_reproduction(),
                message: failure.message.clone(),
                place: failure
                    .place
                    .as_ref()
                    .map(|at| format!("{}:{}:{}", at.file, at.line, at.column)),
                input: if failure.kind.is_of_a_state() {
                    format!("{{ {} }}", calls.join(" "))
                } else {
                    call_text(target, &test.input)
                },
                calls,
                test: Some(path.clone()),
            })
        });
        findings.collect()
    }
}
