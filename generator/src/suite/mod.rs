//! Stage 6: chooses few tests that keep every goal, shrinks them, and writes them as Rust.

mod arguments;
mod assertions;
mod expected;
mod intent;
mod literal;
mod names;
mod naming;
mod render;
mod stability;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use sbst_search::{
    Archive, BranchId, Candidate, Choice, FailureId, Problem, Rank, TargetId, Value,
};

use intent::Intent;
pub use names::Dialect;
pub use naming::numbered;
pub use render::{CHILD_VARIABLE, HANG_SECONDS, call_text, render};

use crate::catalogue::Function;
use crate::execute::{Failure, Observation, Outcome, Pool, Shrinking};
use crate::instrument::{Build, Entry};
use crate::plan::{Call, Cookbook};
use crate::project::Invocation;

/// For a branch of a callee, the inputs of this many targets are looked at.
const MOST_OFFERS: usize = 4;

/// A function that is called, as each stage knows it. They are indexed by `TargetId`.
pub struct Subject<'a> {
    /// The number of its harness.
    pub harness: usize,
    pub call: &'a Call,
    pub cookbook: &'a Cookbook,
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
    /// A comment that explains it.
    remark: Option<&'static str>,
    failure_id: Option<FailureId>,
}

/// An input that did not become a test.
pub struct LeftOut {
    pub target: TargetId,
    pub input: Value,
    pub reason: String,
}

/// An input that the sandbox refused, and the failure that the search saw.
type Refused = (LeftOut, Option<FailureId>);

pub struct Suite {
    pub tests: Vec<Test>,
    pub left_out: Vec<LeftOut>,
}

impl Test {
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

    /// Whether it reproduces a likely bug.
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
        Some((
            failure.kind,
            failure.place.clone(),
            self.is_reproduction(),
            (!is_own_place).then_some(self.target),
        ))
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
    pub fn build(&mut self, archives: &[Archive]) -> Result<Suite> {
        let problem = self.pool.problem();
        let (found, refused) = self.observe(archived_inputs(problem, archives))?;
        let chosen = choose(problem, &found, self.subjects).into_iter().map(|choice| {
            let Test { target, input, failure_id, .. } = &found[choice.candidate];
            Shrinking {
                target: *target,
                input: input.clone(),
                goals: choice.goals,
                failure: *failure_id,
            }
        });
        // One small input for each kind of refusal is enough for the report.
        let mut kinds = BTreeSet::new();
        let refused = refused
            .into_iter()
            .filter(|(left_out, failure)| kinds.insert((left_out.target, *failure)));
        let refused = refused.map(|(LeftOut { target, input, .. }, failure)| Shrinking {
            target,
            input,
            goals: Vec::new(),
            failure,
        });
        let shrunk = self.pool.shrink(chosen.chain(refused).collect())?;

        let (shrunk, refused) = self.observe(shrunk)?;
        let mut left_out: Vec<_> = refused.into_iter().map(|(left_out, _)| left_out).collect();
        let stable = self.stabilise(shrunk, &found, &mut left_out)?;
        // A shrunk input takes another path, and may make a whole test needless.
        let kept: BTreeSet<_> =
            choose(problem, &stable, self.subjects).iter().map(|c| c.candidate).collect();
        let mut tests: Vec<_> =
            (0..).zip(stable).filter(|(at, _)| kept.contains(at)).map(|(_, test)| test).collect();
        // Each target's tests go in the order of the branches that they take, failures last.
        tests.sort_by_cached_key(|test| {
            let path: Vec<_> =
                test.covered.iter().map(|branch| (branch.site(), !branch.side())).collect();
            (test.target, test.is_ignored(), test.failure().is_some(), path)
        });
        Ok(Suite { tests, left_out })
    }

    /// The inputs that could be tests, and those that never can.
    fn observe(&mut self, inputs: Vec<(TargetId, Value)>) -> Result<(Vec<Test>, Vec<Refused>)> {
        let (mut tests, mut refused) = (Vec::new(), Vec::new());
        let observations = self.pool.observe(&inputs)?;
        for ((target, input), observation) in inputs.into_iter().zip(observations) {
            let Some(Observation { run, outcome }) = observation else { continue };
            let outcome = match outcome {
                Ok(outcome) => outcome,
                Err(contact) => {
                    refused.push((
                        LeftOut { target, input, reason: stability::refusal(contact).into() },
                        run.failure,
                    ));
                    continue;
                }
            };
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
            tests.push(Test {
                target,
                input,
                outcome,
                intent,
                covered,
                remark: None,
                failure_id: run.failure,
            });
        }
        Ok((tests, refused))
    }

    /// `others` are further inputs, whose effects the tests must not depend on.
    fn stabilise(
        &mut self,
        tests: Vec<Test>,
        others: &[Test],
        left_out: &mut Vec<LeftOut>,
    ) -> Result<Vec<Test>> {
        let mut reruns = self.pool.rerun(
            tests.iter().map(|test| (test.target, &test.input, test.is_reproduction())).collect(),
        )?;
        // Each passing test also runs after all the others, in both directions.
        let passing: Vec<_> =
            (0..tests.len()).filter(|&at| tests[at].failure().is_none()).collect();
        let order: Vec<_> = passing.iter().chain(passing.iter().rev()).copied().collect();
        let sequence = others
            .iter()
            .filter(|other| other.failure().is_none())
            .chain(order.iter().map(|&at| &tests[at]));
        let observed =
            self.pool.observe_in_sequence(sequence.map(|test| (test.target, &test.input)))?;
        for (&at, observation) in order.iter().rev().zip(observed.into_iter().rev()) {
            reruns[at].observations.extend(observation);
        }

        let checkout = self.invocation.folder.to_string_lossy();
        let mut stable = Vec::new();
        for (mut test, reruns) in tests.into_iter().zip(reruns) {
            // A test runs in a fresh process, where what is done only once has not yet been done.
            if let Some(first) = reruns.observations.first() {
                test.covered = first.run.covered(&self.pool.problem().graph);
            }
            let subject = &self.subjects[test.target.0];
            match stability::stabilise(&mut test, subject, &reruns, &checkout) {
                Ok(()) => stable.push(test),
                Err(reason) => left_out.push(test.left_out(reason.into())),
            }
        }
        Ok(stable)
    }
}

/// Each distinct input that covered or failed, smallest first within its target.
fn archived_inputs(problem: &Problem, archives: &[Archive]) -> Vec<(TargetId, Value)> {
    let mut inputs = Vec::new();
    // Every method of a type passes through its constructor, and a few inputs for that are enough.
    let mut offers: BTreeMap<BranchId, Vec<(usize, usize)>> = BTreeMap::new();
    for (at, archive) in archives.iter().enumerate() {
        archive
            .covered()
            .for_each(|(branch, input)| offers.entry(branch).or_default().push((input.len(), at)));
    }
    for offers in offers.values_mut() {
        offers.sort_unstable();
        offers.truncate(MOST_OFFERS);
    }
    for (at, (archive, target)) in archives.iter().zip(&problem.targets).enumerate() {
        let is_wanted = |branch: BranchId| {
            problem.graph.is_goal(branch)
                && (offers
                    .get(&branch)
                    .is_none_or(|offers| offers.iter().any(|offer| offer.1 == at))
                    || target.functions.contains(&problem.graph.function(branch.site())))
        };
        let covering = archive
            .covered()
            .chain(archive.covered_by_failures())
            .filter(|(branch, _)| is_wanted(*branch));
        let mut distinct: Vec<_> = covering
            .map(|(_, input)| input)
            .chain(archive.failures().map(|(_, input)| input))
            .collect();
        distinct.sort_by_key(|input| (input.len(), *input));
        distinct.dedup();
        for words in distinct {
            let input = problem.grammar.decode(target.input, words);
            // What a variation of a call found, the plainest one may do as well.
            let plain = matches!(input, Value::Variant(1.., _))
                .then(|| problem.grammar.as_first_variant(target.input, words));
            inputs.extend(plain.into_iter().chain([input]).map(|input| (TargetId(at), input)));
        }
    }
    inputs
}

/// A cover of the goals, and one test for each distinct failure that the cover does not show.
fn choose(problem: &Problem, tests: &[Test], subjects: &[Subject]) -> Vec<Choice> {
    let candidates = tests.iter().map(|test| Candidate {
        target: test.target,
        covered: if test.is_ignored() { &[] } else { &test.covered },
        rank: match (test.failure(), &test.input) {
            (Some(_), _) => Rank::Fails,
            (None, Value::Variant(1.., _)) => Rank::Unusual,
            (None, _) => Rank::Plain,
        },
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
