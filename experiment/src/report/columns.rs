//! The figures that sum up the runs of one solver on one instance, and how they are printed.

use crate::analysis::Cell;
use crate::statistics;

/// Each figure of a cell, with its heading in a CSV file and that for people.
pub type Column = (&'static str, &'static str, fn(&Cell, Option<u64>) -> Option<f64>);
pub const COLUMNS: [Column; 15] = [
    ("valid_runs", "valid", |cell, _| Some(cell.valid.len() as f64)),
    ("failed_runs", "failed", |cell, _| Some(cell.failed as f64)),
    ("skipped_runs", "", |cell, _| Some(cell.skipped as f64)),
    ("best", "best", |cell, _| cell.best().map(|value| value as f64)),
    ("mean", "mean", |cell, _| cell.mean()),
    ("median", "median", |cell, _| statistics::median(&cell.values)),
    ("deviation", "deviation", |cell, _| statistics::deviation(&cell.values)),
    ("worst", "worst", |cell, _| cell.worst().map(|value| value as f64)),
    ("optimum", "", |_, optimum| optimum.map(|value| value as f64)),
    ("gap_percent", "gap, %", |cell, optimum| cell.gap(optimum)),
    ("hits", "hits", |cell, _| cell.hits.map(|hits| hits as f64)),
    ("median_evaluations", "evaluations", |cell, _| cell.median_count(|run| run.evaluations)),
    ("median_evaluations_to_best", "to best", |cell, _| {
        cell.median_count(|run| run.evaluations_to(run.value?))
    }),
    ("median_iterations", "iterations", |cell, _| cell.median_count(|run| run.iterations)),
    ("median_seconds", "seconds", |cell, _| cell.median(|run| run.seconds)),
];

/// With no zeroes at the end.
pub fn decimal(x: f64, places: usize) -> String {
    let text = format!("{x:.places$}");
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
