//! The figures as rows of text. The first row of a table has its headings.

use anyhow::Result;

use crate::analysis::{Analysis, Cell, Pair};
use crate::statistics;

pub type Table = Vec<Vec<String>>;

/// Each figure of a cell, with its heading in a CSV file and that for people.
type Column = (&'static str, &'static str, fn(&Cell, Option<u64>) -> Option<f64>);
const COLUMNS: [Column; 15] = [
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

pub fn summary_csv(analysis: &Analysis) -> Result<String> {
    // The byte order mark tells Excel that it is UTF-8. Other readers may take it for a letter.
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
    csv.write_record(
        ["instance", "solver"].into_iter().chain(COLUMNS.map(|(heading, ..)| heading)),
    )?;
    for (instance, row) in manifest.instances.iter().zip(&analysis.cells) {
        for (solver, cell) in manifest.solvers.iter().zip(row) {
            let figures = COLUMNS.map(|(.., figure)| {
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

/// The solvers on one instance, or on all. A column without any figure is left out.
pub fn solvers(analysis: &Analysis, instance: Option<usize>) -> Table {
    let overall = [
        "valid_runs",
        "failed_runs",
        "mean",
        "hits",
        "median_evaluations",
        "median_iterations",
        "median_seconds",
    ];
    let columns = || {
        COLUMNS.iter().filter(|(key, heading, _)| {
            !heading.is_empty() && (instance.is_some() || overall.contains(key))
        })
    };
    let optimum = instance.and_then(|at| analysis.results.manifest.instances[at].optimum);
    let mut table = vec![
        ["solver", "mean rank"]
            .into_iter()
            .chain(columns().map(|(_, heading, _)| *heading))
            .map(String::from)
            .collect(),
    ];
    for solver in analysis.ranking() {
        let all = analysis.overall(solver);
        let cell = instance.map_or(&all, |at| &analysis.cells[at][solver]);
        let rank =
            instance.is_none().then(|| format!("{:.2}", analysis.friedman.mean_ranks[solver]));
        let figures =
            columns().map(|(.., figure)| figure(cell, optimum).map(rounded).unwrap_or_default());
        table.push(
            [analysis.solver_name(solver).into(), rank.unwrap_or_default()]
                .into_iter()
                .chain(figures)
                .collect::<Vec<_>>(),
        );
    }
    for column in (0..table[0].len()).rev() {
        if table[1..].iter().all(|row| row[column].is_empty()) {
            table.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    table
}

/// Each solver against those that rank below it: over all instances, or on one.
pub fn pairs(analysis: &Analysis, instance: Option<usize>, leaders: usize) -> Table {
    let headings = if instance.is_some() {
        ["Mann-Whitney", "U", "Â12"]
    } else {
        ["Wilcoxon", "better on", "worse on"]
    };
    let mut table =
        vec![headings.into_iter().chain(["p", "p, by Holm"]).map(String::from).collect()];
    let ranking = analysis.ranking();
    for (a, b) in (0..leaders.min(ranking.len()))
        .flat_map(|a| (a + 1..ranking.len()).map(move |b| (a, b)))
        .map(|(a, b)| (ranking[a], ranking[b]))
    {
        let figures = match instance {
            Some(at) => Pair::find(&analysis.duels[at], a, b).map(|(pair, is_reversed)| {
                let a12 = if is_reversed { 1.0 - pair.test.a12 } else { pair.test.a12 };
                let u = a12
                    * (analysis.cells[at][a].values.len() * analysis.cells[at][b].values.len())
                        as f64;
                [decimal(u, 1), format!("{a12:.2}"), p_value(pair.test.p), p_value(pair.adjusted_p)]
            }),
            None => Pair::find(&analysis.pairs, a, b).map(|(pair, is_reversed)| {
                let (wins, losses) = if is_reversed {
                    (pair.test.losses, pair.test.wins)
                } else {
                    (pair.test.wins, pair.test.losses)
                };
                [
                    wins.to_string(),
                    losses.to_string(),
                    p_value(pair.test.p),
                    p_value(pair.adjusted_p),
                ]
            }),
        };
        let names = format!("{} against {}", analysis.solver_name(a), analysis.solver_name(b));
        table.extend(figures.map(|figures| [names].into_iter().chain(figures).collect()));
    }
    table
}

pub fn friedman(analysis: &Analysis) -> String {
    format!(
        "Friedman's χ² is {:.2}, with p = {}. Nemenyi's critical difference in mean rank is {:.2}.",
        analysis.friedman.statistic,
        p_value(analysis.friedman.p),
        analysis.critical_difference
    )
}

pub fn extent(analysis: &Analysis) -> String {
    let manifest = &analysis.results.manifest;
    let counted = |count: u64, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let budget = manifest.configuration.budget;
    format!(
        "{} on {} with {}, for at most {}{} s a run",
        counted(manifest.solvers.len() as u64, "solver"),
        counted(manifest.instances.len() as u64, "instance"),
        counted(manifest.configuration.runs, "seed"),
        budget
            .max_evaluations
            .map(|most| counted(most, "evaluation") + " and ")
            .unwrap_or_default(),
        budget.max_seconds,
    )
}

/// With no zeroes at the end.
fn decimal(x: f64, places: usize) -> String {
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

fn p_value(p: f64) -> String {
    if p < 0.001 { format!("{p:.1e}") } else { format!("{p:.3}") }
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
