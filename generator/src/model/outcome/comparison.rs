//! All that one run of `diff` found.

use std::path::PathBuf;

use serde::Serialize;

use super::coverage::Branch;
use super::finding::{Finding, InternalError};
use super::review::RecordedTest;
use super::run::{SCHEMA, Seconds};
use crate::model::settings::Sandbox;
use crate::model::sides::Sides;

#[derive(Default, Serialize)]
pub struct ComparisonOutcome {
    pub schema: u32,
    pub seed: u64,
    pub sandbox: Sandbox,
    /// The revision, the version or the folder, as the user gave it.
    pub baseline: String,
    /// How many calls were made on both versions, and their results compared.
    pub evaluations: u64,
    pub seconds: Seconds,
    pub differences: Vec<Difference>,
    /// The functions that were called, and those that have changed.
    pub targets: Vec<ComparedFunction>,
    pub not_compared: Vec<NotCompared>,
    /// Always empty. A failure that both versions have is `generate`'s business.
    pub findings: Vec<Finding>,
    pub new_tests: Vec<RecordedTest>,
    /// The stage in which the deadline came, if it did.
    pub stopped_while: Option<&'static str>,
    pub notes: Vec<String>,
    pub internal_errors: Vec<InternalError>,
}

/// From the gravest to the slightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DifferenceKind {
    /// One version returns where the other panics, hangs or crashes, or they fail in other ways.
    Failure,
    Value,
    /// A law holds in only one version.
    Law,
    /// Only the words of an error or a panic differ.
    Message,
    /// Only the last digits of a float differ.
    Rounding,
}

#[derive(Serialize)]
pub struct Difference {
    pub target: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#trait: Option<String>,
    pub kind: DifferenceKind,
    /// The place of the change that the input has met, or else of the function.
    pub file: PathBuf,
    pub line: usize,
    /// The statements that prepare the call, and then the call.
    pub input: Vec<String>,
    /// What each version does, in words and values.
    #[serde(flatten)]
    pub behaviour: Sides<String>,
    /// The other functions in which the same change shows.
    pub also_in: Vec<String>,
    /// The test that was written, as libtest names it.
    pub test: Option<String>,
}

#[derive(Serialize)]
pub struct ComparedFunction {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#trait: Option<String>,
    pub file: PathBuf,
    pub line: usize,
    /// Whether its code has changed, or that of an item that it uses.
    pub changed: bool,
    /// Whether some call that was compared has run it.
    pub compared: bool,
    /// Whether a difference shows in it, or comes from a change in it.
    pub differs: bool,
    pub branches: usize,
    /// How many of those the calls that were compared have taken.
    pub covered: usize,
    pub never_reached: Vec<Branch>,
    /// Why it was not called, or why its calls tell nothing.
    pub skipped: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct NotCompared {
    pub reason: String,
    /// A function, another item or a file.
    pub name: String,
    /// Whether it is known to have changed.
    pub changed: bool,
}

impl DifferenceKind {
    /// The kind under which it is listed. Only the two slightest stand apart.
    pub fn heading(self) -> Self {
        if self < Self::Message { Self::Value } else { self }
    }
}

impl Difference {
    pub fn label(&self) -> String {
        crate::model::inventory::label(&self.target, self.r#trait.as_deref())
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.file.display(), self.line)
    }
}

impl ComparisonOutcome {
    pub fn new(seed: u64, sandbox: Sandbox, baseline: String) -> Self {
        Self { schema: SCHEMA, seed, sandbox, baseline, ..Self::default() }
    }

    /// Adds what came of one more crate.
    pub fn add(&mut self, next: Self) {
        self.evaluations += next.evaluations;
        self.seconds.build += next.seconds.build;
        self.seconds.search += next.seconds.search;
        self.seconds.verify += next.seconds.verify;
        self.differences.extend(next.differences);
        self.differences.sort_by_key(|it| it.kind.heading());
        self.targets.extend(next.targets);
        self.not_compared.extend(next.not_compared);
        self.not_compared.sort();
        self.not_compared.dedup();
        self.new_tests.extend(next.new_tests);
        self.notes.extend(next.notes);
        self.internal_errors.extend(next.internal_errors);
    }

    /// Whether the run was for something that has changed, or for something at all if nothing has,
    /// and has compared none of that.
    pub fn has_compared_nothing(&self) -> bool {
        let has_changes = self.not_compared.iter().any(|it| it.changed)
            || self.targets.iter().any(|it| it.changed);
        let is_compared = |it: &ComparedFunction| it.compared && (it.changed || !has_changes);
        !self.targets.iter().any(is_compared) && (has_changes || !self.not_compared.is_empty())
    }
}
