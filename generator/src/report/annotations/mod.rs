//! What a run has to say about single lines of code, for SARIF and for GitHub's annotations.

mod github;
mod sarif;

use std::path::{Path, PathBuf};

pub use github::{github_annotations, is_annotations};
pub use sarif::sarif;

use super::style::shortened;
use crate::model::{ComparisonOutcome, Confidence, DifferenceKind, Finding, RunOutcome};
use crate::util;

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Error,
    Warning,
    Note,
}

/// A kind of annotation. Code scanning knows an alert by its `id`, so that must not change.
#[derive(PartialEq)]
struct Rule {
    id: &'static str,
    title: &'static str,
    help: &'static str,
}

const BUG: Rule = Rule {
    id: "likely-bug",
    title: "Likely bug",
    help: "An input makes the code fail. Fix it, or dismiss the finding by its id in sbst.toml.",
};
const REGRESSION: Rule = Rule {
    id: "regression",
    title: "A generated test fails",
    help: "If the change was meant, run `sbst generate` with --accept.",
};
const UNTESTED: Rule = Rule {
    id: "untested-branch",
    title: "Untested branch",
    help: "sbst has an input for this branch. Run `sbst generate --gaps`, and commit what it writes.",
};
const DIFFERENCE: Rule = Rule {
    id: "changed-behaviour",
    title: "Changed behaviour",
    help: "An input gives another result than it did. `sbst diff --write` adds a test for it.",
};
const RULES: [Rule; 4] = [BUG, REGRESSION, UNTESTED, DIFFERENCE];

struct Annotation {
    rule: Rule,
    level: Level,
    /// From the root of the repository, unless the file is outside that.
    file: PathBuf,
    line: usize,
    /// The user's text in them is printable.
    lines: Vec<String>,
}

/// A run's annotations, and why they may not be all.
pub struct Annotations {
    /// Each command's alerts are a set of their own, which only its next run replaces.
    command: &'static str,
    all: Vec<Annotation>,
    is_whole: bool,
}

/// The folders from which an outcome's paths start, and from which an annotation's do.
pub struct Folders {
    pub current: PathBuf,
    pub workspace: PathBuf,
    pub repository: PathBuf,
}

impl Folders {
    fn annotation(
        &self,
        rule: Rule,
        level: Level,
        (file, line): (&Path, usize),
        lines: Vec<String>,
    ) -> Annotation {
        let file = util::normalise(&self.current.join(file));
        let file = file.strip_prefix(&self.repository).unwrap_or(&file).into();
        Annotation {
            rule,
            level,
            file,
            line,
            lines: lines.iter().map(|it| shortened(it)).collect(),
        }
    }

    fn finding(&self, finding: &Finding, outcome: &RunOutcome) -> Option<Annotation> {
        let of_its_function = || {
            let target = outcome.targets.iter().find(|it| it.function.name == finding.target);
            let function = &target.or(outcome.targets.first())?.function;
            Some((function.file.clone(), function.line))
        };
        let (file, line) =
            finding.place.as_deref().and_then(|it| self.place(it)).or_else(of_its_function)?;
        let said = finding.message.as_deref().and_then(|it| it.lines().next());
        let head = format!("{}: {}", finding.target, said.unwrap_or(finding.kind.into()));
        let id = finding.id.iter().map(|id| format!("id: {id}"));
        let lines = [head].into_iter().chain(finding.calls.iter().cloned()).chain(id).collect();
        let level = if finding.confidence == Confidence::High { Level::Error } else { Level::Note };
        Some(self.annotation(BUG, level, (&file, line), lines))
    }

    /// A place with a column is a panic's, whose file rustc names from the workspace.
    fn place(&self, text: &str) -> Option<(PathBuf, usize)> {
        let split = |text: &'_ str| {
            let (start, number) = text.rsplit_once(':')?;
            Some((start.to_owned(), number.parse().ok()?))
        };
        let (start, last) = split(text)?;
        Some(
            split(&start)
                .map_or((start.into(), last), |(file, line)| (self.workspace.join(file), line)),
        )
    }
}

impl Annotations {
    /// After `check`, what only a new test would take is untested, as that writes none.
    pub fn of_run(
        outcome: &RunOutcome,
        folders: &Folders,
        is_check: bool,
        has_all_findings: bool,
    ) -> Self {
        let doubtful = outcome.likely_bugs(Confidence::Low).filter(|_| has_all_findings);
        let findings = outcome.likely_bugs(Confidence::High).chain(doubtful);
        let findings = findings.filter_map(|it| folders.finding(it, outcome));
        let regressions = outcome.regressions.iter().filter(|it| !it.is_accepted).map(|it| {
            let lines = vec![
                format!("{} fails", it.test),
                format!("was: {}", it.old),
                format!("now: {}", it.new),
            ];
            folders.annotation(REGRESSION, Level::Error, (&it.file, it.line), lines)
        });
        let untested = outcome.untested().filter(|_| is_check).map(|it| {
            let head = format!("No test has `{}` {}", it.branch.condition, it.branch.outcome);
            let lines =
                [head].into_iter().chain(it.input.iter().map(|it| format!("{it} does"))).collect();
            folders.annotation(UNTESTED, Level::Warning, (&it.branch.file, it.branch.line), lines)
        });
        let is_stopped = outcome.regressions.iter().any(|it| !it.is_accepted);
        Self {
            command: if is_check {
                "check"
            } else if outcome.exploration.is_some() {
                "explore"
            } else {
                "generate"
            },
            all: findings.chain(regressions).chain(untested).collect(),
            is_whole: !is_stopped
                && outcome.internal_errors.is_empty()
                && !outcome.unfinished.may_hide_a_gap(),
        }
    }

    pub fn of_comparison(outcome: &ComparisonOutcome, folders: &Folders) -> Self {
        let differences = outcome.differences.iter().map(|it| {
            let results = [
                format!("was: {}", it.behaviour.baseline),
                format!("now: {}", it.behaviour.current),
            ];
            let head = format!("{} behaves differently", it.label());
            let lines = [head].into_iter().chain(it.input.iter().cloned()).chain(results).collect();
            let level =
                if it.kind < DifferenceKind::Message { Level::Warning } else { Level::Note };
            folders.annotation(DIFFERENCE, level, (&it.file, it.line), lines)
        });
        let is_stopped = outcome.stopped_while.is_some() || outcome.has_compared_nothing();
        let is_whole = !is_stopped && outcome.internal_errors.is_empty();
        Self { command: "diff", all: differences.collect(), is_whole }
    }
}

#[cfg(all(test, unix))]
fn awkward() -> Annotations {
    let folders =
        Folders { current: "/r/w/a".into(), workspace: "/r/w".into(), repository: "/r".into() };
    let (file, line) = folders.place("a/src/x,y: é%.rs:3:9").unwrap();
    assert_eq!(folders.place("src/b.rs:4"), Some(("src/b.rs".into(), 4)));
    let lines = vec!["f(\"%0A\n::error::{0}\")".into(), "[a](https://example.com)".into()];
    let all = vec![folders.annotation(BUG, Level::Note, (&file, line), lines)];
    Annotations { command: "check", all, is_whole: true }
}
