//! Stage 7: chooses few tests that keep every goal, shrinks them, and writes them as Rust.

mod arguments;
mod assertions;
mod body;
mod builder;
mod expected;
mod grouping;
mod intent;
mod literal;
mod loops;
mod names;
mod naming;
mod needs;
mod parts;
mod phrase;
mod render;
mod replay;
mod stability;
mod width;
mod words;

use std::collections::BTreeSet;

use sbst::abi::Datum;
use sbst_search::{BranchId, FailureId, Goal, MutantId, SiteId, TargetId, Value};

pub use arguments::{value_text, way_text};
pub use body::{call_lines, call_text};
pub use builder::SuiteBuilder;
use intent::Intent;
pub use literal::are_successive;
pub use names::{Dialect, numbered};
pub use needs::{Known, KnownFailure};
pub use render::{LIKELY_BUG, render};
pub use stability::refusal;
pub use words::of_value as value_words;

use crate::catalogue::Function;
use crate::execute::{Failure, Outcome, Witnesses};
use crate::instrument::{Entry, Inventory};
use crate::plan::{Call, TypeRecipes};

/// A function that is called, as each stage knows it. They are indexed by `TargetId`.
pub struct Target<'a> {
    /// The number of its harness.
    pub harness: usize,
    pub call: &'a Call,
    pub recipes: &'a TypeRecipes,
    pub function: &'a Function,
    pub entry: &'a Entry,
    pub inventory: &'a Inventory,
}

/// One call and what it did. Those of one behaviour may share a `#[test]`.
pub struct TestCase {
    pub target: TargetId,
    pub input: Value,
    pub outcome: Outcome,
    /// Whether the author meant its failure, if it has one.
    intent: Option<Intent>,
    /// The branches that it takes.
    pub covered: Vec<BranchId>,
    /// The sites that it reached while its arguments were being made.
    set_up: Vec<SiteId>,
    /// The mutants that it kills, each with the parts in which that shows.
    pub kills: Vec<(MutantId, Witnesses)>,
    /// The goals that it is kept for.
    goals: Vec<Goal>,
    /// A comment that explains it.
    remark: Option<&'static str>,
    failure_id: Option<FailureId>,
    cost: u64,
    /// Whether it is written in the most cautious way, and in a test of its own.
    pub is_cautious: bool,
    /// Whether its test holds only with debug assertions.
    pub is_debug_only: bool,
    /// Whether its test runs in a process of its own.
    pub runs_apart: bool,
    /// The lints that its test has to allow.
    pub lints: BTreeSet<String>,
    /// What its test does in place of the call, if it is about the state that the call leads to.
    replay: Option<replay::Replay>,
}

/// An input that did not become a test.
pub struct LeftOut {
    pub target: TargetId,
    pub input: Value,
    pub reason: String,
}

pub struct Suite {
    pub cases: Vec<TestCase>,
    /// The failures that a existing test already shows, each with that test.
    pub repeats: Vec<(TestCase, String)>,
    pub left_out: Vec<LeftOut>,
    /// The mutants that were hunted, dead or alive.
    pub mutants: BTreeSet<MutantId>,
}

impl TestCase {
    fn new(target: TargetId, input: Value, outcome: Outcome) -> Self {
        Self {
            target,
            input,
            outcome,
            intent: None,
            covered: Vec::new(),
            set_up: Vec::new(),
            kills: Vec::new(),
            goals: Vec::new(),
            remark: None,
            failure_id: None,
            cost: 0,
            is_cautious: false,
            is_debug_only: false,
            runs_apart: false,
            lints: BTreeSet::new(),
            replay: None,
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        if let Outcome::Failed(failure) = &self.outcome { Some(failure) } else { None }
    }

    pub fn left_out(self, reason: String) -> LeftOut {
        LeftOut { target: self.target, input: self.input, reason }
    }

    /// Whether a plain `cargo test` skips it, so that it covers nothing.
    pub fn is_ignored(&self) -> bool {
        matches!(self.intent, Some(Intent::Accident | Intent::Poisons))
    }

    /// Whether it returns, and may assert something of the result.
    pub fn is_checked(&self) -> bool {
        self.failure().is_none() && self.remark.is_none()
    }

    /// Keeps the call and drops its assertions, for a reason that the test then gives.
    pub fn uncheck(&mut self, remark: &'static str) {
        if let Outcome::Returned(data) = &mut self.outcome {
            data.fill(Datum::Unknown);
        }
        self.remark = Some(remark);
        self.kills.retain(|(_, witnesses)| *witnesses == Witnesses::ANY);
    }

    /// Whether `cargo test --release` skips it.
    pub fn needs_debug_assertions(&self) -> bool {
        self.is_debug_only || self.intent == Some(Intent::DebugOnly)
    }

    /// Whether it reproduces a likely bug.
    pub fn is_reproduction(&self) -> bool {
        self.intent == Some(Intent::Accident)
    }

    /// Whether it takes something unusual, such as a writer that fails.
    fn is_unusual(&self) -> bool {
        matches!(self.input, Value::Variant(1.., _))
    }

    /// How many lines after the start of its function it panics. Of the cases that show one
    /// failure, the least remote calls the function that the failure is in.
    pub fn remoteness(&self, targets: &[Target]) -> usize {
        let own = &targets[self.target.0].entry.place;
        let place = self.failure().and_then(|failure| failure.place.as_ref());
        let place = place.filter(|place| own.file.ends_with(&place.file));
        place.and_then(|place| place.line.checked_sub(own.line)).unwrap_or(usize::MAX)
    }

    /// What makes its failure the same as another's: the kind, and the place or else the target.
    pub fn finding(&self) -> Option<impl Ord + use<>> {
        let failure = self.failure()?;
        let target = (!failure.has_own_place()).then_some(self.target);
        let invariant = self.replay.as_ref().and(failure.message.clone());
        Some((failure.kind, failure.place.clone(), self.is_reproduction(), target, invariant))
    }
}
