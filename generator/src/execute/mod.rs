//! Stage 6: runs the user's code, in worker processes that may die.
//!
//! A worker loads the instrumented library and runs the algorithms in its own address space, so
//! nothing is spawned or serialised for an evaluation. The current input is in shared memory.
//! After a crash the job is run again in a fresh worker, which is told that input's result.

mod examiner;
pub mod explore;
mod failure;
mod library;
mod mutation;
mod observation;
mod pacing;
mod problem;
mod process;
mod protocol;
mod rerun;
mod sandbox;
mod search;
mod shared;
mod shrink;
mod study;
mod supervisor;
mod worker;
mod workers;

use std::io::Seek;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use failure::{Failure, FailureKind, PanicPlace};
pub use mutation::{Laboratory, Shrinking};
pub use observation::{Observation, Outcome};
pub use pacing::Pacing;
pub use problem::problem;
pub use process::{describe, tail};
pub use protocol::{Examination, Witnesses};
pub use rerun::{Hazard, Reruns};
pub use sandbox::{CONFINE_ARGUMENT, available as available_sandbox, run_confined};
pub use search::{SearchSettings, Searched, search};
pub use study::{Attempted, Measured};
pub use supervisor::Pool;
pub use worker::serve;

/// The first argument of a worker process.
pub const WORKER_ARGUMENT: &str = "--internal-worker";

/// What one call of the user's code may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// Calls and loop turns.
    pub steps: u64,
    /// The backstop for code that blocks, or loops where there are no probes.
    pub timeout: Duration,
    pub memory_bytes: u64,
    pub pacing: Pacing,
}

/// Where and how the user's code runs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Setting {
    pub library: PathBuf,
    /// The package's root, as under `cargo test`.
    pub folder: PathBuf,
    /// All the variables that it gets.
    pub environment: Vec<(String, String)>,
    /// The files and folders that it must not read.
    pub hidden: Vec<PathBuf>,
    pub limits: Limits,
    pub is_confined: bool,
}

impl Setting {
    /// A command that runs a test program, confined. It ends with the thread that starts it.
    pub fn test_command(&self, program: &Path) -> std::io::Result<Command> {
        let mut command = match self.is_confined {
            true => self.command(&std::env::current_exe()?),
            false => self.command(program),
        };
        if self.is_confined {
            // The list may be longer than a command line.
            let mut hidden = crate::os::scratch_file()?;
            protocol::send(&mut hidden, &self.hidden)?;
            hidden.rewind()?;
            command.arg(CONFINE_ARGUMENT).arg(program).stdin(hidden);
        } else {
            command.stdin(Stdio::null());
        }
        crate::os::tie_to_this_thread(&mut command);
        Ok(command)
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).env_clear().envs(self.environment.iter().cloned());
        crate::os::isolate(&mut command, self.limits.memory_bytes);
        command
    }
}
