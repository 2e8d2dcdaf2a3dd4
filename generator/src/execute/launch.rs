//! Starts the processes that run the user's code, and confines a test program.

use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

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

/// Whether a sandbox can keep the changes of a test to its own temporary folder.
pub fn has_scratch(sandbox: Sandbox) -> bool {
    sandbox == Sandbox::SeccompAndLandlock && os::can_watch_changes() && scratch_folder().is_ok()
}

/// A new folder whose path has no link in it.
pub fn scratch_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("sbst-").tempdir_in(std::env::temp_dir().canonicalize()?)
}

/// What a process needs to know before it becomes a test program.
#[derive(Serialize, Deserialize)]
struct Confinement {
    parent: u32,
    memory_bytes: u64,
    /// The paths to hide, unless there is no sandbox.
    hidden: Option<Vec<PathBuf>>,
    scratch: Option<PathBuf>,
}

/// The [`Confinement`] comes on standard input. Without a program to run, it prints what was enforced.
pub fn run_confined() -> Result<ExitCode> {
    let mut words = std::env::args_os().skip(2);
    let Some(program) = words.next().map(PathBuf::from) else {
        println!("{}", serde_json::to_string(&os::confine_program(&[], Path::new("/"), None)?)?);
        return Ok(ExitCode::SUCCESS);
    };
    // Reading it leaves standard input at its end, so the tests find it empty.
    let Confinement { parent, memory_bytes, hidden, scratch } =
        protocol::receive(&mut std::io::stdin())?;
    os::end_with_parent(parent)?;
    os::limit_this_process(memory_bytes);
    if let Some(hidden) = hidden {
        // The program's neighbours are the libraries that cargo built for it.
        let neighbours = program.ancestors().nth(2).unwrap_or(&program);
        os::confine_program(&hidden, neighbours, scratch.as_deref())?;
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
pub struct TestCommand {
    pub command: Command,
    /// What the program has for the system's temporary folder.
    scratch: Option<TempDir>,
}

impl TestCommand {
    pub fn new(setup: &RunSetup, program: &Path) -> io::Result<Self> {
        let scratch = setup.has_scratch.then(scratch_folder).transpose()?;
        let confinement = Confinement {
            parent: std::process::id(),
            memory_bytes: setup.limits.memory_bytes,
            hidden: setup.is_confined.then(|| setup.hidden.clone()),
            scratch: scratch.as_ref().map(|it| it.path().into()),
        };
        // The list of paths may be longer than a command line.
        let mut input = os::memory_file()?;
        protocol::send(&mut input, &confinement)?;
        input.rewind()?;
        let mut command = helper_command(setup, CONFINE_ARGUMENT)?;
        command.arg(program).stdin(input).envs(scratch.iter().map(|it| ("TMPDIR", it.path())));
        Ok(Self { command, scratch })
    }

    /// The exit status, unless the time runs out first.
    pub fn run(mut self, timeout: Duration) -> io::Result<Option<ExitStatus>> {
        let mut run = || os::wait_at_most(&mut self.command.logged_spawn()?, timeout);
        match &self.scratch {
            Some(scratch) => os::watch_changes(scratch.path(), run),
            None => run(),
        }
    }
}

/// A command that starts a copy of this program in some `role`, in the user's code's surroundings.
pub fn helper_command(setup: &RunSetup, role: &str) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.current_dir(&setup.folder).env_clear().envs(setup.environment.iter().cloned());
    os::in_own_group(&mut command).arg(role);
    Ok(command)
}
