//! What the commands that search say when there is nothing to do, or a generated test fails.

use std::collections::BTreeSet;
use std::io::{self, Write};

use anyhow::Result;

use super::print::print;
use crate::error::Exit;
use crate::model::{Remedy, RunOutcome};
use crate::pipeline::{Policy, Scope};
use crate::{report, util};

pub const MORE_TIME: &str = "allow more time with --deadline, or do less with --target or --shard";

/// Fails if the deadline stopped the run before any crate was done.
pub fn refuse_an_empty_stop(outcome: &RunOutcome) -> Result<()> {
    match outcome.unfinished.stopped_while {
        Some(stage) if outcome.targets.is_empty() => Err(Exit::NoTests.because(
            format!("the deadline came while {stage}, so nothing was written"),
            MORE_TIME,
        )),
        _ => Ok(()),
    }
}

pub fn why_nothing(outcome: &RunOutcome) -> &'static str {
    match outcome.targets.is_empty() {
        _ if outcome.unfinished.may_hide_a_gap() => MORE_TIME,
        true => {
            "this build has no function in scope; are they behind a feature, or excluded in sbst.toml?"
        }
        false => "the report above says why, for each function",
    }
}

pub fn show_unless_idle(
    out: &mut dyn Write,
    scope: &Scope,
    outcome: &RunOutcome,
    show: impl FnOnce(&mut dyn Write, &RunOutcome) -> io::Result<()>,
) -> io::Result<()> {
    match &scope.since {
        Some(revision) if outcome.targets.is_empty() && outcome.internal_errors.is_empty() => {
            let subject =
                if outcome.out_of_scope.is_empty() { "No function" } else { "Nothing in scope" };
            writeln!(out, "{subject} has changed since {}", util::printable(revision))?;
            report::show_out_of_scope(out, &outcome.out_of_scope)
        }
        _ => show(out, outcome),
    }
}

pub fn refuse_regressions(outcome: &RunOutcome, policy: Policy) -> Result<()> {
    let tests: BTreeSet<_> = outcome.regressions.iter().map(|one| (&one.file, &one.test)).collect();
    if outcome.regressions.iter().all(|one| one.is_accepted) {
        return Ok(());
    }
    print(|out| report::show_regressions(out, &outcome.regressions))?;
    if let Some(gone) = outcome.regressions.iter().find(|one| one.remedy == Remedy::Stop) {
        let file = gone.file.display();
        return Err(Exit::Regressions.because(
            format!("sbst cannot tell whether `{}` was renamed or deleted, so nothing was written", gone.function),
            format!("to compare the old values with the new ones, put the new name in its tests in {file}; to do without them, delete those tests"),
        ));
    }
    Err(Exit::Regressions.because(
        format!(
            "the code has changed under {}, so nothing was written",
            util::counted(tests.len(), "generated test")
        ),
        match outcome.regressions.iter().all(|one| one.remedy == Remedy::Gate) {
            _ if policy.accepts_changes => "some are tests of other functions; `sbst generate --all --accept` updates them all",
            true => "they were made with other features; `sbst generate` with --accept leaves them out for these",
            false => "if that is a bug, fix it; if it was meant, run `sbst generate` with --accept",
        },
    ))
}
