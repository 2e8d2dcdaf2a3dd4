//! What the run is doing at this moment. Any thread may add to it, as to the log.

use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

static STATUS: Mutex<Option<Status>> = Mutex::new(None);

pub(super) struct Status {
    pub stage: &'static str,
    pub started: Instant,
    /// The jobs that the stage has done, and those that it has handed out.
    pub jobs: Tally,
    /// A better measure than the jobs, with its unit.
    pub measure: Option<(Tally, &'static str)>,
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub done: u64,
    pub total: u64,
}

impl Status {
    pub fn new(stage: &'static str) -> Self {
        let (jobs, measure, detail) = Default::default();
        Self { stage, started: Instant::now(), jobs, measure, detail }
    }

    pub fn tally(&self) -> (Tally, &'static str) {
        self.measure.unwrap_or((self.jobs, "jobs"))
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}… {} s", self.stage, self.started.elapsed().as_secs())?;
        if let (Tally { done, total: total @ 1.. }, unit) = self.tally() {
            write!(f, ", {done}/{total} {unit}")?;
        }
        self.detail.iter().try_for_each(|detail| write!(f, ", {detail}"))
    }
}

pub(super) fn current() -> MutexGuard<'static, Option<Status>> {
    STATUS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Adds to the jobs of the stage that is running.
pub fn expect_jobs(count: usize) {
    current().iter_mut().for_each(|status| status.jobs.total += count as u64);
}

pub fn finish_job() {
    current().iter_mut().for_each(|status| status.jobs.done += 1);
}
