//! Runs a compiled test program.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::execute::{self, Failure, FailureKind, Setting};
use crate::os;
use crate::suite::{CHILD_VARIABLE, HANG_SECONDS};

pub struct TestBinary<'a> {
    program: PathBuf,
    setting: &'a Setting,
    /// libtest's name for each test, by its path without any `r#`.
    names: HashMap<String, String>,
}

pub enum Ran {
    Passed,
    Failed(Failure),
    /// The sandbox ended it.
    Refused,
}

impl<'a> TestBinary<'a> {
    pub fn new(program: PathBuf, setting: &'a Setting) -> Result<Self> {
        let listing = setting
            .test_command(&program)?
            .args(["--list", "--format=terse"])
            .stdin(Stdio::null())
            .output();
        let listing = listing.context("cannot run the generated tests")?.stdout;
        let listing = String::from_utf8_lossy(&listing);
        let names = listing.lines().filter_map(|line| line.strip_suffix(": test"));
        let names = names.map(|name| (name.replace("r#", ""), name.to_owned())).collect();
        Ok(Self { program, setting, names })
    }

    fn command(&self, paths: &[&str]) -> Result<Command> {
        let mut command = self.setting.test_command(&self.program)?;
        command.args(["--exact", "--include-ignored", "--color=never"]);
        command.args(paths.iter().map(|&path| self.names.get(path).map_or(path, String::as_str)));
        command.env(CHILD_VARIABLE, "1").env_remove("RUST_TEST_NOCAPTURE").stdin(Stdio::null());
        Ok(command)
    }

    /// A test runs without optimisation, so it gets longer than a call with probes did.
    fn timeout(&self) -> Duration {
        Duration::from_secs(HANG_SECONDS) + 2 * self.setting.limits.timeout
    }

    pub fn alone(&self, path: &str) -> Result<Ran> {
        let (status, output) = finish(self.command(&[path])?, self.timeout())?;
        let summary =
            output.rfind("\ntest result: ").map(|at| &output[at + 1..]).unwrap_or_default();
        Ok(match status {
            None => Ran::Failed(Failure::of(FailureKind::Hang)),
            Some(status) if os::was_refused(status) => Ran::Refused,
            Some(status)
                if status.success() && summary.starts_with("test result: ok. 1 passed") =>
            {
                Ran::Passed
            }
            Some(status) if status.code() != Some(101) || summary.is_empty() => {
                Ran::Failed(Failure::of_process(status, &output))
            }
            Some(_) if output.contains("left: Err(Timeout)") => {
                Ran::Failed(Failure::of(FailureKind::Hang))
            }
            Some(_) => Ran::Failed(Failure::of(FailureKind::Panic)),
        })
    }

    /// Runs tests that each pass alone in one process. Returns the indices of those that then fail.
    pub fn together(&self, paths: &[&str]) -> Result<Vec<usize>> {
        if paths.len() < 2 || self.pass_together(paths)? {
            return Ok(Vec::new());
        }
        // The shortest failing prefix ends in a test that an earlier one disturbs.
        let (mut good, mut bad) = (1, paths.len());
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            *if self.pass_together(&paths[..middle])? { &mut good } else { &mut bad } = middle;
        }
        let rest = [&paths[..good], &paths[bad..]].concat();
        let later = self.together(&rest)?.into_iter().map(|at| if at < good { at } else { at + 1 });
        Ok(later.chain([good]).collect())
    }

    /// In libtest's own order, then shuffled, and then many at once.
    fn pass_together(&self, paths: &[&str]) -> Result<bool> {
        for (seed, threads) in
            [(None, "1"), (Some("1"), "1"), (Some("2"), "1"), (Some("3"), "1"), (Some("4"), "8")]
        {
            let mut command = self.command(paths)?;
            command.args(["--test-threads", threads]);
            if let Some(seed) = seed {
                command.env("RUSTC_BOOTSTRAP", "1").args([
                    "-Zunstable-options",
                    "--shuffle-seed",
                    seed,
                ]);
            }
            let (status, output) = finish(command, self.timeout() * (1 + paths.len() as u32 / 16))?;
            if !status.is_some_and(|status| status.success())
                || !output.contains("\ntest result: ok.")
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The exit status, unless the time ran out, and the end of the output.
fn finish(mut command: Command, timeout: Duration) -> Result<(Option<ExitStatus>, String)> {
    let mut output = os::scratch_file()?;
    command.stdout(output.try_clone()?).stderr(output.try_clone()?);
    let mut child = command.spawn().context("cannot run the generated tests")?;
    let started = Instant::now();
    while child.try_wait()?.is_none() && started.elapsed() < timeout {
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)),
        );
    }
    let status = child.try_wait()?;
    if status.is_none() {
        os::kill(&mut child)?;
    }
    Ok((status, execute::tail(&mut output)))
}
