//! Holds what evaluates the instances, and runs the built-in solvers.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{BufRead, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use sbst_experiment::protocol::{Claim, Evaluated, Message, Task};
use sbst_experiment::{Budget, Engine, Fault, Solver, arguments};
use sbst_search::{Attempt, Tuning};
use serde_json::{Value, json};

use super::instances::{PreparedInstance, Setup, Work};
use super::process::{GRACE, Program, command_in};
use crate::error::Exit;
use crate::execute::{Attempted, Measured, Pool};

pub struct Host<'a> {
    prepared: &'a Setup,
    /// A pool for each crate.
    pub pools: Vec<Pool<'a>>,
    /// The program of each problem of the user's, by the instance's name.
    problems: RefCell<BTreeMap<String, Program>>,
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
        let mut problems = BTreeMap::new();
        for assignment @ PreparedInstance { name, path, work, .. } in &prepared.assignments {
            if let Work::Own(problem) = work {
                let program = Program::start(command_in(path, &problem.command))?;
                problems.insert(name.clone(), program.map_err(|fault| broken(assignment, fault))?);
            }
        }
        Ok(Self { prepared, pools, problems: problems.into() })
    }

    /// What an outside solver is told of the solutions.
    pub fn space(&self, assignment: &PreparedInstance) -> Option<Value> {
        match &assignment.work {
            Work::Selection(_) => None,
            Work::Front(..) => Some(json!({"kind": "front"})),
            Work::Own(problem) => Some(problem.space.describe()),
            Work::Function { unit, target, .. } => {
                let problem = self.pools[*unit].problem();
                Some(
                    json!({"kind": "function", "input": arguments::describe(&problem.grammar, problem.targets[target.0].input)}),
                )
            }
        }
    }

    /// The value that a problem's program gives a solution.
    pub fn ask_the_problem(
        &self,
        assignment: &PreparedInstance,
        solution: &Value,
        budget: Budget,
    ) -> Result<f64> {
        let mut problems = self.problems.borrow_mut();
        let program =
            problems.get_mut(assignment.name.as_str()).context("the instance has no program")?;
        program.begin(Duration::from_secs_f64(budget.max_seconds) + GRACE);
        let answer = program.send(&json!({"evaluate": solution})).and_then(|()| program.receive());
        answer.map(|Evaluated { value, .. }| value).map_err(|fault| broken(assignment, fault))
    }

    pub fn solve(&self, solver: &Solver, task: &Task) -> Result<Claim> {
        let mut assignments = self.prepared.assignments.iter();
        let assignment = assignments
            .find(|one| one.name == task.instance)
            .context("there is no such instance")?;
        let (mut meter, seed) = (assignment.meter(task.budget), task.seed);
        let (solution, reading, iterations) =
            match (&assignment.work, &solver.engine, solver.strategy()) {
                (Work::Selection(selection), Engine::Optimise(optimiser), _) => {
                    let (chosen, iterations) = selection.search(optimiser, seed, &mut meter);
                    (json!(chosen), meter.finish(), Some(iterations))
                }
                (Work::Front(selection, _), Engine::Pareto(pareto), _) => (
                    json!(selection.search_front(pareto, seed, &mut meter).selections()),
                    meter.finish(),
                    None,
                ),
                (Work::Own(problem), Engine::Optimise(optimiser), _) => {
                    let evaluate =
                        |solution: &Value| self.ask_the_problem(assignment, solution, task.budget);
                    let (best, iterations) =
                        problem.space.search(optimiser, seed, &mut meter, evaluate)?;
                    (best, meter.finish(), Some(iterations))
                }
                (Work::Function { unit, target, goals }, engine, Some(strategy)) => {
                    let tuning = if let Engine::Generate(_, tuning) = engine {
                        *tuning
                    } else {
                        Tuning::default()
                    };
                    let run = Measured {
                        attempt: Attempt {
                            goals: goals.clone(),
                            strategy,
                            seeding: solver.seeding,
                            tuning,
                            seed,
                        },
                        budget: task.budget,
                        enough: assignment.optimum.unwrap_or(goals.len() as f64),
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
}

fn broken(assignment: &PreparedInstance, Fault(_, reason): Fault) -> anyhow::Error {
    Exit::Error.because(
        format!("the program of the problem `{}` has failed: {reason}", assignment.name),
        r#"it must print {"ready": true}, and then a line such as {"value": 1.5} for each that it reads"#,
    )
}
