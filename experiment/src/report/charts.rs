//! Line charts and the critical-difference diagram, as SVG.

use maud::{Markup, html};

use super::log_chart::{Joins, LogChart, WIDTH};
use crate::analysis::{Analysis, Curve};

/// The room for names, to each side of the diagram's axis.
const NAMES: f64 = 220.0;
const ROW: f64 = 20.0;
/// The number of colours that the style sheet defines.
const COLOURS: usize = 6;
const DASHES: [&str; 3] = ["none", "7 4", "2 3"];

/// A curve for each solver, over a logarithmic axis that starts at one.
pub fn lines(analysis: &Analysis, curves: &[Curve], joins: Joins, label: &str) -> Markup {
    let furthest = curves.iter().flatten().map(|point| point.0).fold(1.0, f64::max);
    let last = (if joins == Joins::Steps { 1.5 * furthest } else { furthest }).log10().max(1.0);
    let description = &format!("Each solver by {label}");
    let chart = LogChart { description, caption: Some(label), height: 300.0, powers: 0.0..last };
    let shares =
        [0, 25, 50, 75, 100].map(|percent| (f64::from(percent) / 100.0, format!("{percent}%")));
    let stroke = |solver, path| stroke(analysis, solver, path);
    let strokes = html! {
        @for solver in analysis.ranking().into_iter().rev() { (stroke(solver, chart.line(&curves[solver], joins))) }
    };
    html! {
        (chart.draw(&shares, |power| 10f64.powi(power).to_string(), strokes))
        (legend(analysis))
    }
}

/// A path in a solver's colour and dashes.
pub fn stroke(analysis: &Analysis, solver: usize, path: String) -> Markup {
    html! { path class=(format!("series c{}", solver % COLOURS)) stroke-dasharray=(DASHES[solver / COLOURS % DASHES.len()]) d=(path) { title { (analysis.solver_name(solver)) } } }
}

pub fn legend(analysis: &Analysis) -> Markup {
    html! {
        ul.legend {
            @for solver in analysis.ranking() {
                li { svg width="28" height="10" { (stroke(analysis, solver, "M0 5H28".into())) } " " (analysis.solver_name(solver)) }
            }
        }
    }
}

/// Demšar's diagram: the solvers on an axis of mean ranks, with a bar under each group that does not
/// differ.
pub fn critical_differences(analysis: &Analysis) -> Markup {
    let mut order = analysis.ranking();
    order.retain(|&solver| !analysis.is_disqualified[solver]);
    let difference = analysis.critical_difference;
    let ranks: Vec<_> = order.iter().map(|&solver| analysis.friedman.mean_ranks[solver]).collect();
    let x = |rank: f64| {
        (NAMES + (rank - 1.0) / (order.len() - 1) as f64 * (WIDTH - 2.0 * NAMES)).round()
    };
    let groups = groups(&ranks, difference);
    let half = order.len().div_ceil(2);
    let axis = 56.0;
    let first_row = axis + ROW + 8.0 * groups.len() as f64;
    html! {
        svg viewBox=(format!("0 0 {WIDTH} {}", first_row + ROW * half as f64)) role="img" aria-label="Critical-difference diagram" {
            path.axis d=(format!("M{NAMES} 12v12m0 -6H{}m0 -6v12", x(1.0 + difference).min(WIDTH - 1.0))) {}
            text x=(NAMES - 8.0) y="22" text-anchor="end" { "critical difference" }
            path.axis d=(format!("M{NAMES} {axis}H{}", WIDTH - NAMES)) {}
            @for rank in (1..=order.len()).step_by(order.len().div_ceil(16)) {
                path.axis d=(format!("M{} {axis}v-6", x(rank as f64))) {}
                text x=(x(rank as f64)) y=(axis - 10.0) text-anchor="middle" { (rank) }
            }
            @for (place, (&solver, &rank)) in order.iter().zip(&ranks).enumerate() {
                @let row = if place < half { place } else { order.len() - 1 - place };
                @let (side, anchor) = if place < half { (-1.0, "end") } else { (1.0, "start") };
                @let y = first_row + ROW * row as f64;
                @let edge = WIDTH / 2.0 + side * (WIDTH / 2.0 - NAMES + 8.0);
                path class=(format!("series c{}", solver % COLOURS)) d=(format!("M{} {axis}V{y}H{edge}", x(rank))) {}
                text.name x=(edge + side * 6.0) y=(y + 4.0) text-anchor=(anchor) { (end_of(analysis.solver_name(solver))) (format!(" ({rank:.2})")) title { (analysis.solver_name(solver)) } }
            }
            @for (row, (first, last)) in groups.into_iter().enumerate() {
                path.group d=(format!("M{} {}H{}", x(ranks[first]) - 4.0, axis + 10.0 + 8.0 * row as f64, x(ranks[last]) + 4.0)) {}
            }
        }
    }
}

/// As much of a name as fits beside the diagram. The solvers of a sweep differ at the end.
fn end_of(name: &str) -> String {
    const LONGEST: usize = 24;
    match name.chars().count().checked_sub(LONGEST) {
        Some(surplus @ 1..) => "…".chars().chain(name.chars().skip(surplus + 1)).collect(),
        _ => name.into(),
    }
}

/// The first and the last of each longest run of sorted ranks that lie within the difference.
fn groups(ranks: &[f64], difference: f64) -> Vec<(usize, usize)> {
    let reach = |first: usize| {
        (first, ranks.partition_point(|&rank| rank <= ranks[first] + difference) - 1)
    };
    let mut groups: Vec<_> =
        (0..ranks.len()).map(reach).filter(|(first, last)| first < last).collect();
    groups.dedup_by_key(|(_, last)| *last);
    groups
}

#[test]
fn a_group_inside_another_gets_no_bar() {
    assert_eq!(groups(&[1.0, 3.0, 3.2, 3.9, 4.1, 6.0], 1.0), [(1, 3), (2, 4)]);
}
