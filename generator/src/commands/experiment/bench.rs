//! The side of an experiment that knows crates and processes: it prepares the instances, runs each
//! solver in a process of its own, and checks what that claims.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_experiment::protocol::{self, Answer, Claim, Message, Task};
use sbst_experiment::{Budget, Engine, Experiment, Fault, Finish, Reading, Runner, Solver, Status};

use super::host::Host;
use super::instances::{PreparedInstance, Setup};
use super::process::{GRACE, Program, command_in};
use super::tally::Tally;

/// The first argument of a built-in solver's process.
pub const SOLVER_ARGUMENT: &str = "--internal-solver";

pub struct Bench<'a> {
    experiment: &'a Experiment,
    prepared: &'a Setup,
    /// The file from which a built-in solver's process reads the setup. Without one, those
    /// solvers run in this process.
    setup: Option<&'a Path>,
    /// The host checks every claim, in workers that no solver's process has used.
    host: Host<'a>,
    processes: Vec<Option<Program>>,
}

impl<'a> Bench<'a> {
    pub fn new(
        experiment: &'a Experiment,
        prepared: &'a Setup,
        setup: Option<&'a Path>,
    ) -> Result<Self> {
        let processes = experiment.solvers.iter().map(|_| None).collect();
        Ok(Self { experiment, prepared, setup, host: Host::new(prepared)?, processes })
    }

    fn command(&self, at: usize) -> Result<Option<Command>> {
        let folder = &self.experiment.folder;
        Ok(match (&self.experiment.solvers[at].engine, self.setup) {
            (Engine::External { command, .. }, _) => Some(command_in(folder, command)),
            (_, Some(setup)) => {
                let mut command = Command::new(std::env::current_exe()?);
                command.arg(SOLVER_ARGUMENT).arg(setup).arg(at.to_string());
                Some(command)
            }
            (_, None) => None,
        })
    }

    /// Gives a task to a solver. Returns its claim, and how long the solver took.
    fn ask(
        &mut self,
        solver: usize,
        assignment: &PreparedInstance,
        task: &Task,
    ) -> Result<Result<(Claim, Duration), Fault>> {
        let own = &self.experiment.solvers[solver];
        let process = match (self.processes[solver].take(), self.command(solver)?) {
            (Some(process), _) => Ok(process),
            (None, Some(command)) => Program::start(command)?,
            (None, None) => {
                let started = Instant::now();
                let claim = self
                    .host
                    .solve(own, task)
                    .map_err(|error| Fault(Status::Crashed, format!("{error:#}")));
                return Ok(claim.map(|claim| (claim, started.elapsed())));
            }
        };
        let mut process = match process {
            Ok(process) => process,
            Err(fault) => return Ok(Err(fault)),
        };
        let started = Instant::now();
        let claim =
            converse(&mut process, own, Tally::new(&self.host, assignment, task.budget), task)?;
        self.processes[solver] = claim.is_ok().then_some(process);
        Ok(claim.map(|claim| (claim, started.elapsed())))
    }
}

impl Runner for Bench<'_> {
    fn run(
        &mut self,
        solver: usize,
        instance: usize,
        seed: u64,
        budget: Budget,
    ) -> Result<Result<Finish, Fault>> {
        let assignment = &self.prepared.assignments[instance];
        let task = Task {
            format: protocol::FORMAT,
            instance: assignment.name.clone(),
            path: assignment.path.clone(),
            size: assignment.size(),
            space: self.experiment.solvers[solver]
                .is_external()
                .then(|| self.host.space(assignment))
                .flatten(),
            seed,
            budget,
            parameters: self.experiment.solvers[solver].parameters(),
        };
        let (Claim { solution, value, iterations, reading }, time) =
            match self.ask(solver, assignment, &task)? {
                Ok(answer) => answer,
                Err(fault) => return Ok(Err(fault)),
            };
        let reading: Reading = reading.unwrap_or_default();
        let tally = Tally::new(&self.host, assignment, budget);
        let objection =
            match tally.check(solution, self.experiment.solvers[solver].is_external())? {
                Err(reason) => format!("its solution is not valid: {reason}"),
                Ok(found) if found.value != value => {
                    format!("it claims a value of {value}, but its solution has {}", found.value)
                }
                Ok(_) if value > reading.best() || (value != 0.0 && reading.trace.is_empty()) => {
                    "its solution is better than any that it had evaluated".into()
                }
                Ok(found) => {
                    return Ok(Ok(Finish {
                        reading,
                        iterations,
                        seconds: time.as_secs_f64(),
                        ..found
                    }));
                }
            };
        Ok(Err(Fault(Status::Invalid, objection)))
    }
}

/// Hands out a task, and evaluates for the solver until it makes its claim. An outer error is not the solver's.
fn converse(
    process: &mut Program,
    solver: &Solver,
    mut tally: Tally,
    task: &Task,
) -> Result<Result<Claim, Fault>> {
    let mut meter = tally.assignment.meter(task.budget);
    process.begin(Duration::from_secs_f64(task.budget.max_seconds) + GRACE);
    let mut sent = process.send(task);
    loop {
        let invalid = |reason| Ok(Err(Fault(Status::Invalid, reason)));
        let answer = match sent.and_then(|()| process.receive()) {
            Err(fault) => return Ok(Err(fault)),
            Ok(Message::Claim(claim)) if !solver.is_external() => return Ok(Ok(claim)),
            Ok(Message::Claim(claim)) => {
                return Ok(Ok(Claim { reading: Some(meter.finish()), ..claim }));
            }
            Ok(Message::Ready { .. }) => {
                return invalid("it says `ready` in the middle of a run".into());
            }
            Ok(Message::Evaluate { .. }) if meter.count().is_err() => Answer::Stop { stop: true },
            Ok(Message::Evaluate { evaluate }) => match tally.evaluate(&evaluate)? {
                Ok(evaluated) => Answer::Value(evaluated),
                Err(reason) => {
                    return invalid(format!("what it asks to evaluate is not valid: {reason}"));
                }
            },
        };
        tally.value().into_iter().for_each(|value| meter.offer(value));
        sent = process.send(&answer);
    }
}
