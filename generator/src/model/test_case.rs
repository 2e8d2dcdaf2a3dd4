//! Test cases: an input, what came of it, and how its test has to be written.

use std::collections::BTreeSet;

use sbst_search::{BranchId, FailureId, FunctionId, Goal, MutantId, TargetId, Value};

use super::failure::{Failure, FailureKind};
use super::observed::Observed;
use super::outcome::{Confidence, Dismissal, InternalError};
use super::place::PanicPlace;
use super::replay::Replay;
use super::result_shape::Constructor;
use super::target::Target;
use super::witnesses::Witnesses;

/// The reasons for which sbst ignores a test that is no reproduction.
pub const POISONS_A_LOCK: &str = "it poisons a lock that other tests may need";
pub const OUTDATED: &str = "the code has changed";

/// How long the reproduction of a hang waits.
pub const HANG_SECONDS: u64 = 2;

/// Set for the child process in which a test makes its call, if it cannot in its own.
pub const CHILD_VARIABLE: &str = "IN_CHILD_PROCESS";

/// How a call ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The result, and then each `&mut` argument.
    Returned(Vec<Observed>),
    Failed(Failure),
}

/// What a test must not share with the others of its program.
#[derive(Clone, Copy, PartialEq)]
pub enum Apart {
    Statics,
    Variables,
}

/// How much a likely bug deserves attention.
#[derive(Clone)]
pub struct Triage {
    /// The name that dismisses it, which stays the same when lines move.
    pub id: String,
    pub confidence: Confidence,
    pub reason: String,
    /// The user's own line on the way to a panic in other code, once a real test has shown it.
    pub caller: Option<PanicPlace>,
}

/// How much a test leaves to the compiler. One that does not compile is written in the next way.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// With inferred types, and with like cases as a table.
    Terse,
    Explicit,
    /// With a variable for whatever is borrowed, and in a test of its own.
    Cautious,
}

/// How a call ends on the version of a crate that its test is meant to fail on.
#[derive(Clone, Copy, PartialEq)]
pub enum Contrast {
    Ends,
    /// The test has to stop waiting.
    Hangs,
}

/// One call and what it did. Cases of one behaviour may share a `#[test]`.
#[derive(Clone)]
pub struct TestCase {
    pub target: TargetId,
    pub input: Value,
    pub outcome: Outcome,
    /// Whether the author meant its failure, if it has one.
    pub intent: Option<Intent>,
    /// What to make of its failure, if that is a likely bug.
    pub triage: Option<Triage>,
    /// The branches that the case takes.
    pub covered: Vec<BranchId>,
    /// Those of them that the call under test takes, and not only what prepares it.
    pub covered_by_call: Vec<BranchId>,
    /// The mutants that the case kills, each with the parts of the result in which that shows.
    pub kills: Vec<(MutantId, Witnesses)>,
    /// The goals that the case is kept for.
    pub goals: Vec<Goal>,
    /// Whether it is kept as its function's ordinary case, with or without goals.
    pub is_ordinary: bool,
    /// A comment that goes above the case in its test.
    pub remark: Option<&'static str>,
    pub failure_id: Option<FailureId>,
    pub cost: u64,
    pub spelling: Spelling,
    /// Whether it has a test of its own, as one that it shared has failed.
    pub is_isolated: bool,
    /// How it ends on another version of the crate, if its test is there to tell the two apart.
    pub contrast: Option<Contrast>,
    /// The predicates of `cfg` without which its test does not compile or pass.
    pub gates: BTreeSet<String>,
    /// Whether the case holds only with debug assertions.
    pub is_debug_only: bool,
    /// Why the case's test runs in a process of its own, if it does.
    pub apart: Option<Apart>,
    /// The lints that the case's test has to allow.
    pub lints: BTreeSet<String>,
    /// The calls that the test makes in place of the input's, if the case is about a state.
    pub replay: Option<Replay>,
}

impl TestCase {
    pub fn new(target: TargetId, input: Value, outcome: Outcome) -> Self {
        Self {
            target,
            input,
            outcome,
            intent: None,
            triage: None,
            covered: Vec::new(),
            covered_by_call: Vec::new(),
            kills: Vec::new(),
            goals: Vec::new(),
            is_ordinary: false,
            remark: None,
            failure_id: None,
            cost: 0,
            spelling: Spelling::Terse,
            is_isolated: false,
            contrast: None,
            gates: BTreeSet::new(),
            is_debug_only: false,
            apart: None,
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

    /// Whether it fails in a way that may take seconds to show.
    pub fn hangs_or_crashes(&self) -> bool {
        self.failure().is_some_and(|failure| failure.kind.as_a_test() != FailureKind::Panic)
    }

    /// Whether a plain `cargo test` skips it, so that it covers nothing.
    pub fn is_ignored(&self) -> bool {
        matches!(self.intent, Some(Intent::Accident | Intent::Poisons))
    }

    /// Whether the call returns, and the case may assert something of the result.
    pub fn is_checked(&self) -> bool {
        self.failure().is_none() && self.remark.is_none()
    }

    pub fn asserts_anything(&self) -> bool {
        matches!(&self.outcome, Outcome::Returned(values) if values.iter().any(Observed::is_known))
    }

    /// The branches and the kills that `cargo test` gets from it.
    pub fn met_goals(&self) -> impl Iterator<Item = Goal> {
        let kills = self.kills.iter().map(|(mutant, _)| Goal::Kill(*mutant));
        self.covered.iter().copied().map(Goal::Cover).chain(kills).filter(|_| !self.is_ignored())
    }

    /// Whether its test would only check that the call returns.
    pub fn only_runs(&self) -> bool {
        self.failure().is_none() && self.replay.is_none() && !self.asserts_anything()
    }

    /// Keeps the call and drops its assertions, for a reason that the test then gives.
    pub fn uncheck(&mut self, remark: &'static str) {
        if let Outcome::Returned(values) = &mut self.outcome {
            values.fill(Observed::Unknown);
        }
        self.remark = Some(remark);
        self.kills.retain(|(_, witnesses)| *witnesses == Witnesses::ANY);
    }

    /// Whether `cargo test --release` skips it.
    pub fn needs_debug_assertions(&self) -> bool {
        self.is_debug_only || self.intent == Some(Intent::DebugOnly)
    }

    /// Whether the case reproduces a likely bug.
    pub fn is_reproduction(&self) -> bool {
        self.intent == Some(Intent::Accident)
    }

    /// A failure that nothing speaks against, such as a dead end, has high confidence.
    pub fn confidence(&self) -> Confidence {
        match &self.triage {
            _ if !self.is_reproduction() => Confidence::Low,
            Some(triage) => triage.confidence,
            None => Confidence::High,
        }
    }

    /// Whether it is a doubtful finding of a number or a size that is too large, as most arithmetic has.
    pub fn is_at_a_limit(&self) -> bool {
        let is_too_large = |it: &Failure| {
            it.kind == FailureKind::OutOfMemory || it.gist().trim_end().ends_with("overflow")
        };
        self.is_reproduction()
            && self.confidence() == Confidence::Low
            && self.failure().is_some_and(|it| it.kind != FailureKind::Law && is_too_large(it))
    }

    /// Whether the call gives `None` or an `Err`.
    pub fn is_refused(&self, target: &Target) -> bool {
        let Outcome::Returned(values) = &self.outcome else { return false };
        let shape = &target.variation(&self.input).0.result;
        let variant = values.first().and_then(|it| it.variant(shape));
        variant
            .is_some_and(|(it, _)| matches!(it.constructor, Constructor::Prelude("None" | "Err")))
    }

    /// Whether the call takes something unusual, such as a writer that fails.
    pub fn is_unusual(&self) -> bool {
        matches!(self.input, Value::Variant(1.., _))
    }

    /// How many lines after the start of its target the case panics. Of the cases that show one
    /// failure, the least remote calls the function that the failure is in.
    pub fn remoteness(&self, targets: &[Target]) -> usize {
        let own = &targets[self.target.0].entry.place;
        let place = self.failure().and_then(|failure| failure.place.as_ref());
        let place = place.filter(|place| own.file.ends_with(&place.file));
        place.and_then(|place| place.line.checked_sub(own.line)).unwrap_or(usize::MAX)
    }

    /// A key that is equal for cases with the same failure: the kind, and the place or else the
    /// target.
    pub fn finding(&self) -> Option<impl Ord + use<>> {
        let failure = self.failure()?;
        let target = (!failure.has_own_place()).then_some(self.target);
        // A failure with no place is known by its message. That of an index has the input in it.
        let message = failure.message.as_ref().and_then(|message| match failure.kind {
            _ if self.replay.is_some() => Some(message.clone()),
            FailureKind::Panic if failure.place.is_none() => {
                Some(message.replace(char::is_numeric, ""))
            }
            _ => None,
        });
        let part = self.failure_id.filter(|_| failure.kind == FailureKind::Law);
        Some((failure.kind, failure.place.clone(), self.is_reproduction(), target, message, part))
    }
}

/// An input that did not become a test.
pub struct LeftOut {
    pub target: TargetId,
    pub input: Value,
    pub reason: String,
}

#[derive(Default)]
pub struct Suite {
    pub cases: Vec<TestCase>,
    /// The failures that an existing test already shows, each with that test.
    pub repeats: Vec<(TestCase, String)>,
    /// The failures that were confirmed, but are too like others to be worth a test.
    pub unwritten: Vec<TestCase>,
    /// The cases of tests that the user does not want.
    pub declined: Postponed,
    /// The existing reproductions of failures that are no longer taken for bugs.
    pub excused: BTreeSet<String>,
    /// Those that this run removes.
    pub removed: Vec<String>,
    pub left_out: Vec<LeftOut>,
    pub dismissed: BTreeSet<Dismissal>,
    pub postponed: Postponed,
    /// The cases that `--max-tests` leaves out.
    pub surplus: Postponed,
    /// How many inputs there was no time to shrink.
    pub unshrunk: usize,
    /// The mutants that were searched for, whether or not they were killed.
    pub mutants: BTreeSet<MutantId>,
    /// The functions that only prepare the calls under test, and get no tests for their branches.
    pub only_preparing: BTreeSet<FunctionId>,
    /// An error for each target whose cases could not be written.
    pub internal_errors: Vec<InternalError>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// The failure is a likely bug.
    Accident,
    Deliberate,
    /// The panic is deliberate, but a release build does not check for it.
    DebugOnly,
    /// The panic is deliberate, but leaves a lock poisoned for the tests that follow.
    Poisons,
}

/// Cases that this run does not write.
#[derive(Default)]
pub struct Postponed {
    pub count: usize,
    pub branches: BTreeSet<BranchId>,
}

impl Postponed {
    pub fn add(&mut self, case: &TestCase) {
        self.count += 1;
        self.branches.extend(case.covered.iter().filter(|_| !case.is_ignored()));
    }
}
