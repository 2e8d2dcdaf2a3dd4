//! Makes one run of an experiment, inside a worker.

use anyhow::Result;
use sbst_experiment::Meter;
use sbst_search::{Ask, BranchId, Executor, Input, Run, Stop};

use super::runner::Runner;
use crate::execute::protocol::{Attempted, Measured};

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
            self.meter.offer(self.meter.best() + (before - self.open.len()) as f64);
        }
        Ok(())
    }
}

pub fn attempt(measured: &Measured, runner: &mut Runner) -> Attempted {
    let problem = runner.problem;
    let target = runner.target;
    let open = measured.attempt.goals.clone();
    let start = move || Metered {
        runner,
        meter: Meter::start(measured.budget, Some(measured.enough)),
        open,
        inputs: Vec::new(),
    };
    let (Metered { meter, inputs, .. }, iterations) = measured.attempt.run(problem, target, start);
    Attempted { reading: meter.finish(), inputs, iterations }
}
