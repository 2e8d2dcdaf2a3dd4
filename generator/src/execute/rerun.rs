//! Runs one input again and again, where whatever it might depend on is different.

use std::time::{Duration, Instant};

use anyhow::Result;
use sbst::abi::{Contact, Contacts};
use sbst_search::TargetId;

use super::process::{Deadline, Process};
use super::protocol::{Job, Reply, Request, Response};
use super::{Observation, Setting};

/// A result that hash order changes one time in forty goes unseen with a chance of 1 in 650.
const RUNS: u64 = 256;
/// Starting a thread costs more than most calls, so only the first runs try that.
const RUNS_WITH_THREADS: u64 = 16;
/// Code may keep what it first read of a clock or a generator, so that takes further processes.
const FURTHER_PROCESSES: u64 = 8;
/// A slow function gets fewer runs in each process, but at least this many.
const FEWEST_RUNS: u64 = 3;
const PATIENCE: Duration = Duration::from_millis(250);

/// What the reruns of an input showed.
#[derive(Default)]
pub struct Reruns {
    /// The distinct ones. The first was the first call of a fresh process.
    pub observations: Vec<Observation>,
    /// Those of all the runs.
    pub contacts: Contacts,
    pub hazard: Option<Hazard>,
}

impl Reruns {
    /// There is no reply if the worker died.
    fn take(&mut self, response: Option<Response>) {
        match response.map(|response| response.reply) {
            Some(Reply::Observed(observed)) => self.add(Observation::new(observed)),
            Some(Reply::Raced(observed)) => {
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
    /// One of them hung or crashed.
    Died,
    /// It left a lock poisoned for the next.
    Poisons,
    /// It left a thread running, which may yet do anything.
    LeavesAThread,
}

/// Each run has other hash keys and addresses, another date and slightly other maths, and some
/// are on a new thread. With `once`, there is just the first.
pub fn rerun(
    setting: &Setting,
    start: &[u8],
    target: TargetId,
    input: &[u128],
    once: bool,
) -> Result<Reruns> {
    let mut reruns = Reruns::default();
    let mut worlds = 0..;
    let ask = |worker: &mut Process, job| -> Result<Option<Response>> {
        Ok(worker.ask(&Request::new(target, job), Deadline::of_calls(setting))?.ok())
    };
    for process in 0..=FURTHER_PROCESSES {
        let (mut worker, _) = Process::start(setting, start, false)?;
        let (started, mut is_bloated) = (Instant::now(), false);
        let runs = if once {
            1
        } else if process == 0 {
            RUNS
        } else {
            FEWEST_RUNS
        };
        for (run, world) in (0..runs).zip(&mut worlds) {
            let job = Job::Observe {
                input: input.into(),
                world,
                on_new_thread: run % 2 == 1 && run < RUNS_WITH_THREADS,
            };
            let response = ask(&mut worker, job)?;
            // A call that leaks is fit for a test, but not for hundreds of repeats.
            is_bloated = response.as_ref().is_some_and(|response| response.is_bloated);
            reruns.take(response);
            reruns.contacts.0 |= worker.shared.trace.contacts().0;
            if reruns.hazard.is_none() && run == 0 && worker.has_stray_threads() {
                reruns.hazard = Some(Hazard::LeavesAThread);
            }
            if reruns.hazard.is_some() {
                return Ok(reruns);
            } else if is_bloated || (run + 1 >= FEWEST_RUNS && started.elapsed() > PATIENCE) {
                break;
            }
        }
        // Only what reads a clock or a generator needs another process, and it cannot be raced.
        if once
            || [Contact::Clock, Contact::Random]
                .iter()
                .all(|&contact| !reruns.contacts.has(contact))
        {
            if !once
                && !is_bloated
                && reruns.observations.first().is_some_and(|first| first.run.failure.is_none())
            {
                // Tests run in parallel, so one must also bear itself as a neighbour.
                reruns.take(ask(&mut worker, Job::Race(input.into()))?);
            }
            break;
        }
    }
    Ok(reruns)
}
