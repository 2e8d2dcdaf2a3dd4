//! Runs the tests of a program that has edits behind switches.

use std::time::{Duration, Instant};

use anyhow::Result;
use sbst::edits::{REACHED, STEPS, VARIABLE};

use super::test_program::{Ran, TestProgram, finish};
use crate::model::{Failure, FailureKind};
use crate::os;

/// What a test does with no edit on.
pub struct Spectrum {
    pub ran: Ran,
    pub reached: Vec<usize>,
    pub steps: u64,
    pub time: Duration,
}

/// The edits that are on, and what some tests may take with them.
pub struct Switches<'a> {
    pub edits: &'a [usize],
    pub most_steps: u64,
    pub timeout: Duration,
}

impl TestProgram<'_> {
    /// A test that takes more than `most_steps` counts as a hang.
    pub fn spectrum(&self, path: &str, most_steps: u64, patience: u32) -> Result<Spectrum> {
        let mut test = self.command(&[path])?;
        test.command.env(VARIABLE, most_steps.to_string());
        let started = Instant::now();
        let (ran, output) = Self::run_one(test, self.timeout() * patience)?;
        let output = String::from_utf8_lossy(&output);
        let after =
            |mark| output.split(mark).skip(1).flat_map(|it| it.lines().next()?.parse::<u64>().ok());
        let steps = after(STEPS).last().unwrap_or(0);
        Ok(Spectrum {
            ran: if steps > most_steps { Ran::Failed(Failure::of(FailureKind::Hang)) } else { ran },
            reached: after(REACHED).map(|it| it as usize).collect(),
            steps,
            time: started.elapsed(),
        })
    }

    /// Whether each test passes, as they run in one process. There is no answer if that process dies.
    pub fn results(&self, paths: &[&str], switches: &Switches) -> Result<Option<Vec<bool>>> {
        let numbers =
            [switches.most_steps].into_iter().chain(switches.edits.iter().map(|&it| it as u64));
        let setting = Vec::from_iter(numbers.map(|it| it.to_string())).join(" ");
        let mut results = Vec::new();
        for paths in paths.chunks(os::MOST_ARGUMENTS) {
            let mut tests = self.command(paths)?;
            tests.command.arg("--test-threads=1").env(VARIABLE, &setting);
            let (status, output) = finish(tests, switches.timeout)?;
            let has_ended = status.is_some_and(|it| it.success() || it.code() == Some(101));
            let output = String::from_utf8_lossy(&output);
            let Some(failed) = failed_in(&output).filter(|_| has_ended) else { return Ok(None) };
            results.extend(paths.iter().map(|path| !failed.iter().any(|it| it == path)));
        }
        Ok(Some(results))
    }
}

/// The tests that libtest's summary lists as failed, if it has got as far as that.
fn failed_in(output: &str) -> Option<Vec<String>> {
    let (before, summary) = output.rsplit_once("\ntest result: ")?;
    let list = if summary.starts_with("ok.") { "" } else { before.rsplit_once("\nfailures:\n")?.1 };
    Some(list.split_whitespace().map(|name| name.replace("r#", "")).collect())
}

#[test]
fn the_failed_tests_are_those_of_the_last_list() {
    let output = "test a ... FAILED\n\nfailures:\n\n---- a stdout ----\nno\n\nfailures:\n    a\n    r#type::b\n\ntest result: FAILED.";
    assert_eq!(failed_in(output).unwrap(), ["a", "type::b"]);
    assert_eq!(failed_in("\ntest result: ok. 2 passed"), Some(Vec::new()));
    assert_eq!(failed_in("test a ... "), None);
}
