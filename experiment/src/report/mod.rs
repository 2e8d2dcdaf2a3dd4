//! The files and the text that are made from results.

mod change;
mod charts;
mod columns;
mod front_chart;
mod html;
mod json;
mod log_chart;
mod page;
mod spreadsheet;
mod tables;
mod terminal;

use anyhow::Result;

use crate::analysis::Analysis;
use crate::store::Results;
use change::Change;
pub use log_chart::{Joins, LogChart};
pub use page::page;
pub use terminal::aligned;

/// The report on an experiment's results.
pub struct Report {
    /// The name and the text of each file for the folder of results.
    pub files: Vec<(&'static str, String)>,
    /// The summary for a terminal.
    pub text: String,
}

impl Report {
    /// Analyses the results. With `previous` results, the report also tells what has changed.
    pub fn new(results: &Results, previous: Option<&Results>) -> Result<Self> {
        let analysis = Analysis::new(results);
        let previous = previous.map(Analysis::new);
        let change = previous.as_ref().map(|before| Change { before, after: &analysis });
        let files = vec![
            ("manifest.json", serde_json::to_string_pretty(&results.manifest)? + "\n"),
            ("traces.jsonl", json::traces(results)),
            ("summary.csv", spreadsheet::summary_csv(&analysis)?),
            ("statistics.json", serde_json::to_string_pretty(&json::statistics(&analysis))? + "\n"),
            ("report.html", html::report(&analysis, change.as_ref())),
        ];
        Ok(Self { files, text: terminal::summary(&analysis, change.as_ref()) })
    }
}
