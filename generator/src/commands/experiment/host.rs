//! Runs the built-in solvers, and finds the true value of any solver's solution.

use std::collections::BTreeSet;
use std::io::{BufRead, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use sbst_experiment::protocol::{Claim, Message, Task};
use sbst_experiment::{Engine, Meter, Solver};
use sbst_search::{Attempt, Input};
use serde_json::{Value, json};

use super::instances::{PreparedInstance, Setup, Work};
use crate::execute::{Attempted, Measured, Pool};

pub struct Host<'a> {
    prepared: &'a Setup,
    /// A pool for each crate.
    pools: Vec<Pool<'a>>,
}

/// The process of one built-in solver.
pub fn serve_solver() -> Result<ExitCode> {
    let mut words = std::env::args_os().skip(2);
    let (setup, solver) = words.next().zip(words.next()).context("this is for sbst's own use")?;
    let prepared: Setup = postcard::from_bytes(&std::fs::read(setup)?)?;
    let host = Host::new(&prepared)?;
    let solver = &prepared.solvers[solver.to_string_lossy().parse::<usize>()?];
    let say = |message: Message| {
        anyhow::Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(&message)?)?)
    };
    say(Message::Ready { ready: true })?;
    for line in std::io::stdin().lock().lines() {
        say(Message::Claim(host.solve(solver, &serde_json::from_str(&line?)?)?))?;
    }
    Ok(ExitCode::SUCCESS)
}

impl<'a> Host<'a> {
    pub fn new(prepared: &'a Setup) -> Result<Self> {
        let pools = prepared
            .crates
            .iter()
            .map(|one| Pool::new(&one.setup, &one.problem, one.harnesses.clone(), None, 1));
        let pools: Vec<_> = pools.collect::<Result<_>>()?;
        pools.iter().try_for_each(Pool::warm_up)?;
        Ok(Self { prepared, pools })
    }

    pub fn solve(&self, solver: &Solver, task: &Task) -> Result<Claim> {
        let assignment = self
            .prepared
            .assignments
            .iter()
            .find(|one| one.instance.name == task.instance)
            .context("there is no such instance")?;
        let optimum = assignment.instance.optimum;
        let (solution, reading, iterations) =
            match (&assignment.work, &solver.engine, solver.strategy()) {
                (
                    Work::Selection(selection),
                    Engine::Optimise { method, constraints, iterations, .. },
                    _,
                ) => {
                    let mut meter = Meter::start(task.budget, optimum);
                    let (chosen, iterations) =
                        selection.search(method, *constraints, *iterations, task.seed, &mut meter);
                    (json!(chosen), meter.finish(), Some(iterations))
                }
                (Work::Function { unit, target, goals }, _, Some(strategy)) => {
                    let attempt = Attempt {
                        goals: goals.clone(),
                        strategy,
                        seeding: solver.seeding,
                        seed: task.seed,
                    };
                    let run = Measured {
                        attempt,
                        budget: task.budget,
                        enough: optimum.unwrap_or(goals.len() as u64),
                    };
                    let Attempted { reading, inputs, iterations } = self.pools[*unit]
                        .attempt(*target, run)?
                        .context("the function crashes or hangs too often to be searched")?;
                    // JSON has no numbers as wide as an input's words.
                    (json!(postcard::to_stdvec(&inputs)?), reading, iterations)
                }
                _ => bail!("{} cannot solve {}", solver.id, task.instance),
            };
        Ok(Claim { solution, value: reading.best(), iterations, reading: Some(reading) })
    }

    /// Runs a solution again. The inner error says why it is none.
    pub fn value_of(
        &self,
        assignment: &PreparedInstance,
        solution: &Value,
    ) -> Result<Result<u64, String>> {
        match &assignment.work {
            Work::Selection(selection) => {
                let chosen: Result<Vec<_>, _> =
                    serde_json::from_value(solution.clone()).map_err(|error| error.to_string());
                Ok(chosen.and_then(|chosen| match selection.evaluate(&chosen)? {
                    (value, true) => Ok(value),
                    (_, false) => Err("it is over the budget, or lacks a dependency".into()),
                }))
            }
            Work::Function { unit, target, goals } => {
                let inputs: Vec<Input> =
                    postcard::from_bytes(&serde_json::from_value::<Vec<u8>>(solution.clone())?)?;
                let pool = &self.pools[*unit];
                let inputs: Vec<_> = inputs
                    .iter()
                    .map(|input| (*target, pool.problem().decode(*target, input)))
                    .collect();
                let observations = pool.observe(&inputs)?;
                let taken: BTreeSet<_> = observations
                    .iter()
                    .flatten()
                    .flat_map(|observation| observation.run.taken())
                    .collect();
                Ok(Ok(goals.iter().filter(|goal| taken.contains(goal)).count() as u64))
            }
        }
    }
}
