//! The side of an experiment that knows crates and processes: it prepares the instances, runs each
//! solver in a process of its own, and checks what that claims.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_experiment::protocol::{self, Answer, Claim, Message, Task};
use sbst_experiment::{
    Budget, Engine, Experiment, Fault, Finish, Meter, Reading, Runner, Solver, Status,
};

use super::host::Host;
use super::instances::{PreparedInstance, Setup, Work};
use super::process::SolverProcess;

/// The first argument of a built-in solver's process.
pub const SOLVER_ARGUMENT: &str = "--internal-solver";
/// A run is killed this long after its budget of time.
const GRACE: Duration = Duration::from_secs(5);

pub struct Bench<'a> {
    experiment: &'a Experiment,
    prepared: &'a Setup,
    /// The file from which a built-in solver's process reads the setup. Without one, those
    /// solvers run in this process.
    setup: Option<&'a Path>,
    /// The host checks every claim, in workers that no solver's process has used.
    host: Host<'a>,
    processes: Vec<Option<SolverProcess>>,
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
            (Engine::External { command: words, .. }, _) => {
                let mut command = Command::new(if words[0].contains(std::path::is_separator) {
                    folder.join(&words[0])
                } else {
                    words[0].clone().into()
                });
                command.args(&words[1..]).current_dir(folder);
                Some(command)
            }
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
            (None, Some(command)) => SolverProcess::start(command)?,
            (None, None) => {
                let started = Instant::now();
                let claim = self
                    .host
                    .solve(own, task)
                    .map_err(|error| Fault(Status::Crashed, format!("{error:#}")));
                return Ok(claim.map(|claim| (claim, started.elapsed())));
            }
        };
        Ok(process.and_then(|mut process| {
            let started = Instant::now();
            let claim = converse(&mut process, own, assignment, task)?;
            self.processes[solver] = Some(process);
            Ok((claim, started.elapsed()))
        }))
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
            instance: assignment.instance.name.clone(),
            path: assignment.path.clone(),
            size: assignment.size(),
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
        let objection = match self.host.value_of(assignment, &solution)? {
            Err(reason) => format!("its solution is not valid: {reason}"),
            Ok(found) if found != value => {
                format!("it claims a value of {value}, but its solution has {found}")
            }
            Ok(_) if value > reading.best() => {
                "its solution is better than any that it had evaluated".into()
            }
            Ok(_) => {
                let solution = matches!(assignment.work, Work::Selection(_))
                    .then(|| serde_json::from_value(solution).ok())
                    .flatten();
                return Ok(Ok(Finish {
                    value,
                    reading,
                    iterations,
                    seconds: time.as_secs_f64(),
                    solution,
                }));
            }
        };
        Ok(Err(Fault(Status::Invalid, objection)))
    }
}

/// Hands out a task, and evaluates for the solver until it makes its claim.
fn converse(
    process: &mut SolverProcess,
    solver: &Solver,
    assignment: &PreparedInstance,
    task: &Task,
) -> Result<Claim, Fault> {
    let mut meter = Meter::start(task.budget, assignment.instance.optimum);
    process.begin(Duration::from_secs_f64(task.budget.max_seconds) + GRACE);
    process.send(task)?;
    loop {
        let answer = match (process.receive()?, &assignment.work) {
            (Message::Claim(claim), _) if solver.strategy().is_some() => return Ok(claim),
            (Message::Claim(claim), _) => {
                return Ok(Claim { reading: Some(meter.finish()), ..claim });
            }
            (Message::Evaluate { .. }, _) if meter.count().is_err() => Answer::Stop { stop: true },
            (Message::Evaluate { evaluate }, Work::Selection(selection)) => {
                let refused = |reason| {
                    Fault(
                        Status::Invalid,
                        format!("what it asks to evaluate is not valid: {reason}"),
                    )
                };
                let (value, feasible) = selection.evaluate(&evaluate).map_err(refused)?;
                meter.offer(if feasible { value } else { 0 });
                Answer::Value { value, feasible }
            }
            _ => {
                return Err(Fault(
                    Status::Invalid,
                    "it says `ready` in the middle of a run".into(),
                ));
            }
        };
        process.send(&answer)?;
    }
}
