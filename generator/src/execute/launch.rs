//! Starts the processes that run the user's code, and confines a test program.

use std::io::Seek;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::protocol;
use crate::model::{RunSetup, Sandbox};
use crate::os;
use crate::progress::Logged;

/// The first argument of a process that confines itself, and then becomes the program that follows.
pub const CONFINE_ARGUMENT: &str = "--internal-confine";

/// Confinement cannot be undone, so it is tried in another process. The error says why it failed.
pub fn available_sandbox() -> Result<Sandbox, String> {
    let try_it = || {
        Command::new(std::env::current_exe()?)
            .arg(CONFINE_ARGUMENT)
            .stdin(Stdio::null())
            .logged_output()
    };
    let output = try_it().map_err(|error| error.to_string())?;
    serde_json::from_slice(&output.stdout).map_err(|_| {
        let said = String::from_utf8_lossy(&output.stderr);
        said.lines()
            .next()
            .unwrap_or("the trial process was killed")
            .trim_start_matches("error: ")
            .to_owned()
    })
}

/// What a process needs to know before it becomes a test program.
#[derive(Serialize, Deserialize)]
struct Confinement {
    parent: u32,
    memory_bytes: u64,
    /// The paths to hide, unless there is no sandbox.
    hidden: Option<Vec<PathBuf>>,
}

/// The [`Confinement`] comes on standard input. Without a program to run, it prints what was enforced.
pub fn run_confined() -> Result<ExitCode> {
    let mut words = std::env::args_os().skip(2);
    let Some(program) = words.next().map(PathBuf::from) else {
        println!("{}", serde_json::to_string(&os::confine_program(&[], Path::new("/"))?)?);
        return Ok(ExitCode::SUCCESS);
    };
    // Reading it leaves standard input at its end, so the tests find it empty.
    let Confinement { parent, memory_bytes, hidden } = protocol::receive(&mut std::io::stdin())?;
    os::end_with_parent(parent)?;
    os::limit_this_process(memory_bytes);
    if let Some(hidden) = hidden {
        // The program's neighbours are the libraries that cargo built for it.
        os::confine_program(&hidden, program.ancestors().nth(2).unwrap_or(&program))?;
    }
    Err(os::become_program(Command::new(&program).args(words))).context("cannot run the tests")
}

/// The first argument of a worker process.
pub const WORKER_ARGUMENT: &str = "--internal-worker";

/// The first argument of a process that prepares for a sandbox, and then becomes a worker.
pub const PREPARE_ARGUMENT: &str = "--internal-prepare";

/// The C library takes its first random bytes before `main`, so the worker must be a new program.
pub fn prepare_worker() -> Result<ExitCode> {
    os::expose_random_calls()?;
    let mut worker = Command::new(std::env::current_exe()?);
    worker.arg(WORKER_ARGUMENT).args(std::env::args_os().skip(2));
    Err(os::become_program(&mut worker)).context("cannot start a worker")
}

/// A command that runs a test program, confined. It ends with the thread that starts it.
pub fn test_command(setup: &RunSetup, program: &Path) -> std::io::Result<Command> {
    let confinement = Confinement {
        parent: std::process::id(),
        memory_bytes: setup.limits.memory_bytes,
        hidden: setup.is_confined.then(|| setup.hidden.clone()),
    };
    // The list of paths may be longer than a command line.
    let mut input = os::scratch_file()?;
    protocol::send(&mut input, &confinement)?;
    input.rewind()?;
    let mut command = helper_command(setup, CONFINE_ARGUMENT)?;
    command.arg(program).stdin(input);
    Ok(command)
}

/// A command that starts a copy of this program in some `role`, in the user's code's surroundings.
pub fn helper_command(setup: &RunSetup, role: &str) -> std::io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.current_dir(&setup.folder).env_clear().envs(setup.environment.iter().cloned());
    os::in_own_group(&mut command).arg(role);
    Ok(command)
}
