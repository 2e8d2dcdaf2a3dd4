//! Coverage over time, as an SVG picture.

use maud::{Markup, html};
use sbst_experiment::report::{Joins, LogChart};

/// Most branches fall at once, so time is on a logarithmic scale.
pub fn coverage_over_time(history: &[(f64, usize)], seconds: f64, branches: usize) -> Markup {
    let earliest = history.first().map_or(seconds, |(seconds, _)| *seconds);
    let first = earliest.max(1e-4).log10().floor();
    let chart = LogChart {
        description: "Branches reached during the search",
        caption: None,
        height: 190.0,
        powers: first..seconds.max(1e-4).log10().max(first + 1.0),
    };
    let share = |count: usize| count as f64 / branches.max(1) as f64;
    let points = [(0.0, 0)].iter().chain(history).map(|&(seconds, count)| (seconds, share(count)));
    let line = chart.line(&points.collect::<Vec<_>>(), Joins::Steps);
    chart.draw(
        &[0, branches / 2, branches].map(|count| (share(count), count.to_string())),
        |power| format!("{:.*} s", (-power).max(0) as usize, 10f64.powi(power)),
        html! { path.area d=(chart.area(&line)) {} path.curve d=(line) {} },
    )
}
