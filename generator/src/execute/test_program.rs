//! Runs a compiled test program.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::death::{self, failure_of_process};
use super::launch::TestCommand;
use crate::error::Exit;
use crate::model::{CHILD_VARIABLE, Failure, FailureKind, HANG_SECONDS, PanicPlace, RunSetup};
use crate::{os, util};

/// Code may flood its output, of which only the end matters.
const MOST_OUTPUT: u64 = 16 << 20;
/// Listing runs no test, but it does run the constructors of the user's code.
const LONGEST_LISTING: Duration = Duration::from_secs(20);

pub struct TestProgram<'a> {
    program: PathBuf,
    setup: &'a RunSetup,
    /// libtest's name for each test, by its path without any `r#`.
    names: BTreeMap<String, String>,
}

pub enum Ran {
    Passed,
    Failed(Failure),
    /// The sandbox ended the test.
    Refused,
}

impl<'a> TestProgram<'a> {
    pub fn new(program: PathBuf, setup: &'a RunSetup) -> Result<Self> {
        let names = list(&program, setup, None)?
            .into_iter()
            .map(|name| (name.replace("r#", ""), name))
            .collect();
        Ok(Self { program, setup, names })
    }

    /// The path of each test, and whether it is ignored.
    pub fn tests(&self) -> Result<Vec<(&str, bool)>> {
        let ignored = list(&self.program, self.setup, Some("--ignored"))?;
        Ok(self.names.iter().map(|(path, name)| (path.as_str(), ignored.contains(name))).collect())
    }

    pub(super) fn command(&self, paths: &[&str]) -> Result<TestCommand> {
        let mut tests = TestCommand::new(self.setup, &self.program)?;
        let names = paths.iter().map(|&path| self.names.get(path).map_or(path, String::as_str));
        tests.command.args(["--exact", "--include-ignored", "--color=never"]).args(names);
        tests.command.env(CHILD_VARIABLE, "1");
        Ok(tests)
    }

    /// A test runs without optimisation, so it gets longer than a call with probes did.
    pub(super) fn timeout(&self) -> Duration {
        Duration::from_secs(HANG_SECONDS) + 2 * self.setup.limits.timeout
    }

    /// Runs a test in a process of its own, with this many times the usual timeout. Returns how it
    /// ended, and what it wrote.
    pub fn alone(&self, path: &str, patience: u32) -> Result<(Ran, Vec<u8>)> {
        Self::run_one(self.command(&[path])?, self.timeout() * patience)
    }

    /// How a test ends in a process of its own, unless the `end` comes before it or its timeout.
    pub fn alone_until(&self, path: &str, end: Option<Instant>) -> Result<Option<Ran>> {
        let left = end.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()));
        if left.is_zero() {
            return Ok(None);
        }
        let (ran, _) = Self::run_one(self.command(&[path])?, self.timeout().min(left))?;
        Ok((left >= self.timeout() || !util::has_passed(end)).then_some(ran))
    }

    /// The places in the backtrace of a test that panics, from the innermost.
    pub fn backtrace(&self, path: &str) -> Result<Vec<PanicPlace>> {
        let mut test = self.command(&[path])?;
        test.command.arg("--nocapture").env("RUST_BACKTRACE", "1");
        let (_, output) = finish(test, self.timeout() + LONGEST_LISTING)?;
        let output = String::from_utf8_lossy(&output);
        let frames = output.rsplit_once("stack backtrace:").map_or("", |(_, frames)| frames);
        Ok(frames.lines().filter_map(|line| place_in(line.trim().strip_prefix("at ")?)).collect())
    }

    pub(super) fn run_one(mut test: TestCommand, timeout: Duration) -> Result<(Ran, Vec<u8>)> {
        test.command.arg("--nocapture");
        let started = Instant::now();
        let (status, bytes) = finish(test, timeout)?;
        let output = String::from_utf8_lossy(&bytes);
        let summary =
            output.rfind("\ntest result: ").map(|at| &output[at + 1..]).unwrap_or_default();
        // A macro may give a test the attribute twice, and so two runs.
        let has_passed =
            summary.strip_prefix("test result: ok. ").is_some_and(|it| !it.starts_with('0'));
        let ran = match status {
            None => Ran::Failed(Failure::of(FailureKind::Hang)),
            Some(status) if os::was_refused(status) => Ran::Refused,
            Some(status) if status.success() && has_passed => Ran::Passed,
            Some(status) if status.code() != Some(101) || summary.is_empty() => {
                Ran::Failed(failure_of_process(status, &output))
            }
            Some(_) => Ran::Failed(match panic_in(&output) {
                Some(panic) if is_a_wait_that_ran_out(&panic, started.elapsed()) => {
                    Failure::of(FailureKind::Hang)
                }
                panic => panic.unwrap_or_else(|| Failure::of(FailureKind::Panic)),
            }),
        };
        Ok((ran, bytes))
    }

    /// Runs tests that each pass alone in one process. Returns the indices of those that then fail.
    pub fn together(&self, paths: &[&str], jobs: usize) -> Result<Vec<usize>> {
        if paths.len() < 2 || self.pass_together(paths, jobs)? {
            return Ok(Vec::new());
        }
        // The shortest failing prefix ends in a test that an earlier one disturbs.
        let mut good = 1;
        let mut bad = paths.len();
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            *if self.pass_together(&paths[..middle], jobs)? { &mut good } else { &mut bad } =
                middle;
        }
        let rest = [&paths[..good], &paths[bad..]].concat();
        let later =
            self.together(&rest, jobs)?.into_iter().map(|at| if at < good { at } else { at + 1 });
        Ok(later.chain([good]).collect())
    }

    /// Whether these tests pass in one process, or in a few if there are very many.
    pub fn pass(&self, paths: &[&str], adjust: impl Fn(&mut Command)) -> Result<bool> {
        for paths in paths.chunks(os::MOST_ARGUMENTS) {
            let mut tests = self.command(paths)?;
            adjust(&mut tests.command);
            let (status, output) = finish(tests, self.timeout() * (1 + paths.len() as u32 / 16))?;
            let is_ok = String::from_utf8_lossy(&output).contains("\ntest result: ok.");
            if !is_ok || !status.is_some_and(|status| status.success()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the tests pass in one process: in libtest's own order, then shuffled, and then many
    /// at once.
    fn pass_together(&self, paths: &[&str], jobs: usize) -> Result<bool> {
        let in_turn = |(): &mut (), seed| self.pass_in_order(paths, seed, "1");
        let seeds = vec![None, Some("1"), Some("2"), Some("3")];
        for passed in util::in_parallel(&mut vec![(); jobs], seeds, in_turn) {
            if !passed? {
                return Ok(false);
            }
        }
        // This run has the cores to itself, so that its tests do overlap.
        self.pass_in_order(paths, Some("4"), "8")
    }

    fn pass_in_order(&self, paths: &[&str], seed: Option<&str>, threads: &str) -> Result<bool> {
        self.pass(paths, |command| {
            command.args(["--test-threads", threads]);
            if let Some(seed) = seed {
                command.env("RUSTC_BOOTSTRAP", "1");
                command.args(["-Zunstable-options", "--shuffle-seed", seed]);
            }
        })
    }
}

fn list(program: &Path, setup: &RunSetup, filter: Option<&str>) -> Result<Vec<String>> {
    let mut tests = TestCommand::new(setup, program)?;
    tests.command.args(["--list", "--format=terse"]).args(filter);
    let (status, listing) = finish(tests, LONGEST_LISTING)?;
    let listing = String::from_utf8_lossy(&listing);
    let ending = match status {
        Some(status) if status.success() => None,
        Some(status) if os::was_refused(status) => {
            Some("tries something that the sandbox forbids".into())
        }
        Some(status) => Some(format!("ends with {status}")),
        None => Some(format!("takes over {} s", LONGEST_LISTING.as_secs())),
    };
    if let Some(ending) = ending {
        return Err(Exit::Error.because(
            format!(
                "a test program {ending} before it has listed its tests\n{}",
                listing.trim_end()
            )
            .trim_end(),
            "check that `cargo test -- --list` works, and what runs before `main`",
        ));
    }
    Ok(listing.lines().filter_map(|line| line.strip_suffix(": test")).map(String::from).collect())
}

/// Whether a panic is that with which the test of a hang stops waiting. An assertion on an error of
/// the user's may read the same, but comes sooner.
fn is_a_wait_that_ran_out(panic: &Failure, after: Duration) -> bool {
    let sides = "  left: Err(Timeout)\n right: Ok(())";
    after.as_secs() >= HANG_SECONDS && panic.message.as_ref().is_some_and(|it| it.contains(sides))
}

/// The last panic that a test program printed.
pub fn panic_in(output: &str) -> Option<Failure> {
    let (_, rest) = output.rsplit_once(" panicked at ")?;
    let (place, message) = rest.split_once(":\n")?;
    let message = message.split("\nnote: run with").next().map(String::from);
    Some(Failure { kind: FailureKind::Panic, message, place: Some(place_in(place)?) })
}

fn place_in(text: &str) -> Option<PanicPlace> {
    let mut parts = text.rsplitn(3, ':');
    let column = parts.next()?.parse().ok()?;
    let line = parts.next()?.parse().ok()?;
    Some(PanicPlace { file: parts.next()?.into(), line, column })
}

/// The exit status, unless the time ran out, and the end of the output.
pub(super) fn finish(
    mut tests: TestCommand,
    timeout: Duration,
) -> Result<(Option<ExitStatus>, Vec<u8>)> {
    let mut output = os::memory_file()?;
    tests.command.stdout(output.try_clone()?).stderr(output.try_clone()?);
    let status = tests.run(timeout).context("cannot run the generated tests")?;
    Ok((status, death::tail(&mut output, MOST_OUTPUT)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_panic_is_read_from_a_tests_output() {
        let output = "thread 'a' panicked at src/a.rs:1:2:\ncaught\nthread 'a' (7) panicked at C:/b.rs:30:9:\ntwo\nlines\nnote: run with `RUST_BACKTRACE=1`\n";
        let Failure { message, place, .. } = panic_in(output).unwrap();
        assert_eq!(message.as_deref(), Some("two\nlines"));
        assert_eq!(place, Some(PanicPlace { file: "C:/b.rs".into(), line: 30, column: 9 }));
        assert_eq!(panic_in("test result: ok"), None);
    }
}
