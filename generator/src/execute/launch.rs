//! Starts the processes that run the user's code, and confines a test program.

use std::io::Seek;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};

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

/// The paths to hide come on standard input. Without a program to run, it prints what was enforced.
pub fn run_confined() -> Result<ExitCode> {
    let mut words = std::env::args_os().skip(2);
    let Some(program) = words.next().map(PathBuf::from) else {
        println!("{}", serde_json::to_string(&os::confine_program(&[], Path::new("/"))?)?);
        return Ok(ExitCode::SUCCESS);
    };
    // Reading the paths leaves standard input at its end, so the tests find it empty.
    let hidden: Vec<PathBuf> = protocol::receive(&mut std::io::stdin())?;
    // The program's neighbours are the libraries that cargo built for it.
    let built = program.ancestors().nth(2).unwrap_or(&program);
    os::confine_program(&hidden, built)?;
    Err(os::become_program(Command::new(&program).args(words))).context("cannot run the tests")
}

/// The first argument of a worker process.
pub const WORKER_ARGUMENT: &str = "--internal-worker";

/// A command that runs a test program, confined. It ends with the thread that starts it.
pub fn test_command(setup: &RunSetup, program: &Path) -> std::io::Result<Command> {
    let mut command = match setup.is_confined {
        true => isolated_command(setup, &std::env::current_exe()?),
        false => isolated_command(setup, program),
    };
    if setup.is_confined {
        // The list may be longer than a command line.
        let mut hidden = os::scratch_file()?;
        protocol::send(&mut hidden, &setup.hidden)?;
        hidden.rewind()?;
        command.arg(CONFINE_ARGUMENT).arg(program).stdin(hidden);
    } else {
        command.stdin(Stdio::null());
    }
    os::tie_to_this_thread(&mut command);
    Ok(command)
}

pub fn isolated_command(setup: &RunSetup, program: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(&setup.folder).env_clear().envs(setup.environment.iter().cloned());
    os::isolate(&mut command, setup.limits.memory_bytes);
    command
}
