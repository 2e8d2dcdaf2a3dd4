//! Fills in a report from the results of the stages.

use std::collections::BTreeSet;

use sbst_search::{BranchId, BranchSet, Distance, Problem, SiteKind, TargetId};

use super::{Closest, Finding, LeftOut, Listed, Report, Target, Uncovered};
use crate::execute::Searched;
use crate::instrument::Entry;
use crate::pipeline::Instrumented;
use crate::suite::{Subject, call_text};
use crate::util::shown_path;
use crate::verify::Verified;

/// What came of one crate.
pub struct Results<'a> {
    pub of: &'a Instrumented<'a>,
    /// The crate's name, if the run has several.
    pub prefix: Option<&'a str>,
    pub subjects: &'a [Subject<'a>],
    pub problem: &'a Problem,
    pub searched: &'a Searched,
    pub verified: &'a Verified,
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
            Some(at) if of.agenda.through_callers.contains(&at) => {
                consequence.map(|so| format!("it is private, {so}; --target calls it directly"))
            }
            Some(at) => of.agenda.skipped.get(&at).cloned(),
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

fn qualified(entry: &Entry, prefix: Option<&str>) -> String {
    prefix.map_or_else(|| entry.name.clone(), |prefix| format!("{prefix}::{}", entry.name))
}

fn is_selected(entry: &Entry, of: &Instrumented) -> bool {
    let agenda = &of.agenda;
    let is_planned = |at| {
        agenda.skipped.contains_key(&at) || agenda.calls.iter().any(|call| call.function == at)
    };
    !is_excluded(entry, of) && (agenda.is_whole || entry.function.is_some_and(is_planned))
}

fn is_excluded(entry: &Entry, of: &Instrumented) -> bool {
    entry.function.is_some_and(|at| of.agenda.excluded.contains(&at))
}

impl Report {
    pub fn add(&mut self, results: &Results) {
        let tests = results.verified.tests.iter().filter(|test| !test.is_ignored());
        let covered: BranchSet = tests.flat_map(|test| test.covered.iter().copied()).collect();
        let entries = results.of.inventory.entries.iter();
        self.targets.extend(entries.filter_map(|entry| results.target(entry, &covered)));
        self.findings.extend(results.findings());
        self.evaluations += results.searched.evaluations;
    }
}

impl Results<'_> {
    /// There is a row for each function that was selected, or that a selected one calls.
    fn target(&self, entry: &Entry, covered: &BranchSet) -> Option<Target> {
        let inventory = &self.of.inventory;
        let called = entry.probes.first().map(|&own| inventory.graph.entry(own));
        let is_reached = called.is_some_and(|called| self.closest(called).is_some());
        if is_excluded(entry, self.of) || (!is_reached && !is_selected(entry, self.of)) {
            return None;
        }
        let id = self
            .subjects
            .iter()
            .position(|subject| std::ptr::eq(subject.entry, entry))
            .map(TargetId);
        let file = self.verified.files.iter().find(|file| Some(file.target) == id);
        let (hit, missed): (Vec<_>, Vec<_>) =
            inventory.branches(entry).into_iter().partition(|&b| covered.contains(b));
        let dropped = self.verified.left_out.iter().filter(|dropped| Some(dropped.target) == id);
        let mut left_out: Vec<_> = dropped
            .map(|dropped| LeftOut {
                input: call_text(&self.subjects[dropped.target.0], &dropped.input),
                reason: dropped.reason.clone(),
            })
            .collect();
        left_out.dedup();
        let unprobed = entry.unprobed.iter().filter(|_| called.is_some());
        let mut notes: Vec<_> =
            unprobed.map(|reason| format!("its branches are not measured: {reason}")).collect();
        let has_returned = |id: TargetId| self.searched.archives[id.0].covered().next().is_some();
        let rules = entry.function.and_then(|at| self.of.planner.rulebook.of(at));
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
        Some(Target {
            function: Listed::new(
                entry,
                self.of,
                self.prefix,
                (!is_reached).then_some("and no caller reached it"),
            ),
            covered: hit.len(),
            tests: file.map_or(0, |file| file.test_paths.len()),
            test_file: file.map(|file| shown_path(&file.path)),
            uncovered: missed.into_iter().map(|branch| self.uncovered(entry, branch)).collect(),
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

    fn uncovered(&self, entry: &Entry, branch: BranchId) -> Uncovered {
        let site = self.of.inventory.site(branch.site());
        let (condition, outcome) = match self.of.inventory.graph.kind(branch.site()) {
            SiteKind::Entry => (&entry.name, "called"),
            SiteKind::Arm => (&site.text, "taken"),
            _ => (&site.text, if branch.side() { "true" } else { "false" }),
        };
        let closest = self.closest(branch).map(|(at, closest)| {
            let distance = if closest.fitness.distance < Distance::K {
                Distance::ZERO
            } else {
                closest.fitness.distance
            };
            Closest {
                input: call_text(
                    &self.subjects[at],
                    &self.problem.grammar.decode(self.problem.targets[at].input, closest.input),
                ),
                approach_level: closest.fitness.level,
                distance: distance.to_string(),
                fitness: f64::from(closest.fitness.level) + distance.normalised(),
            }
        });
        Uncovered {
            file: shown_path(&site.place.file),
            line: site.place.line,
            condition: condition.clone(),
            outcome,
            closest,
        }
    }

    fn findings(&self) -> Vec<Finding> {
        let paths = self.verified.files.iter().flat_map(|file| &file.test_paths);
        let mut tests: Vec<_> = self.verified.tests.iter().zip(paths).collect();
        tests.sort_by_key(|(test, _)| test.remoteness(self.subjects));
        let mut seen = BTreeSet::new();
        tests.retain(|(test, _)| test.finding().is_some_and(|finding| seen.insert(finding)));
        tests.sort_by_key(|(test, _)| test.target);
        let findings = tests.into_iter().filter_map(|(test, path)| {
            let (failure, subject) = (test.failure()?, &self.subjects[test.target.0]);
            Some(Finding {
                target: qualified(subject.entry, self.prefix),
                kind: failure.kind,
                deliberate: !test.is_reproduction(),
                message: failure.message.clone(),
                place: failure
                    .place
                    .as_ref()
                    .map(|at| format!("{}:{}:{}", at.file, at.line, at.column)),
                input: call_text(subject, &test.input),
                test: path.clone(),
            })
        });
        findings.collect()
    }
}
