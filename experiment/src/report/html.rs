//! The report as one page.

use maud::{Markup, html};

use super::change::Change;
use super::log_chart::Joins;
use super::page::page;
use super::tables;
use super::{charts, front_chart};
use crate::analysis::Analysis;

pub fn report(analysis: &Analysis, change: Option<&Change>) -> String {
    let manifest = &analysis.results.manifest;
    let instances = analysis.cells.len();
    let only = (instances == 1).then_some(0);
    let failures: Vec<_> =
        analysis.results.runs.iter().filter(|run| run.status.is_failure()).collect();
    let body = html! {
        p { (manifest.configuration.description) }
        p.faint { (tables::extent(analysis)) ". Started at " (manifest.started) "." }
        @for warning in analysis.warnings() { p.warning { (warning) } }
        h2 { "Solvers" }
        (table(&tables::solvers(analysis, only)))
        p.faint { "A higher value is better. Evaluations, iterations and seconds are medians of the valid runs." }
        @if analysis.has_blocks() {
            h2 { "Mean ranks" }
            p { (tables::friedman(analysis)) " A bar joins solvers that are no further apart than that." }
            (charts::critical_differences(analysis))
            details { summary { "Each pair, over all instances" } (table(&tables::pairs(analysis, None, usize::MAX))) }
        }
        @if let Some(change) = change {
            h2 { (change.title()) }
            @for caveat in change.caveats() { p.warning { (caveat) } }
            (table(&change.table()))
        }
        h2 { "Convergence" }
        p { "The best value so far, as a share of the best that is known." }
        (convergence(analysis, 0..instances))
        h2 { "Performance profile" }
        p { "The share of the instances on which a solver reaches the best median value of any, within a multiple of the evaluations that the quickest takes." }
        (charts::lines(analysis, &analysis.profiles(), Joins::Steps, "multiple of the fewest evaluations"))
        h2 { "Instances" }
        @for (at, instance) in manifest.instances.iter().enumerate() {
            details open[only.is_some()] {
                summary { code { (instance.name) } @if let Some(optimum) = instance.optimum { span.faint { " with an optimum of " (optimum) } } }
                @if only.is_none() { (table(&tables::solvers(analysis, Some(at)))) (convergence(analysis, at..at + 1)) }
                (front_chart::fronts(analysis, at))
                (table(&tables::pairs(analysis, Some(at), usize::MAX)))
                (table(&tables::successes(analysis, at, usize::MAX)))
            }
        }
        @if !failures.is_empty() {
            h2 { "Failed runs" }
            @for run in failures {
                p { code { (run.solver) } " on " code { (run.instance) } " with seed " (run.seed) ":" }
                pre.faint { (run.error.as_deref().unwrap_or_default()) }
            }
        }
        (provenance(analysis))
    };
    page(&manifest.configuration.name, include_str!("report.css"), body)
}

fn convergence(analysis: &Analysis, instances: std::ops::Range<usize>) -> Markup {
    charts::lines(analysis, &analysis.convergence(instances), Joins::Slopes, "evaluations")
}

fn provenance(analysis: &Analysis) -> Markup {
    let manifest = &analysis.results.manifest;
    let machine = &manifest.machine;
    let revision = &manifest.revision;
    let facts = [
        machine.toolchain.clone(),
        Some(machine.os.clone()),
        machine.cpu.clone(),
        revision.commit.as_ref().map(|commit| format!("commit {commit}")),
    ];
    html! {
        h2 { "What was run" }
        p {
            (facts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
            @if !revision.uncommitted_changes.is_empty() { ", with uncommitted changes" }
        }
        @for solver in &manifest.solvers {
            p {
                code { (solver.name) } " "
                span.faint {
                    "source " (solver.origin.source_hash.get(..12).unwrap_or_default())
                    @if !solver.origin.authors.is_empty() { " by " (solver.origin.authors.join(", ")) }
                }
            }
        }
        details { summary { "The file" } pre { (manifest.configuration.text) } }
    }
}

fn table(rows: &tables::Table) -> Markup {
    html! {
        @if let [headings, rows @ ..] = &rows[..] {
            @if !rows.is_empty() {
                div.wide { table {
                    tr { @for heading in headings { th { (heading) } } }
                    @for row in rows { tr { @for cell in row { td { (cell) } } } }
                } }
            }
        }
    }
}
