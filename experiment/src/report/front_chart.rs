//! The Pareto fronts of an instance, as SVG.

use maud::{Markup, html};

use super::charts::{legend, stroke};
use super::log_chart::WIDTH;
use crate::analysis::Analysis;
use crate::selection::Point;

const HEIGHT: f64 = 420.0;
const LEFT: f64 = 64.0;
const BOTTOM: f64 = 44.0;
const MARGIN: f64 = 20.0;
const MOST_TICKS: u64 = 8;

/// The front of each solver's middle run, with the points of the exact one. An instance with one objective has none.
pub fn fronts(analysis: &Analysis, instance: usize) -> Markup {
    let of = |solver: usize| {
        analysis.cells[instance][solver].middle_run().map_or(&[][..], |it| &it.front)
    };
    let (exact, solvers) =
        (&analysis.results.manifest.instances[instance].front, analysis.ranking());
    let all = solvers.iter().flat_map(|&it| of(it)).chain(exact);
    let Some([costs, values]) = all.copied().reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])]) else {
        return html! {};
    };
    let x =
        |cost: u64| (LEFT + cost as f64 / costs.max(1) as f64 * (WIDTH - LEFT - MARGIN)).round();
    let y = |value: u64| {
        (HEIGHT - BOTTOM - value as f64 / values.max(1) as f64 * (HEIGHT - BOTTOM - MARGIN)).round()
    };
    let steps = |front: &[Point]| {
        let start = front.first().map(|&[cost, _]| format!("M{} {}", x(cost), y(0)));
        start
            .into_iter()
            .chain(front.iter().map(|&[cost, value]| format!("H{}V{}", x(cost), y(value))))
            .collect()
    };
    html! {
        p {
            "The most value at each cost, in each solver's run with the median hypervolume."
            @if !exact.is_empty() { " The dots are the exact front." }
        }
        svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label="Pareto fronts of value against cost" {
            @for value in ticks(values) {
                path.grid d=(format!("M{LEFT} {}H{}", y(value), WIDTH - MARGIN)) {}
                text x=(LEFT - 8.0) y=(y(value) + 4.0) text-anchor="end" { (value) }
            }
            @for cost in ticks(costs) {
                path.grid d=(format!("M{} {}V{MARGIN}", x(cost), y(0))) {}
                text x=(x(cost)) y=(y(0) + 16.0) text-anchor="middle" { (cost) }
            }
            text x=(LEFT) y="12" text-anchor="end" { "value" }
            text x=(WIDTH / 2.0) y=(HEIGHT - 8.0) text-anchor="middle" { "cost" }
            @for &solver in solvers.iter().rev() { (stroke(analysis, solver, steps(of(solver)))) }
            @for &[cost, value] in exact { circle.exact cx=(x(cost)) cy=(y(value)) r="2" {} }
        }
        (legend(analysis))
    }
}

/// Round numbers from zero to at most `last`.
fn ticks(last: u64) -> impl Iterator<Item = u64> {
    let mut steps = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    let step = steps.find(|step| last / step <= MOST_TICKS).unwrap_or(last);
    (0..=last / step).map(move |at| at * step)
}
