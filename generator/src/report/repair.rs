//! A repair as text.

use std::io::{self, Write};

use super::style::{BAD, FAINT, GOOD, PARTIAL, section, shortened};
use crate::model::{Effect, FailingTest, Patch, RepairOutcome, SuspiciousLine};
use crate::util::{counted, printable};

/// The JSON report has all of them.
const MOST_TESTS: usize = 4;
const MOST_EFFECTS: usize = 3;

pub fn show_repair(out: &mut dyn Write, outcome: &RepairOutcome) -> io::Result<()> {
    let RepairOutcome { failing_tests, patches, candidates, refuted, seconds, .. } = outcome;
    let mut text = Vec::new();
    let failing = failing_tests.iter().map(|FailingTest { test, message }| match message {
        Some(said) => {
            format!("{}: {}", printable(test), shortened(said.lines().next().unwrap_or_default()))
        }
        None => printable(test),
    });
    section(&mut text, "Failing", some(failing, MOST_TESTS))?;
    for (number, patch) in (1..).zip(patches) {
        writeln!(text, "\nPatch {number}, in {}:", printable(&patch.file.to_string_lossy()))?;
        show_patch(&mut text, patch)?;
    }
    let suspicious = outcome.suspicious.iter().filter(|_| patches.is_empty());
    let line = |SuspiciousLine { file, line, score, code }: &SuspiciousLine| {
        format!("{score:.2}  {}:{line}  {}", printable(&file.to_string_lossy()), shortened(code))
    };
    section(&mut text, "Suspicious lines", suspicious.map(line))?;
    let stopped = outcome.stopped_while.map(|stage| format!("the deadline came while {stage}"));
    section(&mut text, "Notes", stopped.iter().chain(&outcome.notes).map(|it| printable(it)))?;
    out.write_all(text.trim_ascii_start())?;

    let found =
        if patches.is_empty() { "No patch".into() } else { counted(patches.len(), "patch") };
    write!(out, "\n{found} among {} in {seconds:.1} s", counted(*candidates, "candidate"))?;
    match refuted {
        0 => writeln!(out)?,
        _ => writeln!(out, "; {refuted} passed the tests, and failed on other inputs")?,
    }
    match patches.is_empty() {
        true => Ok(()),
        false if outcome.applied => writeln!(out, "{GOOD}Patch 1 is applied{GOOD:#}"),
        false => writeln!(
            out,
            "{FAINT}Nothing was changed. Give a patch's file to `git apply`, or add --apply{FAINT:#}"
        ),
    }
}

fn show_patch(out: &mut dyn Write, patch: &Patch) -> io::Result<()> {
    for line in patch.diff.lines() {
        let style = match line.chars().next() {
            _ if ["diff ", "--- ", "+++ ", "@@ "].iter().any(|it| line.starts_with(it)) => FAINT,
            Some('+') => GOOD,
            Some('-') => BAD,
            _ => anstyle::Style::new(),
        };
        writeln!(
            out,
            "{style}{}{style:#}",
            Vec::from_iter(line.split('\t').map(printable)).join("\t")
        )?;
    }
    writeln!(out)?;
    show_effects(out, "It mends", &patch.mends)?;
    show_effects(out, "It changes", &patch.changes)?;
    show_effects(out, &format!("{BAD}It newly fails on{BAD:#}"), &patch.new_failures)?;
    if !patch.outdated_tests.is_empty() {
        let count = counted(patch.outdated_tests.len(), "generated test");
        writeln!(
            out,
            "  {PARTIAL}It fails {count}, in which sbst recorded the present behaviour{PARTIAL:#}:"
        )?;
        some(patch.outdated_tests.iter().map(|it| printable(it)), MOST_TESTS)
            .try_for_each(|it| writeln!(out, "    {it}"))?;
    }
    for (condition, outcome) in patch.unreached.iter().take(MOST_EFFECTS) {
        writeln!(
            out,
            "  {PARTIAL}It may cut code off{PARTIAL:#}: `{}` was never {outcome}",
            shortened(condition)
        )?;
    }
    if patch.edits_unsafe_code {
        writeln!(
            out,
            "  {PARTIAL}It edits unsafe code, and no test shows that it is sound{PARTIAL:#}"
        )?;
    }
    let is_quiet = patch.changes.is_empty()
        && patch.new_failures.is_empty()
        && patch.outdated_tests.is_empty();
    match &patch.not_searched {
        Some(reason) => writeln!(
            out,
            "  {PARTIAL}What else it changes is unknown{PARTIAL:#}: {}",
            printable(reason)
        ),
        None if is_quiet => {
            writeln!(out, "  No other change showed in {}", counted(patch.calls as usize, "call"))
        }
        None => Ok(()),
    }
}

fn show_effects(out: &mut dyn Write, title: &str, effects: &[Effect]) -> io::Result<()> {
    if !effects.is_empty() {
        writeln!(out, "  {title}:")?;
    }
    for Effect { input, before, after, .. } in effects.iter().take(MOST_EFFECTS) {
        input.iter().try_for_each(|line| writeln!(out, "    {}", shortened(line)))?;
        // Two long values may differ only after the place where a line would be cut.
        let spell = if shortened(before) == shortened(after) { printable } else { shortened };
        writeln!(out, "      before: {}\n      after:  {}", spell(before), spell(after))?;
    }
    Ok(())
}

/// The first few lines, and how many more there are.
fn some(lines: impl ExactSizeIterator<Item = String>, most: usize) -> impl Iterator<Item = String> {
    let rest = (lines.len() > most).then(|| format!("and {} more", lines.len() - most));
    lines.take(most).chain(rest)
}
