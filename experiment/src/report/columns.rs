//! The figures that sum up the runs of one solver on one instance, and how they are printed.

use crate::analysis::Cell;
use crate::statistics;

/// Computes a figure from a cell and from its instance's optimum, if that is known.
type Figure = fn(&Cell, Option<f64>) -> Option<f64>;

pub struct Column {
    /// The heading in `summary.csv`.
    pub key: &'static str,
    /// The heading in tables for people. A column with an empty one is left out of those tables.
    pub heading: &'static str,
    pub figure: Figure,
}

const fn column(key: &'static str, heading: &'static str, figure: Figure) -> Column {
    Column { key, heading, figure }
}

pub const COLUMNS: [Column; 15] = [
    column("valid_runs", "valid", |cell, _| Some(cell.valid.len() as f64)),
    column("failed_runs", "failed", |cell, _| Some(cell.failed as f64)),
    column("skipped_runs", "", |cell, _| Some(cell.skipped as f64)),
    column("best", "best", |cell, _| cell.best()),
    column("mean", "mean", |cell, _| cell.mean()),
    column("median", "median", |cell, _| statistics::median(&cell.values)),
    column("deviation", "deviation", |cell, _| statistics::deviation(&cell.values)),
    column("worst", "worst", |cell, _| cell.worst()),
    column("optimum", "", |_, optimum| optimum),
    column("gap_percent", "gap, %", |cell, optimum| cell.gap(optimum)),
    column("hits", "hits", |cell, _| cell.hits.map(|hits| hits as f64)),
    column("median_evaluations", "evaluations", |cell, _| cell.median_count(|run| run.evaluations)),
    column("median_evaluations_to_best", "to best", |cell, _| {
        cell.median_count(|run| run.evaluations_to(run.value?))
    }),
    column("median_iterations", "iterations", |cell, _| cell.median_count(|run| run.iterations)),
    column("median_seconds", "seconds", |cell, _| cell.median(|run| run.seconds)),
];

/// Prints a number to at most this many places, with no zeroes at the end. One that would vanish gets an exponent.
pub fn decimal(x: f64, places: usize) -> String {
    let text = format!("{x:.places$}");
    if x != 0.0 && text.trim_matches(['-', '0', '.']).is_empty() {
        return format!("{x:.2e}");
    }
    text.trim_end_matches('0').trim_end_matches('.').into()
}

pub fn rounded(x: f64) -> String {
    decimal(
        x,
        if x.abs() >= 100.0 {
            1
        } else if x.abs() >= 0.1 {
            2
        } else {
            4
        },
    )
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 { format!("{p:.1e}") } else { format!("{p:.3}") }
}
