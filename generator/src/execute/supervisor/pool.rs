//! The workers of one crate, and the jobs that they run in parallel.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{Problem, Round, Run, TargetId, Value};

use super::observation::Observation;
use super::process::{Deadline, WorkerProcess};
use super::recovery::{STRIKES_TO_RETIRE, Supervisor};
use super::rerun::{Rerun, Reruns};
use super::workers::Workers;
use crate::execute::protocol::{self, Counterpart, Harnesses, Job, Reply, Request, Start};
use crate::model::{RunSetup, TestCase};
use crate::{progress, util};

/// The workers of one crate. Each starts when it is first needed.
pub struct Pool<'a> {
    workers: Mutex<Workers>,
    pub(super) supervisor: Supervisor<'a>,
}

impl<'a> Pool<'a> {
    pub fn new(
        setup: &'a RunSetup,
        problem: &'a Problem,
        harnesses: Harnesses,
        counterpart: Option<Counterpart>,
        jobs: usize,
    ) -> Result<Self> {
        let mut start = Start {
            setup: setup.clone(),
            harnesses,
            site_count: problem.graph.site_count(),
            problem: Problem::default(),
            is_table_wanted: false,
            counterpart,
        };
        if !start.harnesses.operations.vocabularies.is_empty() {
            start.problem = problem.shapes_alone();
        }
        let observer_start = protocol::encode(&start)?;
        start.problem = problem.clone();
        let start = protocol::encode(&start)?;
        let records = problem.targets.iter().map(|_| Mutex::default()).collect();
        let workers = Mutex::new(Workers::new(setup.limits.pacing, jobs));
        Ok(Self {
            workers,
            supervisor: Supervisor { setup, problem, start, observer_start, records, jobs },
        })
    }

    pub fn problem(&self) -> &'a Problem {
        self.supervisor.problem
    }

    pub(super) fn each<T: Send, R: Send>(
        &self,
        items: Vec<T>,
        work: impl Fn(&Supervisor, &mut Option<WorkerProcess>, T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let work = |worker: &mut _, item| work(&self.supervisor, worker, item);
        progress::expect_jobs(items.len());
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
            if util::has_passed(deadline) {
                return Ok((round.target, None));
            }
            let soft = util::earliest(deadline, slice.map(|slice| Instant::now() + slice));
            let target = round.target;
            let job = Job::Round(Box::new(round));
            match supervisor.perform(
                worker,
                &mut Request::new(target, job),
                Deadline {
                    soft,
                    hard: deadline,
                    is_interruptible: true,
                    ..Deadline::of_calls(supervisor.setup)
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

    pub(super) fn setup(&self) -> &'a RunSetup {
        self.supervisor.setup
    }

    /// Starts a worker that is not the pool's own.
    pub(super) fn worker(&self, setup: &RunSetup) -> Result<WorkerProcess> {
        Ok(WorkerProcess::start(setup, &self.supervisor.start, false)?.0)
    }

    pub(super) fn deadline(&self) -> Deadline {
        Deadline::of_calls(self.supervisor.setup)
    }

    /// Starts the first worker now, so that no job has to wait for that.
    pub fn warm_up(&self) -> Result<()> {
        let start = |supervisor: &Supervisor, worker: &mut Option<WorkerProcess>, ()| {
            *worker = Some(WorkerProcess::start(supervisor.setup, &supervisor.start, false)?.0);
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
        worker: &mut Option<WorkerProcess>,
        request: &mut Request,
        deadline: Deadline,
    ) -> Result<Option<Reply>> {
        self.supervisor.perform(worker, request, deadline)
    }

    /// Runs each input once. An input that does something else each time has no observation.
    pub fn observe(&self, inputs: &[(TargetId, Value)]) -> Result<Vec<Option<Observation>>> {
        self.each(inputs.iter().collect(), |supervisor, worker, (target, input)| {
            supervisor.observe(worker, *target, input)
        })
    }

    /// The trace of each input's call under test. It is empty for an input that kills a worker.
    pub fn trace_last_calls(&self, inputs: &[(TargetId, &Value)]) -> Result<Vec<Run>> {
        let batches = inputs.chunk_by(|a, b| a.0 == b.0).collect();
        let traced = self.each(batches, |supervisor, worker, batch: &[(TargetId, &Value)]| {
            let words =
                batch.iter().map(|(target, input)| supervisor.problem.encode(*target, input));
            let mut request = Request::new(batch[0].0, Job::TraceLastCalls(words.collect()));
            Ok(
                match supervisor.perform(
                    worker,
                    &mut request,
                    Deadline::of_calls(supervisor.setup),
                )? {
                    Some(Reply::Traced(runs)) => runs,
                    _ => vec![Run::default(); batch.len()],
                },
            )
        });
        Ok(traced?.concat())
    }

    /// Observes inputs one after another in one fresh process, so that each follows the others.
    /// They all follow as many of the `earlier` ones as there is time for before the `end`.
    pub fn observe_in_sequence<'v>(
        &self,
        earlier: impl Iterator<Item = &'v TestCase>,
        cases: impl Iterator<Item = &'v TestCase>,
        end: Option<Instant>,
    ) -> Result<Vec<Option<Observation>>> {
        let mut worker = None;
        let mut observe =
            |case: &TestCase| self.supervisor.observe(&mut worker, case.target, &case.input);
        for case in earlier.take_while(|_| !util::has_passed(end)) {
            observe(case)?;
        }
        cases.map(observe).collect()
    }

    /// Runs a case's input again, as a test that has a process of its own would.
    pub fn rerun_apart(&self, case: &TestCase, end: Option<Instant>) -> Result<Option<Reruns>> {
        let Supervisor { setup, problem, observer_start: start, .. } = &self.supervisor;
        let input = &problem.encode(case.target, &case.input);
        Rerun { setup, problem, start, target: case.target, input, end }.each_in_a_new_process()
    }

    /// Runs each case's input again, the first ones first. There is no answer for one that the `end`
    /// cuts short. A reproduction need not be stable, so it runs once.
    pub fn rerun(
        &self,
        cases: &[TestCase],
        uses_a_static: impl Fn(&TestCase) -> bool + Sync,
        end: Option<Instant>,
    ) -> Result<Vec<Option<Reruns>>> {
        let Supervisor { setup, problem, observer_start: start, jobs, .. } = &self.supervisor;
        let rerun = |used: &mut Option<WorkerProcess>, case: &TestCase| {
            let target = case.target;
            let input = &problem.encode(target, &case.input);
            let rerun = Rerun { setup, problem, start, target, input, end };
            match self.supervisor.death(target, input) {
                Some(_) => Ok(Some(Reruns::default())),
                None if case.failure().is_some() || uses_a_static(case) => {
                    rerun.in_new_process(case.is_reproduction())
                }
                None => rerun.in_used_process(used),
            }
        };
        progress::expect_jobs(cases.len());
        let mut workers = Workers::new(setup.limits.pacing, *jobs);
        workers.each(cases.iter().collect(), rerun).into_iter().collect()
    }
}
