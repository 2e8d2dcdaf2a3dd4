//! The landscapes as one page.

use maud::{Markup, html};

use crate::model::{Cell, LandscapeOutcome, Plot};
use crate::util::printable;

const SIDE: f64 = 328.0;
const LEFT: f64 = 90.0;
const STYLE: &str = ".plots { display: flex; flex-wrap: wrap; gap: 1rem; } figure { width: 28rem; margin: 0; }
.near { fill: var(--link); } .taken { fill: var(--bad); } .frame { fill: none; stroke: var(--rule); }";

pub fn landscape_html(outcome: &LandscapeOutcome) -> String {
    let table = outcome.table();
    let body = html! {
        table {
            tr { @for heading in &table[0] { th { (heading) } } }
            @for row in &table[1..] { tr { @for cell in row { td { (cell) } } } }
        }
        h2 { "Fitness around a solution" }
        p.faint { "Red takes the branch. The stronger the blue, or the lower the point, the nearer an input comes." }
        div.plots {
            @for row in &outcome.branches {
                figure {
                    figcaption { code { (row.title()) } br; b { (row.verdict) } ": " (printable(&row.reason)) }
                    @if let Some(plot) = &row.plot { (picture(plot)) p.faint { "Around " code { (plot.centre) } } }
                }
            }
        }
        @for line in outcome.conclusion() { h2 { (line) } }
    };
    sbst_experiment::report::page(&outcome.target, STYLE, body)
}

fn picture(plot: &Plot) -> Markup {
    let width = SIDE / plot.rows[0].len() as f64;
    let height = SIDE / plot.rows.len() as f64;
    let (across, left, right) = plot.ends(0).unwrap_or_default();
    let (up, bottom, top) = plot.ends(1).unwrap_or(("", "near", "far"));
    let class = |cell: &Cell| if cell.takes_the_branch() { "taken" } else { "near" };
    let shade = |cell: &Cell| {
        format!("{:.2}", if cell.takes_the_branch() { 1.0 } else { 0.9 * (1.0 - cell.height) })
    };
    html! {
        svg viewBox=(format!("0 0 {} {}", LEFT + SIDE + 10.0, SIDE + 24.0)) role="img" aria-label="Fitness" {
            g transform=(format!("translate({LEFT} 2)")) {
                @for (line, row) in plot.rows.iter().enumerate() {
                    @for (column, cell) in row.iter().enumerate() {
                        @if plot.axes.len() == 1 {
                            circle class=(class(cell)) r="3" cx=((column as f64 + 0.5) * width) cy=((4.0 + (1.0 - cell.height) * (SIDE - 8.0)).round()) {}
                        } @else {
                            rect class=(class(cell)) opacity=(shade(cell)) shape-rendering="crispEdges" x=(column as f64 * width) y=(line as f64 * height) width=(width) height=(height) {}
                        }
                    }
                }
                rect.frame width=(SIDE) height=(SIDE) {}
                @for (label, y) in [(top, 10.0), (up, SIDE / 2.0), (bottom, SIDE)] { text x="-6" y=(y) text-anchor="end" { (label) } }
                @for (label, x, anchor) in [(left, 0.0, "start"), (across, SIDE / 2.0, "middle"), (right, SIDE, "end")] {
                    text x=(x) y=(SIDE + 16.0) text-anchor=(anchor) { (label) }
                }
            }
        }
    }
}
