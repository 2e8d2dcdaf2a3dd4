//! Starts the processes that run the user's code, and confines a test program.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sbst::setup::{Import, Package, Setup};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::protocol;
use crate::error::Exit;
use crate::model::{RunSetup, Sandbox};
use crate::progress::Logged;
use crate::{os, util};

/// The first argument of a process that confines itself, and then becomes the program that follows.
pub const CONFINE_ARGUMENT: &str = "--internal-confine";

/// Whether a sandbox can keep the changes of a test to its own temporary folder.
pub fn has_scratch(sandbox: Sandbox) -> bool {
    os::has_scratch(sandbox) && scratch_folder().is_ok()
}

/// A new folder whose path has no link in it.
pub fn scratch_folder() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("sbst-").tempdir_in(dunce::canonicalize(std::env::temp_dir())?)
}

/// What a process needs to know before it becomes a test program.
#[derive(Serialize, Deserialize)]
struct Confinement {
    parent: u32,
    memory_bytes: u64,
    sandbox: Sandbox,
    hidden: Vec<PathBuf>,
    scratch: Option<PathBuf>,
}

/// The [`Confinement`] comes on standard input. Whatever follows it is for the program's guard.
pub fn run_confined() -> Result<ExitCode> {
    let mut words = std::env::args_os().skip(2);
    let program = PathBuf::from(words.next().unwrap_or_default());
    let Confinement { parent, memory_bytes, sandbox, hidden, scratch } =
        protocol::receive(&mut os::standard_input()?)?;
    os::end_with_parent(parent)?;
    os::limit_this_process(memory_bytes);
    if sandbox.is_confined() {
        // The program's neighbours are the libraries that cargo built for it.
        let neighbours = program.ancestors().nth(2).unwrap_or(&program);
        os::confine_program(sandbox, &hidden, neighbours, scratch.as_deref())?;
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
    sandbox: Sandbox,
    /// The program's standard input, which it has read to the end before any test starts.
    input: File,
}

impl TestCommand {
    pub fn new(setup: &RunSetup, program: &Path) -> Result<Self> {
        let scratch = setup.has_scratch.then(scratch_folder).transpose()?;
        let confinement = Confinement {
            parent: std::process::id(),
            memory_bytes: setup.limits.memory_bytes,
            sandbox: setup.sandbox,
            hidden: setup.hidden.clone(),
            scratch: scratch.as_ref().map(|it| it.path().into()),
        };
        // The list of paths may be longer than a command line.
        let mut input = os::memory_file()?;
        protocol::send(&mut input, &confinement)?;
        if setup.sandbox.has_guard() {
            input.write_all(&runtime_setup(setup, program, confinement.scratch)?)?;
        }
        input.rewind()?;
        let mut command = helper_command(setup, CONFINE_ARGUMENT)?;
        command.arg(program).stdin(input.try_clone()?);
        command.envs(scratch.iter().map(|it| ("TMPDIR", it.path())));
        Ok(Self { command, scratch, sandbox: setup.sandbox, input })
    }

    /// The exit status, unless the time runs out first. A program that passes, but leaves something in
    /// its temporary folder, counts as refused.
    pub fn run(mut self, timeout: Duration) -> Result<Option<ExitStatus>> {
        let mut run = || os::wait_at_most(&mut self.command.logged_spawn()?, timeout);
        let status = match &self.scratch {
            Some(scratch) if self.sandbox.has_seccomp() => os::watch_changes(scratch.path(), run),
            _ => run(),
        }?;
        if !status.is_some_and(|status| status.success()) {
            return Ok(status);
        }
        let is_unread = self.input.stream_position()? < self.input.metadata()?.len();
        ensure!(!is_unread, "sbst's guard has not started in a test program");
        let is_untidy =
            self.scratch.is_some_and(|it| it.path().read_dir().is_ok_and(|it| it.count() > 0));
        Ok(if is_untidy { Some(os::refusal()) } else { status })
    }
}

/// What the runtime needs to know in a library or a test program, which is this `file`.
pub fn runtime_setup(setup: &RunSetup, file: &Path, scratch: Option<PathBuf>) -> Result<Vec<u8>> {
    let imports = os::imports_of(file)?;
    if setup.sandbox.has_guard() && imports.iter().any(Import::is_rusts) {
        return Err(Exit::Error.because(
            "the crate links Rust code as a shared library, whose calls of the system sbst cannot see",
            "turn off the feature or the `dylib` crate type that does so, or give --no-sandbox",
        ));
    }
    let package = || Package { folder: util::real(&setup.folder), hidden: setup.hidden.clone() };
    Ok(Setup { imports, scratch, guard: setup.sandbox.has_guard().then(package) }.encode())
}

/// A command that starts a copy of this program in some `role`, in the user's code's surroundings.
pub fn helper_command(setup: &RunSetup, role: &str) -> io::Result<Command> {
    let mut command = Command::new(std::env::current_exe()?);
    command.current_dir(&setup.folder).env_clear().envs(setup.environment.iter().cloned());
    os::in_own_group(&mut command).arg(role);
    Ok(command)
}
