//! The jobs that study a search and write no test: an experiment's run, and a survey of a landscape.

use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_experiment::{Budget, Meter, Reading};
use sbst_search::landscape::{Landscape, Survey};
use sbst_search::{Ask, Attempt, BranchId, Executor, Input, Run, Stop, TargetId};
use serde::{Deserialize, Serialize};

use super::Pool;
use super::process::Deadline;
use super::protocol::{Job, Reply, Request};
use super::worker::Runner;

/// How long past its budget a run may go, to be replayed after inputs that killed its worker.
const OVERTIME: Duration = Duration::from_secs(3);

/// One run of an experiment.
#[derive(Clone, Serialize, Deserialize)]
pub struct Measured {
    pub attempt: Attempt,
    pub budget: Budget,
    /// It ends once it has covered this many of its goals.
    pub enough: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Attempted {
    pub reading: Reading,
    /// Each input that covered a goal first.
    pub inputs: Vec<Input>,
    pub iterations: Option<u64>,
}

/// Stands between an algorithm and the code, and sees for itself what is covered.
struct Metered<'r, 'a> {
    runner: &'r mut Runner<'a>,
    meter: Meter,
    open: Vec<BranchId>,
    inputs: Vec<Input>,
}

impl Executor for Metered<'_, '_> {
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop> {
        self.meter.count()?;
        self.runner.execute(input, run, ask)?;
        let before = self.open.len();
        run.taken().for_each(|branch| self.open.retain(|&goal| goal != branch));
        if self.open.len() < before {
            self.inputs.push(input.into());
            self.meter.offer(self.meter.best() + (before - self.open.len()) as u64);
        }
        Ok(())
    }
}

impl Measured {
    pub(super) fn run(&self, runner: &mut Runner) -> Attempted {
        let (problem, target, open) = (runner.problem, runner.target, self.attempt.goals.clone());
        let start = move || Metered {
            runner,
            meter: Meter::start(self.budget, Some(self.enough)),
            open,
            inputs: Vec::new(),
        };
        let (Metered { meter, inputs, .. }, iterations) = self.attempt.run(problem, target, start);
        Attempted { reading: meter.finish(), inputs, iterations }
    }
}

impl Pool<'_> {
    /// There is no result if the function kills its worker too often.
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
