//! Coverage over time, as an SVG picture.

use maud::{Markup, html};

const WIDTH: f64 = 880.0;
const HEIGHT: f64 = 190.0;
const LEFT: f64 = 48.0;
const MARGIN: f64 = 26.0;

/// Most branches fall at once, so time is on a logarithmic scale.
pub fn coverage_over_time(history: &[(f64, usize)], seconds: f64, branches: usize) -> Markup {
    let earliest = history.first().map_or(seconds, |(seconds, _)| *seconds);
    let first = earliest.max(1e-4).log10().floor();
    let last = seconds.max(1e-4).log10().max(first + 1.0);
    let x = |seconds: f64| {
        (LEFT + (seconds.log10() - first).max(0.0) / (last - first) * (WIDTH - LEFT - MARGIN))
            .round()
    };
    let y = |count: usize| {
        (HEIGHT - MARGIN - count as f64 / branches.max(1) as f64 * (HEIGHT - 1.5 * MARGIN)).round()
    };
    let steps: String =
        history.iter().map(|&(seconds, count)| format!("H{}V{}", x(seconds), y(count))).collect();
    let line = format!("M{LEFT} {}{steps}H{}", y(0), WIDTH - MARGIN);
    html! {
        svg viewBox=(format!("0 0 {WIDTH} {HEIGHT}")) role="img" aria-label="Branches reached during the search" {
            @for count in [0, branches / 2, branches] {
                path.grid d=(format!("M{LEFT} {}H{}", y(count), WIDTH - MARGIN)) {}
                text x=(LEFT - 8.0) y=(y(count) + 4.0) text-anchor="end" { (count) }
            }
            @for power in first as i32..=last as i32 {
                @let seconds = 10f64.powi(power);
                path.grid d=(format!("M{} {}V{}", x(seconds), y(0), y(branches))) {}
                text x=(x(seconds)) y=(HEIGHT - 8.0) text-anchor="middle" { (format!("{seconds:.*} s", (-power).max(0) as usize)) }
            }
            path.area d=(format!("{line}V{}Z", y(0))) {}
            path.curve d=(line) {}
        }
    }
}
