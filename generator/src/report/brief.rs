//! The summary of a run whose whole report would not fit on a screen.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::style::{FAINT, section, shortened};
use super::terminal::{self, show_totals, show_unfinished};
use super::{findings, misses};
use crate::model::{Confidence, RunOutcome};
use crate::util::{counted, printable};

/// The most lines of a report that is shown whole.
const SCREEN: usize = 40;
/// How many items of each kind are shown.
const MOST_ITEMS: usize = 3;

/// The whole report if it fits on a screen, or else its main points.
pub fn show_summary(out: &mut dyn Write, outcome: &RunOutcome) -> io::Result<()> {
    let mut whole = Vec::new();
    terminal::show_report(&mut whole, outcome, false)?;
    if whole.iter().filter(|byte| **byte == b'\n').count() <= SCREEN {
        return out.write_all(&whole);
    }
    let files = BTreeSet::from_iter(outcome.targets.iter().flat_map(|it| &it.test_file));
    let folders = BTreeSet::from_iter(files.iter().filter_map(|file| file.parent()));
    let folders = Vec::from_iter(folders.iter().map(|it| printable(&it.display().to_string())));
    let place = match &folders[..] {
        [only] => format!(" in {only}"),
        _ => String::new(),
    };
    let functions = counted(outcome.targets.len(), "function");
    writeln!(out, "{functions}, with tests in {}{place}", counted(files.len(), "file"))?;
    first(out, "Findings", outcome.likely_bugs(Confidence::High).map(findings::briefly))?;
    findings::suggest_repair(out, outcome)?;
    let skipped = misses::skipped(outcome).into_iter();
    let skipped =
        skipped.map(|(count, why)| format!("{}: {}", counted(count, "function"), shortened(why)));
    first(out, "Skipped", skipped)?;
    first(out, "Not covered", misses::main_blockers(outcome).iter().map(misses::Miss::describe))?;
    let notes = outcome.notes.iter().map(|note| printable(note));
    first(out, "Notes", notes.chain(outcome.targets.iter().flat_map(terminal::notes)))?;
    let out_of_scope = outcome.out_of_scope.iter().map(|it| printable(&it.to_string()));
    first(out, "Changed, but out of scope", out_of_scope)?;
    show_unfinished(out, outcome)?;
    show_totals(out, outcome)?;
    writeln!(out, "{FAINT}--details shows it all, and --html FILE also the new tests{FAINT:#}")
}

/// A section with its first few items.
fn first(out: &mut dyn Write, title: &str, items: impl Iterator<Item = String>) -> io::Result<()> {
    let items = Vec::from_iter(items);
    let title = match items.len() {
        ..=MOST_ITEMS => title.into(),
        all => format!("{title} ({MOST_ITEMS} of {all})"),
    };
    section(out, &title, items.into_iter().take(MOST_ITEMS))
}
