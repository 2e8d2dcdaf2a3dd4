//! The files and the text that are made from results.

mod change;
mod charts;
mod columns;
mod html;
mod json;
mod page;
mod spreadsheet;
mod tables;
mod terminal;

use anyhow::Result;

use crate::analysis::Analysis;
use crate::store::Results;
use change::Change;
pub use page::page;
pub use terminal::aligned;

/// What results come to.
pub struct Report {
    /// Each with its name in the folder of results.
    pub files: Vec<(&'static str, String)>,
    /// For a terminal.
    pub text: String,
}

impl Report {
    /// It also tells what has changed since the `previous` results.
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
