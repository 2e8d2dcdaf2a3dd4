//! The short form of the report.

use super::change::Change;
use super::tables;
use crate::analysis::Analysis;

pub fn summary(analysis: &Analysis, change: Option<&Change>) -> String {
    let only = (analysis.cells.len() == 1).then_some(0);
    let mut parts = vec![
        format!("{}: {}\n", analysis.results.manifest.configuration.name, tables::extent(analysis)),
        aligned(&tables::solvers(analysis, only)),
    ];
    parts.extend(analysis.has_blocks().then(|| tables::friedman(analysis) + "\n"));
    let tests = [tables::pairs(analysis, only, 1)]
        .into_iter()
        .chain(only.map(|at| tables::successes(analysis, at, 1)));
    parts.extend(tests.filter(|table| table.len() > 1).map(|table| aligned(&table)));
    parts.extend(change.map(|change| {
        let lines = [change.title() + ":"].into_iter().chain(change.caveats());
        lines.map(|line| line + "\n").collect::<String>() + &aligned(&change.table())
    }));
    let warnings: String =
        analysis.warnings().iter().map(|warning| format!("warning: {warning}\n")).collect();
    parts.extend(Some(warnings).filter(|text| !text.is_empty()));
    parts.join("\n")
}

/// Lays out rows as lines, with the first column aligned left and the others right.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let cell = |(column, (text, &width)): (usize, (&String, &usize))| {
        if column == 0 { format!("{text:width$}") } else { format!("  {text:>width$}") }
    };
    rows.iter()
        .map(|row| {
            row.iter().zip(&widths).enumerate().map(cell).collect::<String>().trim_end().to_owned()
                + "\n"
        })
        .collect()
}
