//! `summary.csv`: a row for each instance and solver.

use anyhow::Result;

use super::columns::{COLUMNS, Column, decimal};
use crate::analysis::Analysis;

pub fn summary_csv(analysis: &Analysis) -> Result<String> {
    // A byte order mark tells Excel that the file is UTF-8. Other readers may take it for a letter,
    // so it is written only if a name needs it.
    let manifest = &analysis.results.manifest;
    let mut names = manifest
        .instances
        .iter()
        .map(|one| &one.name)
        .chain(manifest.solvers.iter().map(|one| &one.name));
    let mut csv = csv::Writer::from_writer(Vec::from(if names.all(|name| name.is_ascii()) {
        ""
    } else {
        "\u{feff}"
    }));
    csv.write_record(["instance", "solver"].into_iter().chain(COLUMNS.map(|column| column.key)))?;
    for (instance, row) in manifest.instances.iter().zip(&analysis.cells) {
        for (solver, cell) in manifest.solvers.iter().zip(row) {
            let figures = COLUMNS.map(|Column { figure, .. }| {
                figure(cell, instance.optimum).map(|x| decimal(x, 6)).unwrap_or_default()
            });
            csv.write_record(
                [as_text(&instance.name), as_text(&solver.name)].into_iter().chain(figures),
            )?;
        }
    }
    Ok(String::from_utf8(csv.into_inner()?)?)
}

/// Puts an apostrophe before what a spreadsheet would take for a formula, a number or a date.
fn as_text(name: &str) -> String {
    const MONTHS: [&str; 12] =
        ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let lower = name.to_lowercase();
    let is_date = MONTHS.iter().any(|month| lower.starts_with(month))
        && lower.ends_with(|c: char| c.is_ascii_digit());
    let is_plain = name.starts_with(char::is_alphabetic)
        && !is_date
        && !matches!(lower.trim(), "true" | "false");
    if is_plain { name.into() } else { format!("'{name}") }
}

#[test]
fn a_name_stays_text_in_a_spreadsheet() {
    for name in ["=1+1", "+1", "-1", "@A1", "\t=1", " =1", "007", "1-2", "1e5", "TRUE", "Mar-1"] {
        assert_eq!(as_text(name), format!("'{name}"));
    }
    for name in ["generate/auto", "markup::parse", "größe"] {
        assert_eq!(as_text(name), name);
    }
}
