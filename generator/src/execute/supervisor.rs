//! Hands jobs to workers, and carries each job past the inputs that kill one.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst::abi::Datum;
use sbst_search::{BranchId, FailureId, Problem, Round, Run, Search, TargetId, Value};

use super::process::{Deadline, Death, Process};
use super::protocol::{self, Ending, Job, Reply, Request, Start};
use super::{Failure, FailureKind, PanicPlace, Setting};
use crate::util;

/// What a death costs, in strikes. A hang costs most, as it takes a whole timeout to see.
const CRASH_STRIKES: u32 = 1;
const HANG_STRIKES: u32 = 60;
/// A target with this many strikes is searched no further, and one shrink may add this many.
const STRIKES_TO_RETIRE: u32 = 300;
const STRIKES_TO_SHRINK: u32 = 40;
/// The backstop for shrinking the input of a slow function.
const SHRINK_TIME: Duration = Duration::from_secs(3);
/// The effort that the search is charged for a death.
const DEATH_COST: u64 = 100;

/// The workers of one crate. Each starts when it is first needed.
pub struct Pool<'a> {
    workers: Vec<Option<Process>>,
    supervisor: Supervisor<'a>,
}

struct Supervisor<'a> {
    setting: &'a Setting,
    problem: &'a Problem,
    start: Vec<u8>,
    records: Vec<Mutex<Record>>,
}

/// The harm that one target has done.
#[derive(Default)]
struct Record {
    /// The inputs that a worker must not run again.
    known: HashMap<Vec<u128>, Run>,
    /// Those of them that killed a worker.
    deaths: HashMap<Vec<u128>, Failure>,
    strikes: u32,
}

/// What an input did.
pub struct Observation {
    pub run: Run,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The result, and then each `&mut` argument.
    Returned(Vec<Datum>),
    Failed(Failure),
}

/// An input to shrink, and what it must go on doing.
pub struct Shrinking {
    pub target: TargetId,
    pub input: Value,
    pub goals: Vec<BranchId>,
    pub failure: Option<FailureId>,
}

impl<'a> Pool<'a> {
    /// `harnesses` has the number of each target's harness.
    pub fn new(
        setting: &'a Setting,
        problem: &'a Problem,
        harnesses: Vec<usize>,
        jobs: usize,
    ) -> Result<Self> {
        let start = protocol::encode(&Start {
            setting: setting.clone(),
            work: Some((problem.clone(), harnesses)),
        })?;
        let records = problem.targets.iter().map(|_| Mutex::default()).collect();
        let workers = (0..jobs).map(|_| None).collect();
        Ok(Self { workers, supervisor: Supervisor { setting, problem, start, records } })
    }

    pub fn problem(&self) -> &'a Problem {
        self.supervisor.problem
    }

    fn each<T: Send, R: Send>(
        &mut self,
        items: Vec<T>,
        work: impl Fn(&Supervisor, &mut Option<Process>, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let work = |worker: &mut _, item| work(&self.supervisor, worker, item);
        util::in_parallel(&mut self.workers, items, work).into_iter().collect()
    }

    /// Runs a wave. No round goes on past `deadline`, nor for longer than `slice`.
    pub(super) fn run(
        &mut self,
        wave: Vec<Round>,
        deadline: Option<Instant>,
        slice: Option<Duration>,
    ) -> Result<Vec<(TargetId, Option<Search>)>> {
        self.each(wave, |supervisor, worker, round| {
            let soft = deadline.into_iter().chain(slice.map(|slice| Instant::now() + slice)).min();
            let (target, job) = (round.target, Job::Round(Box::new(round)));
            match supervisor.perform(worker, target, job, Deadline { soft, hard: deadline })? {
                Some(Reply::Searched(search)) => Ok((target, Some(*search))),
                _ => Ok((target, None)),
            }
        })
    }

    /// Whether a target kills its workers too often to be worth searching.
    pub(super) fn is_hopeless(&self, target: TargetId) -> bool {
        self.supervisor.record(target).strikes >= STRIKES_TO_RETIRE
    }

    pub fn shrink(&mut self, inputs: Vec<Shrinking>) -> Result<Vec<(TargetId, Value)>> {
        self.each(inputs, |supervisor, worker, Shrinking { target, input, goals, failure }| {
            let job = Job::Shrink { input: input.clone(), goals, failure };
            let deadline = Deadline { soft: Some(Instant::now() + SHRINK_TIME), hard: None };
            match supervisor.perform(worker, target, job, deadline)? {
                Some(Reply::Shrunk(shrunk)) => Ok((target, shrunk)),
                _ => Ok((target, input)),
            }
        })
    }

    /// There is no observation of an input that does something else each time.
    pub fn observe(&mut self, inputs: &[(TargetId, Value)]) -> Result<Vec<Option<Observation>>> {
        self.each(inputs.iter().collect(), |supervisor, worker, (target, input)| {
            let mut words = Vec::new();
            let problem = supervisor.problem;
            problem.grammar.encode(problem.targets[target.0].input, input, &mut words);
            if supervisor.death(*target, &words).is_none() {
                let job = Job::Observe(words.clone());
                if let Some(Reply::Observed { run, ending, report }) =
                    supervisor.perform(worker, *target, job, Deadline::default())?
                {
                    return Ok(outcome(ending, &report).map(|outcome| Observation { run, outcome }));
                }
            }
            Ok(supervisor.death(*target, &words))
        })
    }
}

impl Supervisor<'_> {
    fn record(&self, target: TargetId) -> MutexGuard<'_, Record> {
        self.records[target.0].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn death(&self, target: TargetId, input: &[u128]) -> Option<Observation> {
        let record = self.record(target);
        let outcome = Outcome::Failed(record.deaths.get(input)?.clone());
        Some(Observation { run: record.known.get(input)?.clone(), outcome })
    }

    /// Runs a job, again after each death, until it is answered or has cost too much.
    fn perform(
        &self,
        worker: &mut Option<Process>,
        target: TargetId,
        job: Job,
        deadline: Deadline,
    ) -> Result<Option<Reply>> {
        let mut request = Request { target, job, known: HashMap::new(), stop_after: u64::MAX };
        let mut strikes = 0;
        while strikes < STRIKES_TO_RETIRE {
            request.known.clone_from(&self.record(target).known);
            let mut process = match worker.take() {
                Some(process) => process,
                None => Process::start(self.setting, &self.start, false)?.0,
            };
            let answer = process.ask(&request, deadline)?;
            let calls = process.shared.calls.load(Relaxed);
            let (cost, stop_after) = match answer {
                Ok(response) => match response.reply {
                    Reply::Poisoned(panic) => {
                        self.record(panic.target).known.insert(panic.input, panic.run);
                        (CRASH_STRIKES, calls)
                    }
                    reply => {
                        *worker = (!response.is_bloated).then_some(process);
                        return Ok(Some(reply));
                    }
                },
                Err(Death::Late) => break,
                Err(death) => {
                    let cost =
                        if matches!(death, Death::Stuck) { HANG_STRIKES } else { CRASH_STRIKES };
                    let is_guilty = self.examine(&process, target, &death, deadline)?;
                    if is_guilty && matches!(request.job, Job::Observe(_)) {
                        break;
                    }
                    // If it was not the input, it was all the calls before it, as with a leak.
                    (cost, if is_guilty { calls } else { calls / 2 })
                }
            };
            strikes += cost;
            if matches!(request.job, Job::Round(_)) {
                self.record(target).strikes += cost;
            }
            if matches!(request.job, Job::Round(_)) || strikes >= STRIKES_TO_SHRINK {
                request.stop_after = stop_after;
            }
        }
        Ok(None)
    }

    /// Finds out whether the input that a worker died on is to blame, and records it if so.
    fn examine(
        &self,
        dead: &Process,
        target: TargetId,
        death: &Death,
        deadline: Deadline,
    ) -> Result<bool> {
        if !dead.shared.in_call.load(Relaxed) {
            return Ok(false);
        }
        let input = dead.shared.input();
        let failure = match death {
            Death::Stuck | Death::Late => Failure::of(FailureKind::Hang),
            Death::Ended(_) => {
                let (mut witness, _) = Process::start(self.setting, &self.start, true)?;
                let alone = Request {
                    target,
                    job: Job::Observe(input.clone()),
                    known: HashMap::new(),
                    stop_after: 1,
                };
                match witness.ask(&alone, deadline)? {
                    Err(Death::Ended(status)) => Failure::of_process(status, &witness.last_words()),
                    _ => return Ok(false),
                }
            }
        };
        let hits: Vec<_> = dead.shared.hits(self.problem.graph.site_count()).collect();
        // A death has no place of its own, so the last site that was reached stands for it.
        let place =
            util::stable_hash(format!("{:?}{:?}", failure.kind, hits.last().map(|hit| hit.site)));
        let mut record = self.record(target);
        record
            .known
            .insert(input.clone(), Run { hits, failure: Some(FailureId(place)), cost: DEATH_COST });
        record.deaths.insert(input, failure);
        Ok(true)
    }
}

fn outcome(ending: Ending, mut report: &[u8]) -> Option<Outcome> {
    let Datum::List(parts) = Datum::decode(&mut report)? else { return None };
    Some(Outcome::Failed(match (ending, &parts[..]) {
        (Ending::Returned, _) => return Some(Outcome::Returned(parts)),
        (Ending::OutOfSteps, _) => Failure::of(FailureKind::Hang),
        (Ending::OutOfStack, _) => Failure::of(FailureKind::StackOverflow),
        (
            Ending::Panicked,
            [Datum::Text(file), Datum::Unsigned(line), Datum::Unsigned(column), rest @ ..],
        ) => Failure {
            kind: FailureKind::Panic,
            message: if let [Datum::Text(message)] = rest { Some(message.clone()) } else { None },
            place: Some(PanicPlace {
                file: file.clone(),
                line: *line as usize,
                column: *column as usize,
            }),
        },
        (Ending::Panicked, _) => Failure::of(FailureKind::Panic),
    }))
}
