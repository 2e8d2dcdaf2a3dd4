//! The axes, the grid and the paths of a line chart whose horizontal axis is logarithmic.
//!
//! The SVG has no colours of its own. It names classes, so that a page's style sheet can give it a
//! light and a dark theme.

use std::ops::Range;

use maud::{Markup, html};

/// The width of every chart, in the units of its view box.
pub(super) const WIDTH: f64 = 880.0;
const LEFT: f64 = 48.0;
const MARGIN: f64 = 20.0;

/// How the points of a curve are joined.
#[derive(Clone, Copy, PartialEq)]
pub enum Joins {
    /// By straight lines.
    Slopes,
    /// Each height holds until the next point, and the last to the edge of the chart.
    Steps,
}

/// A chart of shares, from 0 to 1, over a logarithmic axis.
pub struct LogChart<'a> {
    /// What the chart shows, for screen readers.
    pub description: &'a str,
    /// The name of the horizontal axis, if its labels need one.
    pub caption: Option<&'a str>,
    /// The height, in units of which the width has 880.
    pub height: f64,
    /// The powers of ten at the two ends of the horizontal axis. The first must be whole.
    pub powers: Range<f64>,
}

impl LogChart<'_> {
    fn x(&self, value: f64) -> f64 {
        let Range { start, end } = self.powers;
        (LEFT + (value.log10() - start).max(0.0) / (end - start) * (WIDTH - LEFT - MARGIN)).round()
    }

    fn y(&self, share: f64) -> f64 {
        let bottom = self.height - if self.caption.is_some() { 44.0 } else { 26.0 };
        (10.0 * (bottom - share * (bottom - MARGIN))).round() / 10.0
    }

    /// The `d` attribute of a path through points, each a value and a share. A value before the
    /// start of the axis is drawn at the start.
    pub fn line(&self, points: &[(f64, f64)], joins: Joins) -> String {
        let piece = |(at, &(value, share)): (usize, &(f64, f64))| match (at, joins) {
            (0, _) => format!("M{} {}", self.x(value), self.y(share)),
            (_, Joins::Slopes) => format!("L{} {}", self.x(value), self.y(share)),
            (_, Joins::Steps) => format!("H{}V{}", self.x(value), self.y(share)),
        };
        let end = (joins == Joins::Steps).then(|| format!("H{}", WIDTH - MARGIN));
        points.iter().enumerate().map(piece).chain(end).collect()
    }

    /// The `d` attribute of the area under a [`line`](Self::line) that starts at a share of zero.
    pub fn area(&self, line: &str) -> String {
        format!("{line}V{}Z", self.y(0.0))
    }

    /// Draws the grid, and `curves` over it. The grid has a line at each of the labelled `shares`,
    /// and at each power of ten, which `label` names by its exponent.
    pub fn draw(
        &self,
        shares: &[(f64, String)],
        label: impl Fn(i32) -> String,
        curves: Markup,
    ) -> Markup {
        html! {
            svg viewBox=(format!("0 0 {WIDTH} {}", self.height)) role="img" aria-label=(self.description) {
                @for (share, text) in shares {
                    @let y = self.y(*share);
                    path.grid d=(format!("M{LEFT} {y}H{}", WIDTH - MARGIN)) {}
                    text x=(LEFT - 8.0) y=(y + 4.0) text-anchor="end" { (text) }
                }
                @for power in self.powers.start as i32..=self.powers.end.floor() as i32 {
                    @let x = self.x(10f64.powi(power));
                    path.grid d=(format!("M{x} {}V{}", self.y(0.0), self.y(1.0))) {}
                    text x=(x) y=(self.y(0.0) + 16.0) text-anchor="middle" { (label(power)) }
                }
                @if let Some(caption) = self.caption {
                    text x=(WIDTH / 2.0) y=(self.height - 8.0) text-anchor="middle" { (caption) }
                }
                (curves)
            }
        }
    }
}

#[test]
fn steps_run_from_edge_to_edge_and_labels_are_escaped() {
    let chart =
        LogChart { description: "a \"b\"", caption: None, height: 146.0, powers: -2.0..0.0 };
    let line = chart.line(&[(0.0, 0.0), (0.1, 0.5)], Joins::Steps);
    assert_eq!(chart.area(&line), "M48 120H454V70H860V120Z");
    let svg = chart.draw(&[(1.0, "<all>".into())], |power| format!("1e{power}"), html! {}).0;
    for expected in ["aria-label=\"a &quot;b&quot;\"", "&lt;all&gt;", ">1e-2<", ">1e0<"] {
        assert!(svg.contains(expected), "{svg}");
    }
}
