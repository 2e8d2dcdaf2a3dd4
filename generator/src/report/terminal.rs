//! The tables that people read.

use std::io::{self, Write};

use super::findings::{show_findings, suggest_repair};
use super::misses::{self, Miss};
use super::style::{BAD, FAINT, GOOD, PARTIAL, section, shortened};
use crate::model::{
    Branch, Exploration, LeftOutInput, ListedFunction, OutOfScope, RecordedTest, Regression,
    Remedy, RunOutcome, TargetOutcome,
};
use crate::util::{counted, printable};

/// A longer name pushes its own row out of line, and no other.
const WIDEST_NAME: usize = 48;

pub(super) fn name_width<'a>(functions: impl Iterator<Item = &'a ListedFunction>) -> usize {
    functions
        .map(|function| function.label().chars().count())
        .filter(|&len| len <= WIDEST_NAME)
        .max()
        .unwrap_or(0)
}

pub fn show_report(
    out: &mut dyn Write,
    outcome: &RunOutcome,
    all_findings: bool,
) -> io::Result<()> {
    let width = name_width(outcome.targets.iter().map(|target| &target.function));
    let ratio = |target: &TargetOutcome| format!("{}/{}", target.covered, target.function.branches);
    let new_tests: usize = outcome.targets.iter().map(|target| target.new_tests).sum();
    let has_existing_tests = new_tests < outcome.tests();
    let ratio_width = outcome.targets.iter().map(|target| ratio(target).len()).max().unwrap_or(0);
    for target in &outcome.targets {
        let style = match target.covered {
            0 => BAD,
            covered if covered < target.function.branches => PARTIAL,
            _ => GOOD,
        };
        let rest = match (&target.test_file, &target.function.skipped) {
            (Some(file), _) => format!(
                "{:8}  {}{}",
                counted(target.tests, "test"),
                printable(&file.display().to_string()),
                if has_existing_tests && target.new_tests > 0 {
                    format!("   {GOOD}+{}{GOOD:#}", target.new_tests)
                } else {
                    String::new()
                }
            ),
            (None, Some(reason)) => format!("{FAINT}skipped: {}{FAINT:#}", printable(reason)),
            (None, None) if target.covered > 0 => format!("{FAINT}through other tests{FAINT:#}"),
            (None, None) => format!("{FAINT}no tests{FAINT:#}"),
        };
        let name = target.function.label();
        let ratio = ratio(target);
        writeln!(out, "{name:width$}   {style}{ratio:>ratio_width$}{style:#} branches   {rest}")?;
    }

    match &outcome.exploration {
        Some(exploration) => {
            show_exploration(out, exploration)?;
            section(out, "Not covered", reached_without_a_test(outcome, exploration))?;
        }
        None => {
            let blockers = outcome.targets.iter().flat_map(misses::blockers);
            section(out, "Not covered", blockers.map(|miss| miss.describe()))?;
        }
    }
    section(
        out,
        "Notes",
        outcome
            .targets
            .iter()
            .flat_map(notes)
            .chain(outcome.notes.iter().map(|note| printable(note))),
    )?;
    show_findings(out, outcome, all_findings)?;
    suggest_repair(out, outcome)?;
    show_out_of_scope(out, &outcome.out_of_scope)?;
    show_unfinished(out, outcome)?;
    show_totals(out, outcome)
}

pub(super) fn show_totals(out: &mut dyn Write, outcome: &RunOutcome) -> io::Result<()> {
    let new_tests: usize = outcome.targets.iter().map(|target| target.new_tests).sum();
    let has_existing_tests = new_tests < outcome.tests();
    let (covered, branches) = outcome.coverage();
    let seconds = outcome.seconds.total();
    let news = match new_tests {
        _ if !has_existing_tests => String::new(),
        0 => " (none new)".into(),
        _ => format!(" ({new_tests} new)"),
    };
    writeln!(
        out,
        "\n{covered} of {} covered by {}{news}, after {} in {seconds:.1} s (seed {})",
        counted(branches, "branch"),
        counted(outcome.tests(), "test"),
        counted(outcome.evaluations as usize, "evaluation"),
        outcome.seed,
    )?;
    outcome.strength().iter().try_for_each(|sentence| writeln!(out, "{sentence}"))
}

fn show_exploration(out: &mut dyn Write, exploration: &Exploration) -> io::Result<()> {
    let style = if exploration.complete { GOOD } else { PARTIAL };
    writeln!(
        out,
        "\n{}: {style}{}{style:#}",
        printable(&exploration.explored),
        printable(&exploration.verdict())
    )?;
    for (name, figure) in exploration.figures() {
        writeln!(out, "  {name:11}   {}", shortened(&figure))?;
    }
    let width = exploration.calls.iter().map(|call| call.name.len()).max().unwrap_or(0);
    let calls = exploration.calls.iter().map(|call| {
        let sets: Vec<_> =
            call.arguments.iter().map(|argument| printable(&argument.describe())).collect();
        format!("{:width$}   {}", printable(&call.name), sets.join("; ")).trim_end().into()
    });
    section(out, "Calls", calls)?;
    let (title, branches) = exploration.missed();
    let line = |branch: &Branch| {
        printable(&format!("{}: `{}` {}", branch.place(), branch.condition, branch.outcome))
    };
    section(out, title, branches.iter().map(line))
}

/// What `sbst check` found.
pub fn show_check(out: &mut dyn Write, outcome: &RunOutcome, all_findings: bool) -> io::Result<()> {
    let untested = outcome.untested().map(|taken| {
        let head = printable(&format!(
            "{}: no test has `{}` {}",
            taken.branch.place(),
            taken.branch.condition,
            taken.branch.outcome
        ));
        format!(
            "{head}\n    {FAINT}{} does{FAINT:#}",
            shortened(taken.input.as_deref().unwrap_or_default())
        )
    });
    section(out, "Not tested", untested)?;
    let skipped =
        outcome.targets.iter().filter(|target| !target.uncovered.is_empty() || target.covered == 0);
    let skipped = skipped.filter_map(|TargetOutcome { function, .. }| {
        Some(format!("{}: {}", function.label(), printable(function.skipped.as_ref()?)))
    });
    section(out, "Not checked", skipped)?;
    show_out_of_scope(out, &outcome.out_of_scope)?;
    let incomplete = outcome
        .targets
        .iter()
        .filter(|target| !target.uncovered.is_empty() || target.function.branches == 0);
    section(
        out,
        "Notes",
        incomplete.flat_map(notes).chain(outcome.notes.iter().map(|note| printable(note))),
    )?;
    show_findings(out, outcome, all_findings)?;
    show_unfinished(out, outcome)?;
    let (covered, branches) = outcome.coverage();
    let untested = outcome.untested().count();
    writeln!(
        out,
        "\nThe tests cover {} of {}, and sbst can cover {untested} more (seed {})",
        covered - untested,
        counted(branches, "branch"),
        outcome.seed
    )
}

pub(super) fn show_unfinished(out: &mut dyn Write, outcome: &RunOutcome) -> io::Result<()> {
    let title = "Left for lack of time (run sbst again, or give it a longer --deadline)";
    section(out, title, outcome.unfinished.phrases())
}

pub fn show_out_of_scope(out: &mut dyn Write, changes: &[OutOfScope]) -> io::Result<()> {
    section(
        out,
        "Changed, but out of scope",
        changes.iter().map(|change| printable(&change.to_string())),
    )
}

pub fn show_regressions(out: &mut dyn Write, regressions: &[Regression]) -> io::Result<()> {
    let is_done = regressions.iter().all(|regression| regression.is_accepted);
    let title = if is_done { "Accepted" } else { "Generated tests that no longer pass" };
    let each = regressions.iter().map(
        |Regression { test, file, line, expression, old, new, remedy, uncompared, .. }| {
            let fate = if is_done { format!(" is {}", describe(*remedy)) } else { String::new() };
            let head = printable(&format!("{}:{line}: {test}{fate}", file.display()));
            let expression = expression.iter().map(|code| {
                format!(
                    "\n    {}",
                    shortened(&code.split_whitespace().collect::<Vec<_>>().join(" "))
                )
            });
            format!(
                "{head}{}\n    old: {GOOD}{}{GOOD:#}\n    new: {BAD}{}{BAD:#}",
                if uncompared.is_empty() { expression.collect() } else { indented(uncompared) },
                shortened(old),
                shortened(new)
            )
        },
    );
    section(out, title, each)?;
    if regressions.is_empty() { Ok(()) } else { writeln!(out) }
}

pub fn show_recorded(out: &mut dyn Write, tests: &[RecordedTest]) -> io::Result<()> {
    if tests.is_empty() {
        return Ok(());
    }
    writeln!(out, "New behaviour that could not be compared with the old, so check it yourself:")?;
    for RecordedTest { test, file, statements, .. } in tests {
        let head = printable(&format!("{}: {test}", file.display()));
        writeln!(out, "  {head}{}", indented(statements))?;
    }
    writeln!(out)
}

fn indented(lines: &[String]) -> String {
    lines.iter().map(|line| format!("\n    {}", shortened(line))).collect()
}

/// An exploration lists the branches that it did not reach by itself.
fn reached_without_a_test<'a>(
    outcome: &'a RunOutcome,
    exploration: &'a Exploration,
) -> impl Iterator<Item = String> {
    let (_, unreached) = exploration.missed();
    let missed = outcome.targets.iter().flat_map(|target| &target.uncovered);
    let missed = missed.filter(|one| unreached.iter().all(|other| other.id != one.branch.id));
    missed.filter_map(|uncovered| {
        let branch @ Branch { condition, outcome, .. } = &uncovered.branch;
        let place = branch.place();
        Some(match uncovered.closest.as_ref()?.gets_there() {
            true => Miss { uncovered, behind: 0 }.describe(),
            false => {
                printable(&format!("{place}: `{condition}` {outcome} is reached, but has no test"))
            }
        })
    })
}

pub(super) fn notes(target: &TargetOutcome) -> impl Iterator<Item = String> {
    let general =
        target.notes.iter().map(|note| format!("{}: {}", target.function.label(), printable(note)));
    let mut by_reason: Vec<(&LeftOutInput, usize)> = Vec::new();
    for left in &target.left_out {
        match by_reason.iter_mut().find(|(first, _)| first.reason == left.reason) {
            Some((_, others)) => *others += 1,
            None => by_reason.push((left, 0)),
        }
    }
    general.chain(by_reason.into_iter().map(|(LeftOutInput { input, reason, .. }, others)| {
        let (input, reason) = (shortened(input), printable(reason));
        match others {
            0 => format!("{input} is left out: {reason}"),
            _ => format!("{input} and {others} more are left out: {reason}"),
        }
    }))
}

fn describe(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::Update => "updated",
        Remedy::Rename => "updated to the new name, as is the rest of its file",
        Remedy::Remove => "removed, and written anew if it is needed",
        Remedy::Enable => "no longer ignored",
        Remedy::Ignore => "ignored, for you to update",
        Remedy::CommentOut => "commented out, for you to update",
        Remedy::Gate => "left out with these features",
        Remedy::Stop => "left as it is",
    }
}
