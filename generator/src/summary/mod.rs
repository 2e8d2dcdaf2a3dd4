//! Turns the results of the stages into an outcome. Coverage is that of the tests that passed.

mod comparison;
mod covering;
mod exploration;
mod findings;
mod functions;
mod landscape;
mod mutants;
mod targets;

use std::collections::{BTreeMap, BTreeSet};

use sbst_search::Problem;

pub use comparison::ComparisonResults;
pub use exploration::ExplorationSummary;
pub use functions::{describe_branch, listed_functions, unused_features};
pub use landscape::landscape_outcome;

use crate::execute::Searched;
use crate::existing::ExistingTests;
use crate::files::TestFile;
use crate::instrument::ProbedCrate;
use crate::model::{
    CrateOutcome, RecordedTest, Regression, Seconds, Suite, Target, TargetOutcome, TestCase,
    Unfinished,
};
use crate::plan::explorable;
use crate::project::{self, Api};
use crate::util::{counted, shown_path};
use covering::{Coverage, CoveringTests};
use functions::note_on_secrets;

/// The results of every stage for one crate.
pub struct Results<'a> {
    pub of: &'a ProbedCrate<'a>,
    pub targets: &'a [Target<'a>],
    pub problem: &'a Problem,
    pub searched: &'a Searched,
    pub suite: &'a Suite,
    pub files: &'a [TestFile],
    pub existing: &'a ExistingTests<'a>,
    /// The accepted changes to generated tests, of all the crates.
    pub regressions: &'a [Regression],
}

impl Results<'_> {
    /// The outcome of a search.
    pub fn of_search(&self) -> CrateOutcome {
        self.outcome(|covering| self.worth_exploring(covering).into_iter().collect())
    }

    /// The outcome of an exploration. What it found is a finding even where no test shows it.
    pub fn of_exploration(&self, explored: &ExplorationSummary) -> CrateOutcome {
        let mut outcome = self.outcome(|_| explored.notes.clone());
        outcome.findings.extend(explored.untested(&outcome.findings));
        outcome
    }

    /// `advice` gives the notes on what to try next. The caller knows the seconds.
    fn outcome(&self, advice: impl FnOnce(&CoveringTests) -> Vec<String>) -> CrateOutcome {
        let Coverage { tests, not_run, notes } = self.coverage();
        let targets = self.target_rows(&tests, &not_run);
        let in_scope: BTreeSet<_> =
            targets.iter().flat_map(TargetOutcome::branches).map(|(branch, _)| branch.id).collect();
        let history = self.searched.history.iter().scan(0, |reached, (seconds, new)| {
            *reached += new.iter().filter(|branch| in_scope.contains(branch)).count();
            Some((*seconds, *reached))
        });
        let sources = self.of.planner.sources.files.iter();
        CrateOutcome {
            evaluations: self.searched.evaluations,
            seconds: Seconds::default(),
            findings: self.findings(),
            dismissed: self.suite.dismissed.iter().cloned().collect(),
            recorded_anew: self.recorded_anew(),
            branches_not_run: not_run.intersection(&in_scope).count(),
            mutants: self.mutants(),
            tests_without_assertions: self.tests_without_assertions(),
            new_tests: self.new_tests(|_| true),
            unfinished: Unfinished {
                stopped_while: None,
                functions: self.of.plan.postponed + self.searched.unsearched.len(),
                inputs: self.suite.postponed.count,
                unshrunk: self.suite.unshrunk,
            },
            history: history.collect(),
            notes: [
                self.existing.notes.clone(),
                notes,
                advice(&tests),
                self.notes(),
                Vec::from_iter(self.note_on_surplus()),
                Vec::from_iter(note_on_secrets(self.of)),
                Vec::from_iter(self.note_on_stranded_tests()),
                Vec::from_iter(self.note_on_running()),
            ]
            .concat(),
            internal_errors: self.suite.internal_errors.clone(),
            sources: sources.map(|(path, file)| (shown_path(path), file.text.clone())).collect(),
            targets,
        }
    }

    fn note_on_surplus(&self) -> Option<String> {
        let calls = counted(self.suite.surplus.count, "call");
        (self.suite.surplus.count > 0)
            .then(|| format!("--max-tests leaves out {calls}; another run adds the next best"))
    }

    fn note_on_stranded_tests(&self) -> Option<String> {
        let folder = project::api_index(self.of.unit).with_file_name("");
        (self.of.unit.api == Api::Inside && folder.exists()).then(|| {
            format!("{} can no longer be built, so its tests do not run; move any that you wrote into the crate, and delete it", shown_path(&folder).display())
        })
    }

    fn note_on_running(&self) -> Option<String> {
        let kept = self.existing.traced.iter().filter(|test| test.file.is_some());
        let new = self.files.iter().map(|file| file.home.is_some());
        let places: BTreeSet<_> = kept.map(|test| test.is_inside).chain(new).collect();
        let command = self.of.unit.test_command(places.contains(&true), places.contains(&false))?;
        Some(format!("run the tests with `{command}`"))
    }

    /// The new cases, each with the path of its test.
    fn new_cases(&self) -> impl Iterator<Item = (&TestCase, &String)> {
        self.suite.cases.iter().zip(self.files.iter().flat_map(|file| &file.test_paths))
    }

    fn recorded_anew(&self) -> Vec<RecordedTest> {
        let uncompared = self.regressions.iter().filter(|one| !one.uncompared.is_empty());
        let functions: BTreeSet<_> = uncompared.map(|one| &one.function).collect();
        self.new_tests(|target| functions.contains(&target.label()))
    }

    fn new_tests(&self, is_wanted: impl Fn(&Target) -> bool) -> Vec<RecordedTest> {
        let mut recorded = Vec::new();
        for file in self.files {
            let wanted =
                file.functions.iter().filter(|(target, _)| is_wanted(&self.targets[target.0]));
            let tests = wanted.flat_map(|(_, rendered)| rendered.tests.iter().cloned());
            recorded
                .extend(tests.map(|test| RecordedTest { file: shown_path(&file.path), ..test }));
        }
        recorded
    }

    fn tests_without_assertions(&self) -> usize {
        let mut tests = BTreeMap::new();
        for (case, path) in self.new_cases() {
            // A property's call is its own assertion.
            let is_a_law = self.targets[case.target.0].variation(&case.input).0.law.is_some();
            *tests.entry(path).or_insert(true) &= case.only_runs() && !is_a_law;
        }
        tests.into_values().filter(|only_runs| *only_runs).count()
    }

    fn notes(&self) -> Vec<String> {
        let fixed = self.existing.traced.iter().filter(|test| test.passes && test.reason.is_some());
        let mut notes: Vec<_> = fixed
            .map(|test| format!("{} passes now; --accept makes it a live test", test.path))
            .collect();
        let Suite { excused, removed, declined, .. } = self.suite;
        let unfixed = self.existing.traced.iter().filter(|test| test.is_still_failing);
        notes.extend(
            unfixed.map(|it| format!("{} is not ignored, and its bug is still there", it.path)),
        );
        notes.extend(excused.iter().map(|test| {
            format!("{test} reproduces what is no bug any more; delete it, or --accept does unless you have edited it")
        }));
        notes.extend(removed.iter().map(|it| format!("{it} is removed, as its finding is no bug")));
        let calls = (declined.count > 0).then(|| counted(declined.count, "call"));
        notes
            .extend(calls.map(|it| format!("the tests that you ignore or decline leave out {it}")));
        let changed = self.existing.traced.iter().filter(|test| test.fails_differently());
        notes.extend(changed.map(|test| {
            format!("{} has another panic now; delete it if that one is meant", test.path)
        }));
        let failing: Vec<_> = self
            .existing
            .traced
            .iter()
            .filter(|test| !test.passes && test.reason.is_none())
            .collect();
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
}
