//! Finds the sandbox that this machine has, and proves that it refuses a write.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Result, ensure};

use crate::model::Sandbox;
use crate::os;
use crate::progress::Logged;

/// The first argument of a process that tries the sandbox.
pub const TRIAL_ARGUMENT: &str = "--internal-trial";
const PORTABLE_ARGUMENT: &str = "portable";

/// A file that this process could write before it was confined.
pub struct Canary(PathBuf);

impl Canary {
    pub fn new(path: PathBuf) -> Result<Self> {
        Self::open(&path)?;
        Ok(Self(path))
    }

    fn open(path: &Path) -> std::io::Result<File> {
        File::options().write(true).create(true).truncate(false).open(path)
    }

    pub fn prove_out_of_reach(self) -> Result<()> {
        ensure!(Self::open(&self.0).is_err(), "this system lets a confined process change a file");
        Ok(())
    }
}

/// Confinement cannot be undone, so it is tried in another process. The error says why it failed.
pub fn available_sandbox(is_portable: bool) -> Result<Sandbox, String> {
    // With no temporary folder, the proof is left to the workers.
    let canary = tempfile::NamedTempFile::with_prefix("sbst-").map(|it| it.into_temp_path());
    let try_it = || {
        let mut trial = Command::new(std::env::current_exe()?);
        trial.args([TRIAL_ARGUMENT, if is_portable { PORTABLE_ARGUMENT } else { "native" }]);
        trial.args(canary.as_deref()).stdin(Stdio::null()).logged_output()
    };
    let output = try_it().map_err(|error| error.to_string())?;
    let has_held = output.status.success() || os::was_refused(output.status);
    serde_json::from_slice(&output.stdout).ok().filter(|_| has_held).ok_or_else(|| {
        let said = String::from_utf8_lossy(&output.stderr);
        let first = said.lines().next().unwrap_or("the trial process was killed");
        first.trim_start_matches("error: ").to_owned()
    })
}

/// Prints what is enforced, and then tries to write. Under seccomp that ends the process.
pub fn try_sandbox() -> Result<ExitCode> {
    os::limit_this_process(1 << 30);
    let mut words = std::env::args_os().skip(2);
    let is_portable = words.next().is_some_and(|word| word == PORTABLE_ARGUMENT);
    let canary = words.next().map(|path| Canary::new(path.into())).transpose()?;
    println!("{}", serde_json::to_string(&os::try_sandbox(is_portable)?)?);
    canary.map(Canary::prove_out_of_reach).transpose()?;
    Ok(ExitCode::SUCCESS)
}
