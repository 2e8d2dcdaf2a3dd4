//! The jobs that study a search and write no test: an experiment's run, and a survey of a landscape.

use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::TargetId;
use sbst_search::landscape::{Landscape, Survey};

use super::pool::Pool;
use super::process::Deadline;
use crate::execute::protocol::{Attempted, Job, Measured, Reply, Request};

/// How long past its budget a run may go, to be replayed after inputs that killed its worker.
const OVERTIME: Duration = Duration::from_secs(3);

impl Pool<'_> {
    /// Makes one run of an experiment. There is no result if the function kills its worker too
    /// often.
    pub fn attempt(&self, target: TargetId, run: Measured) -> Result<Option<Attempted>> {
        let hard = Instant::now() + Duration::from_secs_f64(run.budget.max_seconds) + OVERTIME;
        let reply = self.perform_alone(
            Request::new(target, Job::Attempt(run)),
            Deadline { hard: Some(hard), ..self.deadline() },
        )?;
        Ok(if let Some(Reply::Attempted(attempted)) = reply { Some(attempted) } else { None })
    }

    /// The landscapes that could be measured within the time.
    pub fn survey(
        &self,
        target: TargetId,
        survey: Survey,
        time: Duration,
    ) -> Result<Vec<Landscape>> {
        let end = Some(Instant::now() + time);
        let reply = self.perform_alone(
            Request::new(target, Job::Survey(survey)),
            Deadline { soft: end, hard: end, ..self.deadline() },
        )?;
        Ok(if let Some(Reply::Surveyed(landscapes)) = reply { landscapes } else { Vec::new() })
    }
}
