//! Decides which worker runs which job.

use super::Pacing;
use super::process::Process;
use crate::util;

/// How many workers a run has whose result must repeat. It cannot depend on the machine.
const REPEATABLE_WORKERS: usize = 8;

/// Some workers, each of which starts when it is first needed.
pub struct Workers {
    slots: Vec<Option<Process>>,
    pacing: Pacing,
    /// How many may run at once.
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

    /// Applies `work` to each item on some worker. Results keep the items' order.
    ///
    /// A worker keeps the statics and the heap that its earlier jobs left. So where the result has
    /// to repeat, a job cannot simply go to whichever worker is free.
    pub fn each<T: Send, R: Send>(
        &mut self,
        items: Vec<T>,
        work: impl Fn(&mut Option<Process>, T) -> R + Sync,
    ) -> Vec<R> {
        match self.pacing {
            Pacing::Clock => util::in_parallel(&mut self.slots, items, work),
            Pacing::Steps => util::in_rotation(&mut self.slots, self.jobs, items, work),
        }
    }
}
