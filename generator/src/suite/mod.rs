//! Stage 6: chooses few tests that keep every goal, shrinks them, and writes them as Rust.

mod arguments;
mod assertions;
mod expected;
mod intent;
mod literal;
mod names;
mod naming;
mod render;

use std::collections::BTreeSet;

use anyhow::Result;
use sbst_search::{BranchId, Candidate, Choice, FailureId, Problem, Search, TargetId, Value};

use intent::Intent;
pub use names::Dialect;
pub use naming::numbered;
pub use render::{CHILD_VARIABLE, HANG_SECONDS, call_text, render};

use crate::catalogue::Function;
use crate::execute::{Failure, Observation, Outcome, Pool, Shrinking};
use crate::instrument::{Build, Entry};
use crate::plan::Call;
use crate::project::Invocation;

/// A function that is called, as each stage knows it. They are indexed by `TargetId`.
pub struct Subject<'a> {
    /// The number of its harness.
    pub harness: usize,
    pub call: &'a Call,
    pub function: &'a Function,
    pub entry: &'a Entry,
}

pub struct Test {
    pub target: TargetId,
    pub input: Value,
    pub outcome: Outcome,
    /// Whether the author meant its failure, if it has one.
    intent: Option<Intent>,
    /// The goals that it takes.
    pub covered: Vec<BranchId>,
    failure_id: Option<FailureId>,
}

impl Test {
    pub fn failure(&self) -> Option<&Failure> {
        if let Outcome::Failed(failure) = &self.outcome { Some(failure) } else { None }
    }

    /// Whether it reproduces a likely bug. It is then ignored, and covers nothing.
    pub fn is_reproduction(&self) -> bool {
        self.intent == Some(Intent::Accident)
    }

    /// How many lines after the start of its function it panics. Of the tests that show one
    /// failure, the least remote calls the function that the failure is in.
    pub fn remoteness(&self, subjects: &[Subject]) -> usize {
        let own = &subjects[self.target.0].entry.place;
        let place = self.failure().and_then(|failure| failure.place.as_ref());
        let place = place.filter(|place| own.file.ends_with(&place.file));
        place.and_then(|place| place.line.checked_sub(own.line)).unwrap_or(usize::MAX)
    }

    /// What makes its failure the same as another's: the kind, and the place or else the target.
    pub fn finding(&self) -> Option<impl Ord + use<>> {
        let failure = self.failure()?;
        // A place in the standard library says nothing of whose fault it is.
        let is_own_place =
            failure.place.as_ref().is_some_and(|place| !place.file.contains("/library/"));
        Some((failure.kind, failure.place.clone(), (!is_own_place).then_some(self.target)))
    }
}

pub struct SuiteBuilder<'a, 'p> {
    pub pool: &'a mut Pool<'p>,
    pub subjects: &'a [Subject<'a>],
    pub build: &'a Build,
    pub invocation: &'a Invocation,
}

impl SuiteBuilder<'_, '_> {
    /// The tests for what the searches found, in the order of their targets.
    pub fn tests(&mut self, searches: &[Search]) -> Result<Vec<Test>> {
        let problem = self.pool.problem();
        let found = self.observe(archived_inputs(searches))?;
        let shrinkings = choose(problem, &found, self.subjects).into_iter().map(
            |Choice { candidate, goals }| {
                let Test { target, input, failure_id, .. } = &found[candidate];
                Shrinking { target: *target, input: input.clone(), goals, failure: *failure_id }
            },
        );
        let shrunk = self.pool.shrink(shrinkings.collect())?;
        // A shrunk input takes another path, and may make a whole test needless.
        let shrunk = self.observe(shrunk)?;
        let kept: BTreeSet<_> =
            choose(problem, &shrunk, self.subjects).iter().map(|c| c.candidate).collect();
        let mut tests: Vec<_> =
            (0..).zip(shrunk).filter(|(at, _)| kept.contains(at)).map(|(_, test)| test).collect();
        // Each target's tests go in the order of the branches that they take, failures last.
        tests.sort_by_cached_key(|test| {
            let path: Vec<_> =
                test.covered.iter().map(|branch| (branch.site(), !branch.side())).collect();
            (test.target, test.is_reproduction(), test.failure().is_some(), path)
        });
        Ok(tests)
    }

    fn observe(&mut self, inputs: Vec<(TargetId, Value)>) -> Result<Vec<Test>> {
        let observations = self.pool.observe(&inputs)?;
        let tests =
            inputs.into_iter().zip(observations).filter_map(|((target, input), observation)| {
                let Observation { run, outcome } = observation?;
                let intent = match &outcome {
                    Outcome::Failed(failure) => Some(intent::of(
                        failure,
                        self.subjects[target.0].function,
                        self.build,
                        self.invocation,
                    )),
                    Outcome::Returned(_) => None,
                };
                let covered = run.covered(&self.pool.problem().graph);
                Some(Test { target, input, outcome, intent, covered, failure_id: run.failure })
            });
        Ok(tests.collect())
    }
}

/// Each distinct input that covered or failed, smallest first within its target.
fn archived_inputs(searches: &[Search]) -> Vec<(TargetId, Value)> {
    let mut inputs = Vec::new();
    for (at, archive) in searches.iter().map(Search::archive).enumerate() {
        let covering =
            archive.covered().chain(archive.covered_by_failures()).map(|(_, input)| input);
        let mut distinct: Vec<&Value> = Vec::new();
        for input in covering.chain(archive.failures().map(|(_, input)| input)) {
            if !distinct.contains(&input) {
                distinct.push(input);
            }
        }
        distinct.sort_by_key(|input| input.size());
        inputs.extend(distinct.into_iter().map(|input| (TargetId(at), input.clone())));
    }
    inputs
}

/// A cover of the goals, and one test for each distinct failure that the cover does not show.
fn choose(problem: &Problem, tests: &[Test], subjects: &[Subject]) -> Vec<Choice> {
    let candidates = tests.iter().map(|test| Candidate {
        target: test.target,
        covered: if test.is_reproduction() { &[] } else { &test.covered },
        passes: test.failure().is_none(),
    });
    let mut choices = sbst_search::choose_tests(problem, &candidates.collect::<Vec<_>>());
    let mut shown: BTreeSet<_> =
        choices.iter().filter_map(|choice| tests[choice.candidate].finding()).collect();
    let mut order: Vec<_> = (0..tests.len()).collect();
    order.sort_by_key(|&at| tests[at].remoteness(subjects));
    order.retain(|&at| tests[at].finding().is_some_and(|finding| shown.insert(finding)));
    choices.extend(order.into_iter().map(|candidate| Choice { candidate, goals: Vec::new() }));
    choices
}
