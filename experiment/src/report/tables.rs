//! The figures as rows of text. The first row of a table has its headings.

use super::columns::{COLUMNS, Column, decimal, p_value, rounded};
use crate::analysis::{Analysis, Pair};

pub type Table = Vec<Vec<String>>;

/// The table of the solvers on one instance, or on all. A column without any figure is left out.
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
        COLUMNS.iter().filter(|Column { key, heading, .. }| {
            !heading.is_empty() && (instance.is_some() || overall.contains(key))
        })
    };
    let optimum = instance.and_then(|at| analysis.results.manifest.instances[at].optimum);
    let mut table = vec![
        ["solver", "mean rank"]
            .into_iter()
            .chain(columns().map(|column| column.heading))
            .map(String::from)
            .collect(),
    ];
    for solver in analysis.ranking() {
        let all = analysis.overall(solver);
        let cell = instance.map_or(&all, |at| &analysis.cells[at][solver]);
        let rank =
            instance.is_none().then(|| format!("{:.2}", analysis.friedman.mean_ranks[solver]));
        let figures = columns()
            .map(|Column { figure, .. }| figure(cell, optimum).map(rounded).unwrap_or_default());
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

/// The table of each of the first `leaders` solvers against those that rank below it, over all
/// instances or on one.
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
            Some(at) => {
                Pair::find(&analysis.instance_pairs[at], a, b).map(|(pair, is_reversed)| {
                    let a12 = if is_reversed { 1.0 - pair.test.a12 } else { pair.test.a12 };
                    let u = a12
                        * (analysis.cells[at][a].values.len() * analysis.cells[at][b].values.len())
                            as f64;
                    [
                        decimal(u, 1),
                        format!("{a12:.2}"),
                        p_value(pair.test.p),
                        p_value(pair.adjusted_p),
                    ]
                })
            }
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
