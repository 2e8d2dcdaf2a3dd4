//! Finds out what the kernel can enforce, and runs a test program under it.

use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};

use crate::os::{self, Sandbox};

/// The first argument of a process that confines itself, and then becomes the program that follows.
pub const CONFINE_ARGUMENT: &str = "--internal-confine";

/// Confinement cannot be undone, so it is tried in another process. The error says why it failed.
pub fn available() -> Result<Sandbox, String> {
    let try_it = || {
        Command::new(std::env::current_exe()?).arg(CONFINE_ARGUMENT).stdin(Stdio::null()).output()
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

/// Without a program to run, it prints what was enforced.
pub fn run_confined() -> Result<ExitCode> {
    let sandbox = os::confine(None)?;
    let mut words = std::env::args_os().skip(2);
    match words.next() {
        Some(program) => Err(os::become_program(Command::new(program).args(words)))
            .context("cannot run the tests"),
        None => {
            println!("{}", serde_json::to_string(&sandbox)?);
            Ok(ExitCode::SUCCESS)
        }
    }
}
