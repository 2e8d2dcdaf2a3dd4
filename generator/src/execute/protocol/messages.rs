//! The jobs that a supervisor gives a worker, and the replies.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::ops::RangeInclusive;

use sbst::abi::{SideEffect, Status};
use sbst_experiment::{Budget, Reading};
use sbst_search::landscape::{Landscape, Survey};
use sbst_search::{
    Archive, Attempt, BranchId, DivergenceJob, FailureId, Goal, Input, MutantId, MutantJob,
    Problem, Round, Run, TargetId, Validator, Value, Wish,
};
use serde::{Deserialize, Serialize};

use super::comparison::{Compared, Counterpart, Suspect};
use super::exploration::{Counterexample, ExploreJob, Explored};
use super::frame::send;
use crate::model::{Operations, RunSetup, Target, Witnesses};

/// What a changed input must go on doing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Keeps {
    pub goals: Vec<Goal>,
    /// The branches that the call under test must take itself.
    pub in_call: Vec<BranchId>,
    /// The failure that it has, or the lack of one.
    pub failure: Option<FailureId>,
}

/// The first message. The worker answers with the library's table, or with an empty one.
#[derive(Serialize, Deserialize)]
pub struct Start {
    pub setup: RunSetup,
    pub harnesses: Harnesses,
    pub site_count: usize,
    /// A worker that only observes gets no more of it than the shapes, and so starts sooner.
    pub problem: Problem,
    pub is_table_wanted: bool,
    /// With one, each input of a search runs on both versions.
    pub counterpart: Option<Counterpart>,
}

/// How the targets are called.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Harnesses {
    /// The number of each target's harness.
    pub numbers: Vec<usize>,
    pub operations: Operations,
}

impl Harnesses {
    pub fn of(targets: &[Target]) -> Self {
        Self {
            numbers: targets.iter().map(|target| target.harness).collect(),
            operations: targets.first().map(|one| one.operations.clone()).unwrap_or_default(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub target: TargetId,
    pub job: Job,
    /// Inputs that must not be run, with what they did.
    pub known: HashMap<Vec<u128>, Run>,
    /// The job ends after this many inputs.
    pub stop_after: u64,
    /// Whether calls must not be cut short, because one that was has left a lock poisoned.
    pub is_fragile: bool,
    /// The mutants that must not be run.
    pub spared: BTreeSet<MutantId>,
    /// The failures that a passing test may have.
    pub deliberate: Vec<FailureId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Job {
    Round(Box<Round>),
    SearchMutants(Box<MutantJob>),
    SearchDivergence(Box<DivergenceJob>),
    ShrinkSuspect(Suspect),
    Examine(Vec<Examination>),
    Attempt(Measured),
    Survey(Survey),
    /// Explores a type. The worker answers with pieces of the trail, and then with what it found.
    Explore(ExploreJob),
    Shorten(ExploreJob, Counterexample),
    Score(Vec<Input>),
    Shrink(Value, Keeps),
    Enrich(Value, Keeps, Vec<Wish>),
    /// Runs an encoded input on two threads at once, many times.
    Race(Vec<u128>),
    /// Runs an encoded input thousands of times, each with other keys in its hash tables.
    Repeat(Vec<u128>),
    /// Runs an encoded input once, and describes what it did.
    Observe(Vec<u128>),
    /// Runs an encoded input once under each of some perturbations.
    Perturb {
        input: Vec<u128>,
        perturbations: RangeInclusive<u64>,
        /// Whether every other run is on a new thread.
        uses_threads: bool,
    },
    /// Runs encoded inputs, and traces only their calls under test.
    TraceLastCalls(Vec<Input>),
}

/// An encoded input to try on each mutant that it reaches.
#[derive(Clone, Serialize, Deserialize)]
pub struct Examination {
    pub input: Vec<u128>,
    /// The paths to the parts of its results that a test would assert.
    pub parts: Vec<Vec<usize>>,
    /// The mutants to try even if there is no time for all.
    pub first: Vec<MutantId>,
}

#[derive(Serialize, Deserialize)]
pub struct Response {
    pub reply: Reply,
    /// Whether the worker has leaked so much that it should be replaced.
    pub is_bloated: bool,
    pub compared: Compared,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Searched(Box<Round>),
    MutantsSearched(Box<MutantJob>),
    DivergenceSearched(Box<DivergenceJob>),
    /// The kills of each input, up to the one at which the job was asked to stop.
    Examined(Vec<Vec<(MutantId, Witnesses)>>),
    Attempted(Attempted),
    Surveyed(Vec<Landscape>),
    Trail(Vec<u8>),
    Explored(Box<Explored>),
    Shortened(Counterexample),
    Scored(Archive),
    Shrunk(Value),
    Observed(Execution),
    /// The distinct results of running one input many times. They have no traces.
    Repeated(Vec<Execution>),
    /// The distinct results, and the steps of every run.
    Perturbed(Vec<Execution>, Vec<u64>),
    Traced(Vec<Run>),
    /// The job was given up, because this earlier panic has left a lock poisoned.
    Poisoned(Box<Panic>),
}

#[derive(Serialize, Deserialize)]
pub struct Execution {
    pub run: Run,
    pub ending: Ending,
    pub effects: u32,
    pub steps: u64,
    pub report: Vec<u8>,
}

impl Request {
    /// A request with no limit, and no input or mutant to avoid.
    pub fn new(target: TargetId, job: Job) -> Self {
        Self {
            target,
            job,
            known: HashMap::new(),
            stop_after: u64::MAX,
            is_fragile: false,
            spared: BTreeSet::new(),
            deliberate: Vec::new(),
        }
    }
}

impl Response {
    pub fn is_valid(&self, request: &Request, problem: &Problem) -> bool {
        let valid = Validator { problem, target: request.target, last_mutant: 0 };
        self.reply.is_valid(request, problem)
            && self.compared.suspects.iter().all(|it| valid.input(&it.input))
    }
}

impl Reply {
    /// Whether this can be the answer to a request. The user's code shares the worker's memory, and
    /// may have corrupted it.
    pub fn is_valid(&self, request: &Request, problem: &Problem) -> bool {
        let valid =
            Validator { problem, target: request.target, last_mutant: last_mutant(problem) };
        match (self, &request.job) {
            (Self::Poisoned(panic), _) => {
                panic.target.0 < problem.targets.len() && valid.run(&panic.run)
            }
            (Self::Searched(round), Job::Round(sent)) => valid.round(round, sent),
            (Self::MutantsSearched(mutant_job), Job::SearchMutants(_)) => {
                valid.mutant_job(mutant_job)
            }
            (Self::DivergenceSearched(job), Job::SearchDivergence(_)) => valid.divergence_job(job),
            (Self::Examined(kills), Job::Examine(inputs)) => {
                kills.len() <= inputs.len()
                    && kills.iter().flatten().all(|(mutant, _)| valid.mutant(*mutant))
            }
            (Self::Attempted(attempted), Job::Attempt(_)) => {
                attempted.inputs.iter().all(|input| valid.input(input))
            }
            (Self::Surveyed(landscapes), Job::Survey(survey)) => landscapes.iter().all(|one| {
                survey.goals.contains(&one.goal) && one.solution.iter().all(|it| valid.input(it))
            }),
            (Self::Scored(archive), Job::Score(_)) => valid.archive(archive),
            (Self::Shrunk(input), Job::Shrink(..) | Job::Enrich(..) | Job::ShrinkSuspect(_)) => {
                valid.value(input)
            }
            (Self::Observed(observed), Job::Observe(_)) => valid.run(&observed.run),
            (Self::Traced(runs), Job::TraceLastCalls(inputs)) => {
                runs.len() == inputs.len() && runs.iter().all(|run| valid.run(run))
            }
            (Self::Repeated(all), Job::Race(_) | Job::Repeat(_))
            | (Self::Perturbed(all, _), Job::Perturb { .. }) => {
                all.iter().all(|observed| valid.run(&observed.run))
            }
            (Self::Trail(_) | Self::Explored(_), Job::Explore(_)) => true,
            (Self::Shortened(_), Job::Shorten(..)) => true,
            _ => false,
        }
    }
}

/// The failure that the search sees for an input that never gets as far as its call.
pub const REJECTION: FailureId = FailureId(Ending::Rejected as u64);

/// The failure that the search sees for an input that must not be a test.
pub fn refusal(effect: SideEffect) -> FailureId {
    FailureId(u64::MAX - effect as u64)
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Returned,
    Panicked,
    OutOfSteps,
    OutOfStack,
    OutOfMemory,
    Rejected,
}

impl From<Status> for Ending {
    fn from(status: Status) -> Self {
        match status {
            Status::Returned => Self::Returned,
            Status::Panicked | Status::Poisoned => Self::Panicked,
            Status::OutOfSteps => Self::OutOfSteps,
            Status::OutOfStack => Self::OutOfStack,
            Status::OutOfMemory => Self::OutOfMemory,
            Status::Rejected => Self::Rejected,
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Panic {
    pub target: TargetId,
    pub input: Vec<u128>,
    pub run: Run,
}

/// Sends what is written to it as pieces of a trail. A worker cannot write a file itself.
pub struct TrailSender<W>(pub W);

impl<W: Write> Write for TrailSender<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let reply = Reply::Trail(bytes.into());
        send(&mut self.0, &Response { reply, is_bloated: false, compared: Compared::default() })?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// One run of an experiment.
#[derive(Clone, Serialize, Deserialize)]
pub struct Measured {
    pub attempt: Attempt,
    pub budget: Budget,
    /// The run ends once it has covered this many of its goals.
    pub enough: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Attempted {
    pub reading: Reading,
    /// Each input that covered a goal first.
    pub inputs: Vec<Input>,
    pub iterations: Option<u64>,
}

/// The greatest number that a mutant of this problem can have.
pub fn last_mutant(problem: &Problem) -> u32 {
    problem.graph.site_count() as u32 * sbst::mutant::PER_SITE
}
