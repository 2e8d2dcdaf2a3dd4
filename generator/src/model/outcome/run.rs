//! All that one run of `generate`, `check` or `explore` found.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::coverage::{CoveredBranch, TargetOutcome};
use super::exploration::Exploration;
use super::finding::{Confidence, Dismissal, Finding, InternalError};
use super::review::{Mutants, RecordedTest};
use super::unfinished::Unfinished;
use crate::model::existing::Regression;
use crate::model::settings::Sandbox;
use crate::util::counted;

/// The version of the JSON. Fields are added without changing it.
pub(super) const SCHEMA: u32 = 1;

#[derive(Default, Serialize)]
pub struct RunOutcome {
    pub schema: u32,
    pub seed: u64,
    pub algorithm: &'static str,
    pub sandbox: Sandbox,
    pub evaluations: u64,
    pub seconds: Seconds,
    pub targets: Vec<TargetOutcome>,
    pub findings: Vec<Finding>,
    pub dismissed: Vec<Dismissal>,
    pub regressions: Vec<Regression>,
    pub recorded_anew: Vec<RecordedTest>,
    pub out_of_scope: Vec<OutOfScope>,
    /// How many branches are taken only by tests that `cargo test` does not run.
    pub branches_not_run: usize,
    pub mutants: Mutants,
    /// How many of the new tests only check that their calls return.
    pub tests_without_assertions: usize,
    #[serde(skip)]
    pub new_tests: Vec<RecordedTest>,
    pub unfinished: Unfinished,
    /// The seconds of search after which more branches in scope were reached, and how many by then.
    pub history: Vec<(f64, usize)>,
    pub notes: Vec<String>,
    pub internal_errors: Vec<InternalError>,
    #[serde(flatten)]
    pub exploration: Option<Exploration>,
    /// The text of each source file.
    #[serde(skip)]
    pub sources: BTreeMap<PathBuf, String>,
}

/// What came of the stages before any search.
#[derive(Default)]
pub struct Preparation {
    pub regressions: Vec<Regression>,
    pub out_of_scope: Vec<OutOfScope>,
    pub notes: Vec<String>,
    pub internal_errors: Vec<InternalError>,
    pub seconds: Seconds,
}

impl Preparation {
    /// Whether a generated test fails, and its change is not accepted. New tests would then record
    /// the very behaviour that may be a bug.
    pub fn stops_the_run(&self) -> bool {
        self.regressions.iter().any(|regression| !regression.is_accepted)
    }
}

/// What came of searching one crate. The fields are those of a [`RunOutcome`].
#[derive(Default)]
pub struct CrateOutcome {
    pub evaluations: u64,
    pub seconds: Seconds,
    pub targets: Vec<TargetOutcome>,
    pub findings: Vec<Finding>,
    pub dismissed: Vec<Dismissal>,
    pub recorded_anew: Vec<RecordedTest>,
    pub branches_not_run: usize,
    pub mutants: Mutants,
    pub tests_without_assertions: usize,
    pub new_tests: Vec<RecordedTest>,
    pub unfinished: Unfinished,
    pub history: Vec<(f64, usize)>,
    pub notes: Vec<String>,
    pub internal_errors: Vec<InternalError>,
    pub sources: BTreeMap<PathBuf, String>,
}

impl RunOutcome {
    /// Adds up the outcomes of the crates, which were searched one after another.
    pub fn new(
        seed: u64,
        algorithm: &'static str,
        sandbox: Sandbox,
        preparation: Preparation,
        crates: Vec<CrateOutcome>,
    ) -> Self {
        let Preparation { regressions, out_of_scope, notes, internal_errors, seconds } =
            preparation;
        let before = Self {
            schema: SCHEMA,
            seed,
            algorithm,
            sandbox,
            regressions,
            out_of_scope,
            notes,
            internal_errors,
            seconds,
            ..Self::default()
        };
        crates.into_iter().fold(before, Self::with_crate)
    }

    fn with_crate(mut self, next: CrateOutcome) -> Self {
        let (start, reached) = self.history.last().copied().unwrap_or_default();
        self.history
            .extend(next.history.iter().map(|(seconds, count)| (start + seconds, reached + count)));
        self.evaluations += next.evaluations;
        self.seconds.search += next.seconds.search;
        self.seconds.mutation += next.seconds.mutation;
        self.seconds.verify += next.seconds.verify;
        self.branches_not_run += next.branches_not_run;
        self.mutants.hunted += next.mutants.hunted;
        self.mutants.killed += next.mutants.killed;
        self.mutants.survivors.extend(next.mutants.survivors);
        self.tests_without_assertions += next.tests_without_assertions;
        self.new_tests.extend(next.new_tests);
        self.unfinished.add(next.unfinished);
        self.targets.extend(next.targets);
        self.findings.extend(next.findings);
        self.dismissed.extend(next.dismissed);
        self.recorded_anew.extend(next.recorded_anew);
        self.notes.extend(next.notes);
        self.internal_errors.extend(next.internal_errors);
        self.sources.extend(next.sources);
        self
    }

    /// The likely bugs that have this confidence.
    pub fn likely_bugs(&self, confidence: Confidence) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |it| !it.deliberate && it.confidence == confidence)
    }

    pub fn tests(&self) -> usize {
        self.targets.iter().map(|target| target.tests).sum()
    }

    /// Sentences on how much the new tests would notice.
    pub fn strength(&self) -> Vec<String> {
        let Mutants { hunted, killed, .. } = self.mutants;
        let mutants = counted(hunted, "mutant");
        let caught =
            (hunted > 0).then(|| format!("The new tests catch {killed} of {mutants} of the code"));
        let idle = match self.tests_without_assertions {
            0 => None,
            1 => Some("1 new test only checks that its call returns".into()),
            count => Some(format!("{count} new tests only check that their calls return")),
        };
        caught.into_iter().chain(idle).collect()
    }

    /// The branches that only a new test takes.
    pub fn untested(&self) -> impl Iterator<Item = &CoveredBranch> {
        self.targets.iter().flat_map(|target| &target.taken).filter(|taken| taken.is_new)
    }

    /// The branches that are covered, and all those in scope.
    pub fn coverage(&self) -> (usize, usize) {
        let targets = || self.targets.iter();
        (
            targets().map(|target| target.covered).sum(),
            targets().map(|target| target.function.branches).sum(),
        )
    }
}

#[derive(Default, Serialize)]
pub struct Seconds {
    pub build: f64,
    pub search: f64,
    pub mutation: f64,
    pub verify: f64,
}

impl Seconds {
    pub fn total(&self) -> f64 {
        self.build + self.search + self.mutation + self.verify
    }
}

/// Changed code that the run does not look at.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct OutOfScope {
    pub file: PathBuf,
    /// The line of the change, unless the whole file is meant.
    pub line: Option<usize>,
    pub name: Option<String>,
    pub reason: String,
}

impl std::fmt::Display for OutOfScope {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let name = self.name.as_ref().map(|name| format!(": {name}")).unwrap_or_default();
        write!(f, "{}{line}{name}: {}", self.file.display(), self.reason)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_crate_continues_the_history_and_the_notes() {
        let outcome = |note: &str, history| CrateOutcome {
            evaluations: 10,
            notes: vec![note.into()],
            history,
            ..CrateOutcome::default()
        };
        let crates =
            vec![outcome("first", vec![(1.0, 3), (2.0, 5)]), outcome("second", vec![(0.5, 2)])];
        let preparation = Preparation { notes: vec!["before".into()], ..Preparation::default() };
        let run = RunOutcome::new(1, "auto", Sandbox::None, preparation, crates);
        assert_eq!(run.history, [(1.0, 3), (2.0, 5), (2.5, 7)]);
        assert_eq!(run.notes, ["before", "first", "second"]);
        assert_eq!(run.evaluations, 20);
    }
}
