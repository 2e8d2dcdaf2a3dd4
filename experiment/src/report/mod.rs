//! The files and the text that are made from results.

mod change;
mod charts;
mod html;
mod tables;
mod terminal;

use anyhow::Result;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::Serialize;
use serde_json::json;

use crate::analysis::{Analysis, Pair};
use crate::store::Results;
use change::Change;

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
        let (analysis, previous) = (Analysis::new(results), previous.map(Analysis::new));
        let change = previous.as_ref().map(|before| Change { before, after: &analysis });
        let files = vec![
            ("manifest.json", serde_json::to_string_pretty(&results.manifest)? + "\n"),
            ("traces.jsonl", traces(results)),
            ("summary.csv", tables::summary_csv(&analysis)?),
            ("statistics.json", serde_json::to_string_pretty(&statistics(&analysis))? + "\n"),
            ("report.html", html::report(&analysis, change.as_ref())),
        ];
        Ok(Self { files, text: terminal::summary(&analysis, change.as_ref()) })
    }
}

/// A page that needs no script and no other file, in light and dark. maud escapes all text.
pub fn page(title: &str, style: &'static str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) " · sbst" }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(style)) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}

/// Rows as lines, with the first column to the left and the others to the right.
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

fn traces(results: &Results) -> String {
    let lines = results.runs.iter().flat_map(|run| {
        run.trace.iter().map(move |point| {
            let line = json!({
                "instance": run.instance, "solver": run.solver, "seed": run.seed,
                "evaluation": point.evaluation, "seconds": point.seconds, "value": point.value,
            });
            format!("{line}\n")
        })
    });
    lines.collect()
}

fn statistics(analysis: &Analysis) -> serde_json::Value {
    fn named<T: Serialize>(analysis: &Analysis, pairs: &[Pair<T>]) -> Vec<serde_json::Value> {
        let one = |pair: &Pair<T>| {
            let mut value = json!(pair);
            value["solvers"] = json!(pair.solvers.map(|solver| analysis.solver_name(solver)));
            value
        };
        pairs.iter().map(one).collect()
    }
    let manifest = &analysis.results.manifest;
    let solvers = manifest.solvers.iter().enumerate().map(|(at, solver)| {
        json!({"name": solver.name, "meanRank": analysis.friedman.mean_ranks[at], "disqualified": analysis.is_disqualified[at]})
    });
    let duels = manifest
        .instances
        .iter()
        .zip(&analysis.duels)
        .map(|(instance, pairs)| (instance.name.clone(), named(analysis, pairs).into()));
    json!({
        "format": crate::manifest::FORMAT,
        "solvers": solvers.collect::<Vec<_>>(),
        "friedman": analysis.has_blocks().then(|| json!({"statistic": analysis.friedman.statistic, "p": analysis.friedman.p})),
        "criticalDifference": analysis.has_blocks().then_some(analysis.critical_difference),
        "wilcoxon": named(analysis, &analysis.pairs),
        "mannWhitney": duels.collect::<serde_json::Map<_, _>>(),
        "warnings": analysis.warnings(),
    })
}
