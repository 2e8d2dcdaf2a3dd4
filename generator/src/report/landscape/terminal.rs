//! The table, the plot of the hardest branch, and the verdict.

use std::io::{self, Write};

use crate::model::{Cell, LandscapeOutcome, Plot};

/// The characters of a plot, from near to far.
const SHADES: [char; 6] = ['#', '+', '=', '-', ':', '.'];
const TAKEN: char = 'o';
/// The lines of a plot over one argument.
const HEIGHT: usize = 8;

pub fn show_landscape(out: &mut dyn Write, outcome: &LandscapeOutcome) -> io::Result<()> {
    writeln!(out, "{}", sbst_experiment::report::aligned(&outcome.table()))?;
    let hardest = &outcome.branches[outcome.hardest];
    if let Some(plot) = &hardest.plot {
        writeln!(out, "The fitness for {}, around {}", hardest.title(), plot.centre)?;
        draw(out, plot)?;
    }
    outcome.conclusion().iter().try_for_each(|line| writeln!(out, "{line}"))
}

fn draw(out: &mut dyn Write, plot: &Plot) -> io::Result<()> {
    let step = |cell: &Cell, steps: usize| (cell.height * (steps - 1) as f64).round() as usize;
    let (lines, (name, bottom, top), key): (Vec<String>, _, _) = match plot.ends(1) {
        // A character is twice as high as it is wide.
        Some(ends) => {
            let shade = |cell: &Cell| {
                if cell.takes_the_branch() { TAKEN } else { SHADES[step(cell, SHADES.len())] }
            };
            let lines = plot.rows.iter().step_by(2).map(|row| row.iter().map(shade).collect());
            (
                lines.collect(),
                ends,
                format!(", and {} go from near to far", String::from_iter(SHADES)),
            )
        }
        None => {
            let mark = |cell: &Cell, line| match cell.takes_the_branch() {
                true if line == 0 => TAKEN,
                false if line == 1 + step(cell, HEIGHT - 1) => '*',
                _ => ' ',
            };
            let lines = (0..HEIGHT)
                .rev()
                .map(|line| plot.rows[0].iter().map(|cell| mark(cell, line)).collect());
            (lines.collect(), ("", "near", "far"), String::new())
        }
    };
    let margin = [name, bottom, top].iter().map(|label| label.chars().count()).max().unwrap_or(0);
    for (at, line) in lines.iter().enumerate() {
        let label = [(0, top), (lines.len() - 1, bottom), (lines.len() / 2, name)]
            .into_iter()
            .find(|(place, _)| *place == at);
        writeln!(out, "  {:>margin$} |{}", label.map_or("", |(_, label)| label), line.trim_end())?;
    }
    let (name, left, right) = plot.ends(0).unwrap_or_default();
    let between = plot.rows[0].len().saturating_sub(left.len() + right.len() + 2);
    writeln!(
        out,
        "  {:margin$}  {left} {name:^between$} {right}\n  {TAKEN} takes the branch{key}\n",
        ""
    )
}
