//! Carries a job past the inputs that kill a worker.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use sbst::abi::SideEffect;
use sbst_search::{FailureId, MutantId, Problem, Run, TargetId, Value};

use super::observation::{Observation, RawOutcome};
use super::process::{Deadline, Death, WorkerProcess};
use crate::execute::death::failure_of_process;
use crate::execute::protocol::{self, Compared, Job, Reply, Request};
use crate::model::{Failure, FailureKind, RunSetup};
use crate::{os, util};

/// What a death costs, in strikes. A hang costs most, if it takes a whole timeout to see.
pub const CRASH_STRIKES: u32 = 1;

pub const HANG_STRIKES: u32 = 20;

/// A target with this many strikes is searched no further, and one shrink may add this many.
pub const STRIKES_TO_RETIRE: u32 = 300;

pub const STRIKES_TO_SHRINK: u32 = 40;

/// Once a target has hung, its search waits only this share of the timeout for the next hang.
pub const IMPATIENCE: u32 = 8;

/// The effort that the search is charged for a death.
pub const DEATH_COST: u64 = 100;

pub struct Supervisor<'a> {
    pub setup: &'a RunSetup,
    pub problem: &'a Problem,
    pub start: Vec<u8>,
    /// The first message for a worker that only observes. It is `start` without the problem.
    pub observer_start: Vec<u8>,
    pub records: Vec<Mutex<Record>>,
    pub jobs: usize,
}

impl Supervisor<'_> {
    pub fn record(&self, target: TargetId) -> MutexGuard<'_, Record> {
        self.records[target.0].lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn death(&self, target: TargetId, input: &[u128]) -> Option<Observation> {
        self.record(target).deaths.get(input).cloned()
    }

    pub fn observe(
        &self,
        worker: &mut Option<WorkerProcess>,
        target: TargetId,
        input: &Value,
    ) -> Result<Option<Observation>> {
        let words = self.problem.encode(target, input);
        if self.death(target, &words).is_none() {
            let reply = self.perform(
                worker,
                &mut Request::new(target, Job::Observe(words.clone())),
                Deadline::of_calls(self.setup),
            )?;
            if let Some(Reply::Observed(observed)) = reply {
                return Ok(Observation::new(observed));
            }
        }
        Ok(self.death(target, &words))
    }

    /// Runs a job, again after each death, until it is answered or has cost too much.
    pub fn perform(
        &self,
        worker: &mut Option<WorkerProcess>,
        request: &mut Request,
        deadline: Deadline,
    ) -> Result<Option<Reply>> {
        let target = request.target;
        let mut strikes = 0;
        let mutants = protocol::last_mutant(self.problem);
        while strikes < STRIKES_TO_RETIRE {
            request.known.clone_from(&self.record(target).known);
            request.is_fragile = self.record(target).is_fragile;
            let mut process = match worker.take() {
                Some(process) => process,
                None => WorkerProcess::start(self.setup, &self.start, false)?.0,
            };
            let is_impatient =
                self.record(target).has_hung && !matches!(request.job, Job::Observe(_));
            let call = if is_impatient { deadline.call / IMPATIENCE } else { deadline.call };
            let answer = process.ask(request, Deadline { call, ..deadline })?;
            let calls = process.shared.calls.load(Relaxed);
            let mutant = process.shared.mutant.load(Relaxed);
            let (cost, stop_after) = match answer {
                // Some call has corrupted the worker, and there is no telling which.
                Ok(response) if !response.is_valid(request, self.problem) => {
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
                        self.record(target).compared.add(response.compared);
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
                    let has_timed_out = matches!(death, Death::Stuck);
                    let cost = if has_timed_out { HANG_STRIKES } else { CRASH_STRIKES };
                    let is_to_blame = self.examine(&process, target, &death, deadline)?;
                    if is_to_blame && matches!(request.job, Job::Observe(_)) {
                        break;
                    }
                    // An input that is not to blame leaves all the calls before it, as with a leak.
                    (cost, if is_to_blame { calls } else { calls / 2 })
                }
            };
            strikes += cost;
            let is_a_search = matches!(request.job, Job::Round(_) | Job::SearchDivergence(_));
            if is_a_search {
                self.record(target).strikes += cost;
            }
            if is_a_search || strikes >= STRIKES_TO_SHRINK {
                request.stop_after = stop_after;
            }
        }
        Ok(None)
    }

    /// Finds out whether the input that a worker died on is to blame, and records it if so.
    pub fn examine(
        &self,
        dead: &WorkerProcess,
        target: TargetId,
        death: &Death,
        deadline: Deadline,
    ) -> Result<bool> {
        if !dead.shared.in_call.load(Relaxed) {
            return Ok(false);
        }
        let input = dead.shared.input();
        let mut effects = dead.shared.trace.effects();
        let hits_of = |worker: &WorkerProcess| -> Vec<_> {
            worker.shared.hits(self.problem.graph.site_count()).collect()
        };
        let mut hits = hits_of(dead);
        let run_alone = |deadline| -> Result<_> {
            let (mut worker, _) = WorkerProcess::start(self.setup, &self.observer_start, true)?;
            let alone = Request::new(target, Job::Observe(input.clone()));
            Ok((worker.ask(&alone, deadline)?, worker))
        };
        let failure = match death {
            // A screen keeps no trace, and without one all hangs of a target would seem the same.
            Death::Stuck | Death::Looped if hits.is_empty() => {
                let brief = Deadline { call: deadline.call / IMPATIENCE, ..deadline };
                hits = hits_of(&run_alone(brief)?.1);
                Failure::of(FailureKind::Hang)
            }
            Death::Stuck | Death::Looped | Death::Late => Failure::of(FailureKind::Hang),
            Death::Ended(_) => {
                let (Err(Death::Ended(status)), mut second_worker) = run_alone(deadline)? else {
                    return Ok(false);
                };
                // glibc blocks every signal to start a process, so that call cannot be answered.
                if os::was_refused(status) {
                    second_worker.shared.trace.touch(SideEffect::Process);
                }
                effects.0 |= second_worker.shared.trace.effects().0;
                if hits.is_empty() {
                    hits = hits_of(&second_worker);
                }
                failure_of_process(status, &second_worker.error_output())
            }
        };
        // A death has no place of its own, so the last site that was reached stands for it.
        let place =
            util::stable_hash(format!("{:?}{:?}", failure.kind, hits.last().map(|hit| hit.site)));
        let id = effects.refused().map_or(FailureId(place), protocol::refusal);
        let run = Run { hits, failure: Some(id), cost: DEATH_COST, is_cut: false };
        let mut record = self.record(target);
        record.has_hung |= failure.kind == FailureKind::Hang;
        record.known.insert(input.clone(), run.clone());
        let outcome = effects.refused().map_or(Ok(RawOutcome::Failed(failure)), Err);
        record.deaths.insert(input, Observation { run, outcome });
        Ok(true)
    }
}

/// The harm that one target has done, and how its calls have compared with another version's.
#[derive(Default)]
pub struct Record {
    /// The inputs that a worker must not run again.
    pub known: HashMap<Vec<u128>, Run>,
    /// The known inputs that killed a worker.
    pub deaths: HashMap<Vec<u128>, Observation>,
    pub has_hung: bool,
    pub is_fragile: bool,
    pub strikes: u32,
    pub compared: Compared,
}
