//! Hands jobs to workers, and carries each job past the inputs that kill one.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst::abi::Contact;
use sbst_search::{FailureId, MutantId, Problem, Round, Run, TargetId, Value};

use super::process::{Deadline, Death, Process};
use super::protocol::{self, Job, Reply, Request, Start};
use super::rerun::Rerun;
use super::workers::Workers;
use super::{Failure, FailureKind, Observation, Outcome, Reruns, Setting};
use crate::{os, util};

/// What a death costs, in strikes. A hang costs most, as it takes a whole timeout to see.
const CRASH_STRIKES: u32 = 1;
const HANG_STRIKES: u32 = 20;
/// A target with this many strikes is searched no further, and one shrink may add this many.
const STRIKES_TO_RETIRE: u32 = 300;
const STRIKES_TO_SHRINK: u32 = 40;
/// Once a target has hung, its search waits only this share of the timeout for the next hang.
const IMPATIENCE: u32 = 8;
/// The effort that the search is charged for a death.
const DEATH_COST: u64 = 100;

/// The workers of one crate. Each starts when it is first needed.
pub struct Pool<'a> {
    workers: Mutex<Workers>,
    supervisor: Supervisor<'a>,
}

struct Supervisor<'a> {
    setting: &'a Setting,
    problem: &'a Problem,
    start: Vec<u8>,
    /// The same without the problem.
    observer_start: Vec<u8>,
    records: Vec<Mutex<Record>>,
    jobs: usize,
}

/// The harm that one target has done.
#[derive(Default)]
struct Record {
    /// The inputs that a worker must not run again.
    known: HashMap<Vec<u128>, Run>,
    /// Those of them that killed a worker.
    deaths: HashMap<Vec<u128>, Observation>,
    has_hung: bool,
    is_fragile: bool,
    strikes: u32,
}

impl<'a> Pool<'a> {
    /// `harnesses` has the number of each target's harness.
    pub fn new(
        setting: &'a Setting,
        problem: &'a Problem,
        harnesses: Vec<usize>,
        jobs: usize,
    ) -> Result<Self> {
        let mut start = Start {
            setting: setting.clone(),
            harnesses,
            site_count: problem.graph.site_count(),
            problem: Problem::default(),
        };
        let observer_start = protocol::encode(&start)?;
        start.problem = problem.clone();
        let start = protocol::encode(&start)?;
        let records = problem.targets.iter().map(|_| Mutex::default()).collect();
        let workers = Mutex::new(Workers::new(setting.limits.pacing, jobs));
        Ok(Self {
            workers,
            supervisor: Supervisor { setting, problem, start, observer_start, records, jobs },
        })
    }

    pub fn problem(&self) -> &'a Problem {
        self.supervisor.problem
    }

    fn each<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(&Supervisor, &mut Option<Process>, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let work = |worker: &mut _, item| work(&self.supervisor, worker, item);
        let mut workers = self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        workers.each(items, work).into_iter().collect()
    }

    /// Runs a wave. No round goes on past `deadline`, nor for longer than `slice`.
    pub(super) fn run(
        &self,
        wave: Vec<Round>,
        deadline: Option<Instant>,
        slice: Option<Duration>,
    ) -> Result<Vec<(TargetId, Option<Round>)>> {
        self.each(wave, |supervisor, worker, round| {
            let soft = deadline.into_iter().chain(slice.map(|slice| Instant::now() + slice)).min();
            let (target, job) = (round.target, Job::Round(Box::new(round)));
            match supervisor.perform(
                worker,
                &mut Request::new(target, job),
                Deadline {
                    soft,
                    hard: deadline,
                    is_interruptible: true,
                    ..Deadline::of_calls(supervisor.setting)
                },
            )? {
                Some(Reply::Searched(search)) => Ok((target, Some(*search))),
                _ => Ok((target, None)),
            }
        })
    }

    /// Whether a target kills its workers too often to be worth searching.
    pub(super) fn is_hopeless(&self, target: TargetId) -> bool {
        self.supervisor.record(target).strikes >= STRIKES_TO_RETIRE
    }

    pub(super) fn size(&self) -> usize {
        self.supervisor.jobs
    }

    pub(super) fn setting(&self) -> &'a Setting {
        self.supervisor.setting
    }

    /// A worker that is not the pool's own.
    pub(super) fn worker(&self, setting: &Setting) -> Result<Process> {
        Ok(Process::start(setting, &self.supervisor.start, false)?.0)
    }

    pub(super) fn deadline(&self) -> Deadline {
        Deadline::of_calls(self.supervisor.setting)
    }

    /// Starts the first worker now, so that no job has to wait for that.
    pub fn warm_up(&self) -> Result<()> {
        let start = |supervisor: &Supervisor, worker: &mut Option<Process>, ()| {
            *worker = Some(Process::start(supervisor.setting, &supervisor.start, false)?.0);
            Ok(())
        };
        self.each(vec![()], start).map(drop)
    }

    /// Runs one job on the first worker.
    pub(super) fn perform_alone(
        &self,
        request: Request,
        deadline: Deadline,
    ) -> Result<Option<Reply>> {
        let perform = |supervisor: &Supervisor, worker: &mut _, mut request| {
            supervisor.perform(worker, &mut request, deadline)
        };
        Ok(self.each(vec![request], perform)?.remove(0))
    }

    /// Runs a job on a worker that is not the pool's own. Fatal mutants join those that it spares.
    pub(super) fn perform(
        &self,
        worker: &mut Option<Process>,
        request: &mut Request,
        deadline: Deadline,
    ) -> Result<Option<Reply>> {
        self.supervisor.perform(worker, request, deadline)
    }

    /// There is no observation of an input that does something else each time.
    pub fn observe(&self, inputs: &[(TargetId, Value)]) -> Result<Vec<Option<Observation>>> {
        self.each(inputs.iter().collect(), |supervisor, worker, (target, input)| {
            supervisor.observe(worker, *target, input)
        })
    }

    /// Observes the inputs one after another in one fresh process, so that each follows the others.
    pub fn observe_in_sequence<'v>(
        &self,
        inputs: impl Iterator<Item = (TargetId, &'v Value)>,
    ) -> Result<Vec<Option<Observation>>> {
        let mut worker = None;
        inputs.map(|(target, input)| self.supervisor.observe(&mut worker, target, input)).collect()
    }

    /// Runs each input in fresh processes: many times, or just once if its flag is set.
    pub fn rerun(&self, inputs: Vec<(TargetId, &Value, bool)>) -> Result<Vec<Reruns>> {
        self.each(inputs, |supervisor, _, (target, input, once)| {
            let words = supervisor.problem.encode(target, input);
            match supervisor.death(target, &words) {
                Some(_) => Ok(Reruns::default()),
                None => Rerun {
                    setting: supervisor.setting,
                    problem: supervisor.problem,
                    start: &supervisor.observer_start,
                    target,
                    input: &words,
                }
                .run(once),
            }
        })
    }
}

impl Supervisor<'_> {
    fn record(&self, target: TargetId) -> MutexGuard<'_, Record> {
        self.records[target.0].lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn death(&self, target: TargetId, input: &[u128]) -> Option<Observation> {
        self.record(target).deaths.get(input).cloned()
    }

    fn observe(
        &self,
        worker: &mut Option<Process>,
        target: TargetId,
        input: &Value,
    ) -> Result<Option<Observation>> {
        let words = self.problem.encode(target, input);
        if self.death(target, &words).is_none() {
            let reply = self.perform(
                worker,
                &mut Request::new(target, Job::observe(&words)),
                Deadline::of_calls(self.setting),
            )?;
            if let Some(Reply::Observed(observed)) = reply {
                return Ok(Observation::new(observed));
            }
        }
        Ok(self.death(target, &words))
    }

    /// Runs a job, again after each death, until it is answered or has cost too much.
    fn perform(
        &self,
        worker: &mut Option<Process>,
        request: &mut Request,
        deadline: Deadline,
    ) -> Result<Option<Reply>> {
        let (target, mut strikes) = (request.target, 0);
        let mutants = self.problem.graph.site_count() as u32 * sbst::mutant::PER_SITE;
        while strikes < STRIKES_TO_RETIRE {
            request.known.clone_from(&self.record(target).known);
            request.is_fragile = self.record(target).is_fragile;
            let mut process = match worker.take() {
                Some(process) => process,
                None => Process::start(self.setting, &self.start, false)?.0,
            };
            let is_impatient =
                self.record(target).has_hung && !matches!(request.job, Job::Observe { .. });
            let call = if is_impatient { deadline.call / IMPATIENCE } else { deadline.call };
            let answer = process.ask(request, Deadline { call, ..deadline })?;
            let (calls, mutant) =
                (process.shared.calls.load(Relaxed), process.shared.mutant.load(Relaxed));
            let (cost, stop_after) = match answer {
                // Some call has corrupted the worker, and there is no telling which.
                Ok(response) if !response.reply.is_valid(request, self.problem) => {
                    (HANG_STRIKES, calls / 2)
                }
                Ok(response) => match response.reply {
                    Reply::Poisoned(panic) => {
                        let mut record = self.record(panic.target);
                        match panic.run.is_cut {
                            true => record.is_fragile = true,
                            false => drop(record.known.insert(panic.input, panic.run)),
                        }
                        (CRASH_STRIKES, calls)
                    }
                    reply => {
                        *worker = (!response.is_bloated).then_some(process);
                        return Ok(Some(reply));
                    }
                },
                Err(Death::Late) => break,
                Err(_)
                    if (1..=mutants).contains(&mutant)
                        && request.spared.insert(MutantId(mutant)) =>
                {
                    continue;
                }
                Err(death) => {
                    let cost =
                        if matches!(death, Death::Stuck) { HANG_STRIKES } else { CRASH_STRIKES };
                    let is_guilty = self.examine(&process, target, &death, deadline)?;
                    if is_guilty && matches!(request.job, Job::Observe { .. }) {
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
        let (input, mut contacts) = (dead.shared.input(), dead.shared.trace.contacts());
        let failure = match death {
            Death::Stuck | Death::Late => Failure::of(FailureKind::Hang),
            Death::Ended(_) => {
                let (mut witness, _) = Process::start(self.setting, &self.observer_start, true)?;
                let alone = Request::new(target, Job::observe(&input));
                let Err(Death::Ended(status)) = witness.ask(&alone, deadline)? else {
                    return Ok(false);
                };
                // glibc blocks every signal to start a process, so that call cannot be answered.
                if os::was_refused(status) {
                    witness.shared.trace.touch(Contact::Process);
                }
                contacts.0 |= witness.shared.trace.contacts().0;
                Failure::of_process(status, &witness.last_words())
            }
        };
        let hits: Vec<_> = dead.shared.hits(self.problem.graph.site_count()).collect();
        // A death has no place of its own, so the last site that was reached stands for it.
        let place =
            util::stable_hash(format!("{:?}{:?}", failure.kind, hits.last().map(|hit| hit.site)));
        let id = contacts.refused().map_or(FailureId(place), protocol::refusal);
        let run = Run { hits, failure: Some(id), cost: DEATH_COST, is_cut: false };
        let mut record = self.record(target);
        record.has_hung |= failure.kind == FailureKind::Hang;
        record.known.insert(input.clone(), run.clone());
        let outcome = contacts.refused().map_or(Ok(Outcome::Failed(failure)), Err);
        record.deaths.insert(input, Observation { run, outcome });
        Ok(true)
    }
}
