//! A comparison as text.

use std::io::{self, Write};

use super::wording;
use crate::model::{ComparisonOutcome, Difference, DifferenceKind};
use crate::report::style::{BAD, FAINT, section, shortened};
use crate::util::{counted, printable};

/// How many differences of a kind, and how many other items, are shown without `--details`.
const MOST_DIFFERENCES: usize = 8;
const MOST_ITEMS: usize = 4;

pub fn show_comparison(
    out: &mut dyn Write,
    outcome: &ComparisonOutcome,
    has_details: bool,
) -> io::Result<()> {
    let [most_differences, most] =
        [MOST_DIFFERENCES, MOST_ITEMS].map(|it| if has_details { usize::MAX } else { it });
    let spell = if has_details { printable } else { shortened };
    let mut is_cut = false;
    let mut text = Vec::new();
    for (at, (title, all)) in wording::sections(outcome).enumerate() {
        if at > 0 || all[0].kind.heading() != DifferenceKind::Value {
            writeln!(text, "\n{title}:")?;
        }
        for difference in all.iter().take(most_differences) {
            show_difference(&mut text, difference, wording::baseline(outcome), spell)?;
        }
        if let Some(rest @ [_, ..]) = all.get(most_differences..) {
            let names = Vec::from_iter(rest.iter().map(|it| it.label()));
            writeln!(
                text,
                "{} more, in {}",
                rest.len(),
                wording::some_of(&names, most, printable)
            )?;
            is_cut = true;
        }
    }
    let mut first = |title: &str, items: Vec<String>| {
        is_cut |= items.len() > most;
        let title = if items.len() > most {
            format!("{title} ({most} of {})", items.len())
        } else {
            title.into()
        };
        section(&mut text, &title, items.into_iter().take(most))
    };
    let not_compared = wording::not_compared(outcome);
    let by_reason = not_compared.iter().map(|(reason, names)| {
        format!("{}: {}", wording::some_of(names, most, printable), printable(reason))
    });
    first("Not compared", by_reason.collect())?;
    let missed = wording::never_reached(outcome).into_iter();
    first(
        "Never reached",
        missed
            .map(|it| {
                format!(
                    "{}: `{}` {}",
                    printable(&it.place()),
                    shortened(&it.condition),
                    wording::predicate(it)
                )
            })
            .collect(),
    )?;
    first("Notes", wording::notes(outcome).map(|it| printable(&it)).collect())?;
    is_cut |= not_compared.iter().any(|(_, names)| names.len() > most);
    if !text.is_empty() {
        out.write_all(text.trim_ascii_start())?;
        writeln!(out)?;
    }
    writeln!(out, "{}", wording::verdict(outcome))?;
    if !outcome.new_tests.is_empty() {
        let mut files =
            Vec::from_iter(outcome.new_tests.iter().map(|it| it.file.display().to_string()));
        files.dedup();
        writeln!(
            out,
            "{} in {}",
            counted(outcome.new_tests.len(), "new test"),
            wording::some_of(&files, most, printable)
        )?;
    }
    if is_cut { writeln!(out, "{FAINT}--details shows it all{FAINT:#}") } else { Ok(()) }
}

fn show_difference(
    out: &mut dyn Write,
    difference: &Difference,
    baseline: &str,
    spell: fn(&str) -> String,
) -> io::Result<()> {
    let Difference { input, behaviour, test, .. } = difference;
    writeln!(
        out,
        "{}   {BAD}differs{BAD:#}   {}",
        printable(&difference.label()),
        printable(&difference.place())
    )?;
    input.iter().try_for_each(|line| writeln!(out, "    {}", spell(line)))?;
    let names = [format!("{}:", printable(baseline)), "now:".into()];
    let width = names.iter().map(|it| it.chars().count()).max().unwrap_or(0);
    // Two long values may differ only after the place where a line would be cut.
    let are_alike = spell(&behaviour.baseline) == spell(&behaviour.current);
    for (name, value) in names.iter().zip([&behaviour.baseline, &behaviour.current]) {
        writeln!(
            out,
            "    {name:width$} {}",
            if are_alike { printable(value) } else { spell(value) }
        )?;
    }
    let test = test.as_ref().map(|it| format!("test: {}", printable(it)));
    wording::also_in(difference, printable)
        .into_iter()
        .chain(test)
        .try_for_each(|it| writeln!(out, "    {FAINT}{it}{FAINT:#}"))
}
