//! Decides which worker runs which job.

use super::process::WorkerProcess;
use crate::model::Pacing;
use crate::{progress, util};

/// How many workers a run has whose result must repeat. It cannot depend on the machine.
const REPEATABLE_WORKERS: usize = 8;

/// Some workers, each of which starts when it is first needed.
pub struct Workers {
    slots: Vec<Option<WorkerProcess>>,
    pacing: Pacing,
    /// How many workers may run at once.
    jobs: usize,
}

impl Workers {
    pub fn new(pacing: Pacing, jobs: usize) -> Self {
        let count = match pacing {
            Pacing::Clock => jobs,
            Pacing::Steps => REPEATABLE_WORKERS,
        };
        Self { slots: (0..count).map(|_| None).collect(), pacing, jobs }
    }

    /// Applies `work` to each item on some worker, and counts it as a job that is done. Results keep
    /// the items' order.
    ///
    /// A worker keeps the statics and the heap that its earlier jobs left. So where the result has
    /// to repeat, a job cannot simply go to whichever worker is free.
    pub fn each<T: Send, R: Send>(
        &mut self,
        items: Vec<T>,
        work: impl Fn(&mut Option<WorkerProcess>, T) -> R + Sync,
    ) -> Vec<R> {
        let work = |worker: &mut _, item| {
            let result = work(worker, item);
            progress::finish_job();
            result
        };
        match self.pacing {
            Pacing::Clock => util::in_parallel(&mut self.slots, items, work),
            Pacing::Steps => util::in_rotation(&mut self.slots, self.jobs, items, work),
        }
    }
}
