//! Runs one input again and again, where whatever it might depend on is different.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst::abi::{SideEffect, SideEffects, WITH_BACKTRACES};
use sbst_search::{Problem, TargetId};

use super::observation::Observation;
use super::process::{Deadline, GRACE, WorkerProcess};
use crate::execute::pacing::Allowance;
use crate::execute::protocol::{Job, Reply, Request, Response};
use crate::model::RunSetup;
use crate::util;

/// A result that changes one time in forty goes unseen with a chance of 1 in 650.
const RUNS: u64 = 256;
/// Starting a thread costs more than most calls, so only the first runs try that.
const RUNS_WITH_THREADS: u64 = 16;
/// Code may keep what it first read of a clock or a generator, so that takes further processes.
const FURTHER_PROCESSES: u64 = 8;
/// A hash table in a static has one order for each process. With the most items that are allowed,
/// a result that depends on which comes first goes unseen with a chance of 1 in 150.
const PROCESSES_FOR_HASH_ORDER: u64 = 320;
/// How often a call runs that only its own earlier runs disturb.
const PROCESSES_APART: u64 = 16;
/// A slow function gets fewer runs in each process, but at least this many.
const FEWEST_RUNS: u64 = 3;
const PATIENCE: Duration = Duration::from_millis(250);

/// What the reruns of an input showed.
#[derive(Default)]
pub struct Reruns {
    /// The distinct ones. The first was the first call of a fresh process, if that can matter.
    pub observations: Vec<Observation>,
    /// The side effects of all the runs.
    pub effects: SideEffects,
    pub hazard: Option<Hazard>,
}

impl Reruns {
    /// Adds a worker's response, which is missing if the worker died.
    fn take(&mut self, response: Option<Response>) {
        match response.map(|response| response.reply) {
            Some(Reply::Perturbed(observed, _)) => {
                for one in observed {
                    self.effects.0 |= one.effects;
                    self.add(Observation::new(one));
                }
            }
            Some(Reply::Repeated(observed)) => {
                observed.into_iter().for_each(|one| self.add(Observation::new(one)))
            }
            Some(Reply::Poisoned(_)) => self.hazard = Some(Hazard::Poisons),
            _ => self.hazard = Some(Hazard::Died),
        }
    }

    fn add(&mut self, observation: Option<Observation>) {
        let is_known = |new: &Observation| {
            self.observations
                .iter()
                .any(|old| old.outcome == new.outcome && old.run.hits == new.run.hits)
        };
        let new = observation.filter(|new| !is_known(new));
        self.observations.extend(new);
    }
}

/// Why the reruns ended early.
#[derive(Clone, Copy, PartialEq)]
pub enum Hazard {
    /// A run hung or crashed.
    Died,
    /// A run left a lock poisoned for the next.
    Poisons,
    /// A run left a thread running, which may yet do anything.
    LeavesAThread,
}

/// One input to run again.
pub struct Rerun<'a> {
    pub setup: &'a RunSetup,
    pub problem: &'a Problem,
    /// The first message for a worker.
    pub start: &'a [u8],
    pub target: TargetId,
    pub input: &'a [u128],
    pub end: Option<Instant>,
}

/// The state of a worker after its runs.
#[derive(Default)]
struct Spent {
    is_bloated: bool,
    /// The steps of each run.
    steps: Vec<u64>,
}

impl Rerun<'_> {
    /// The reruns, unless the time is up before they begin or while they go on.
    pub fn in_new_process(&self, once: bool) -> Result<Option<Reruns>> {
        if util::has_passed(self.end) {
            return Ok(None);
        }
        let (reruns, _) = self.run(&mut self.worker()?, once)?;
        Ok((reruns.hazard != Some(Hazard::Died) || !util::has_passed(self.end)).then_some(reruns))
    }

    /// Runs the input once in each of several new processes, as a test that has its own process does.
    /// That many runs are too few if anything but earlier calls can change the result.
    pub fn each_in_a_new_process(&self) -> Result<Option<Reruns>> {
        let mut reruns = Reruns::default();
        for perturbation in 0..PROCESSES_APART {
            if util::has_passed(self.end) {
                return Ok(None);
            } else if reruns.hazard.is_none() {
                self.observe(&mut self.worker()?, perturbation..perturbation + 1, &mut reruns)?;
            }
        }
        let others = reruns.effects.0 & !(1 << SideEffect::Variables as u32);
        Ok((others == 0).then_some(reruns))
    }

    /// The reruns in a process that earlier inputs have left as it was, as far as anything shows. A new
    /// one takes longer to start the larger the crate is. If the input does not always do just the
    /// same there, it does get a new one.
    pub fn in_used_process(&self, used: &mut Option<WorkerProcess>) -> Result<Option<Reruns>> {
        if util::has_passed(self.end) {
            return Ok(None);
        }
        let is_new = used.is_none();
        let mut worker = used.take().map_or_else(|| self.worker(), Ok)?;
        let mut earlier = Vec::new();
        // Most side effects show at once, which saves making all the runs in two processes.
        if !is_new {
            let (first, spent) = self.run(&mut worker, true)?;
            if first.effects.0 != 0 || first.hazard.is_some() || spent.is_bloated {
                return self.in_new_process(false);
            }
            earlier = first.observations;
        }
        let (mut reruns, spent) = self.run(&mut worker, false)?;
        earlier.into_iter().for_each(|one| reruns.add(Some(one)));
        let is_plain = reruns.effects.0 == 0
            && reruns.hazard.is_none()
            && !spent.is_bloated
            && reruns.observations.iter().filter(|one| !one.run.hits.is_empty()).count() <= 1
            && reruns.observations.iter().all(|one| one.outcome == reruns.observations[0].outcome);
        *used = is_plain.then_some(worker);
        match is_plain || (is_new && reruns.hazard.is_none()) {
            true => Ok(Some(reruns)),
            false => self.in_new_process(false),
        }
    }

    /// Runs the input many times, or with `once` just one time. Each run has other hash keys and
    /// addresses, another date and slightly other maths, and some are on a new thread.
    fn run(&self, worker: &mut WorkerProcess, once: bool) -> Result<(Reruns, Spent)> {
        let mut reruns = Reruns::default();
        let spent = self.observe(worker, 0..if once { 1 } else { RUNS }, &mut reruns)?;
        if once || reruns.hazard.is_some() {
            return Ok((reruns, spent));
        }
        let effects = reruns.effects;
        let is_unsteady = effects.has(SideEffect::Clock) || effects.has(SideEffect::Random);
        let returns = reruns.observations.first().is_some_and(|first| first.run.failure.is_none());
        if !spent.is_bloated && effects.has(SideEffect::HashOrder) {
            reruns.take(self.ask(worker, Job::Repeat(self.input.into()))?);
        }
        // Tests run in parallel, so one must also bear itself as a neighbour.
        let has_neighbours = !effects.has(SideEffect::Variables);
        if !spent.is_bloated && !is_unsteady && has_neighbours && returns && reruns.hazard.is_none()
        {
            reruns.take(self.ask(worker, Job::Race(self.input.into()))?);
        }
        let sets_up_a_static = spent.steps.first() > spent.steps.iter().skip(1).max();
        let processes = match is_unsteady || effects.has(SideEffect::Toolchain) {
            _ if effects.has(SideEffect::HashOrder) && sets_up_a_static => PROCESSES_FOR_HASH_ORDER,
            true => FURTHER_PROCESSES,
            false => 0,
        };
        for first in (0..processes).map(|process| RUNS + process * FEWEST_RUNS) {
            if reruns.hazard.is_none() {
                self.observe(&mut self.worker()?, first..first + FEWEST_RUNS, &mut reruns)?;
            }
        }
        if effects.has(SideEffect::Backtrace) {
            self.observe_with_backtraces(&mut reruns)?;
        }
        Ok((reruns, spent))
    }

    fn worker(&self) -> Result<WorkerProcess> {
        Ok(WorkerProcess::start(self.setup, self.start, false)?.0)
    }

    fn ask(&self, worker: &mut WorkerProcess, job: Job) -> Result<Option<Response>> {
        let request = Request::new(self.target, job);
        if self.end.is_some_and(|end| Instant::now() > end + GRACE) {
            return Ok(None);
        }
        let deadline = Deadline { hard: self.end, ..Deadline::of_calls(self.setup) };
        let response = worker.ask(&request, deadline)?.ok();
        Ok(response.filter(|response| response.reply.is_valid(&request, self.problem)))
    }

    /// Runs the input once under each perturbation, until there is a hazard or the time is up.
    fn observe(
        &self,
        worker: &mut WorkerProcess,
        perturbations: Range<u64>,
        reruns: &mut Reruns,
    ) -> Result<Spent> {
        let mut allowance = Allowance::new(self.setup.limits.pacing, PATIENCE);
        let mut spent = Spent::default();
        let mut done = 0;
        while done < perturbations.end - perturbations.start {
            // Each batch is as long as all before it, so neither time nor leaks can more than double.
            let first = perturbations.start + done;
            let last = (first + done.max(1)).min(perturbations.end) - 1;
            let uses_threads = (1..RUNS_WITH_THREADS).contains(&done);
            let job = Job::Perturb {
                input: self.input.into(),
                perturbations: first..=last,
                uses_threads,
            };
            let response = self.ask(worker, job)?;
            // A call that leaks is fit for a test, but not for hundreds of repeats.
            spent.is_bloated = response.as_ref().is_some_and(|response| response.is_bloated);
            if let Some(Response { reply: Reply::Perturbed(_, steps), .. }) = &response {
                steps.iter().for_each(|&steps| allowance.charge(steps));
                spent.steps.extend(steps);
            }
            reruns.take(response);
            reruns.effects.0 |= worker.shared.trace.effects().0;
            if reruns.hazard.is_none() && done == 0 && worker.has_stray_threads() {
                reruns.hazard = Some(Hazard::LeavesAThread);
            }
            done = last + 1 - perturbations.start;
            let is_late = done >= FEWEST_RUNS && allowance.is_spent();
            if reruns.hazard.is_some() || spent.is_bloated || is_late {
                break;
            }
        }
        Ok(spent)
    }

    /// The standard library asks only once whether to capture them, so this takes a new process.
    fn observe_with_backtraces(&self, reruns: &mut Reruns) -> Result<()> {
        let perturbations = WITH_BACKTRACES..=WITH_BACKTRACES;
        let job = Job::Perturb { input: self.input.into(), perturbations, uses_threads: false };
        let mut response = self.ask(&mut self.worker()?, job)?;
        // To print a backtrace is to look for the program's own files, which harms nothing.
        if let Some(Response { reply: Reply::Perturbed(observed, _), .. }) = &mut response {
            observed.iter_mut().for_each(|one| one.effects = 0);
        }
        reruns.take(response);
        Ok(())
    }
}
