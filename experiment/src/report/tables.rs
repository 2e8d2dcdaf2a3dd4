//! The figures as rows of text. The first row of a table has its headings.

use super::columns::{COLUMNS, Column, decimal, p_value, rounded};
use crate::analysis::{Analysis, Cell, Pair};
use crate::statistics;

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
    for (a, b) in ranked_pairs(analysis, leaders) {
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

fn ranked_pairs(analysis: &Analysis, leaders: usize) -> Vec<(usize, usize)> {
    let ranking = analysis.ranking();
    let below =
        |(at, &a): (usize, &usize)| Vec::from_iter(ranking[at + 1..].iter().map(|&b| (a, b)));
    ranking.iter().enumerate().take(leaders).flat_map(below).collect()
}

/// As [`pairs`], for how often and how soon the solvers find the optimum of an instance.
pub fn successes(analysis: &Analysis, instance: usize, leaders: usize) -> Table {
    let headings =
        ["Finding the optimum", "hits", "Fisher's p, by Holm", "evaluations", "Â12", "p, by Holm"];
    let (row, optimum) =
        (&analysis.cells[instance], analysis.results.manifest.instances[instance].optimum);
    let line = |(a, b): (usize, usize)| {
        let (success, _) = Pair::find(&analysis.success_pairs[instance], a, b)?;
        let both = |figure: &dyn Fn(&Cell) -> Option<f64>| {
            [a, b].map(|it| figure(&row[it]).map_or("none".into(), rounded)).join(" : ")
        };
        let speed = Pair::find(&analysis.speed_pairs[instance], a, b);
        Some(vec![
            format!("{} against {}", analysis.solver_name(a), analysis.solver_name(b)),
            both(&|cell| cell.hits.map(|it| it as f64)),
            p_value(success.adjusted_p),
            both(&|cell| statistics::median(&cell.evaluations_to(optimum))),
            speed
                .map(|(it, is_reversed)| {
                    format!("{:.2}", if is_reversed { 1.0 - it.test.a12 } else { it.test.a12 })
                })
                .unwrap_or_default(),
            speed.map(|(it, _)| p_value(it.adjusted_p)).unwrap_or_default(),
        ])
    };
    [headings.map(String::from).into()]
        .into_iter()
        .chain(ranked_pairs(analysis, leaders).into_iter().filter_map(line))
        .collect()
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
