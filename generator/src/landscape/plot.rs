//! A slice of a landscape, as heights that can be drawn.

use sbst_search::landscape::{Slice, ranks};
use sbst_search::{Fitness, Value};

use crate::suite::{Target, call_text};
use crate::util::printable;

pub struct Plot {
    /// The call that it goes through.
    pub centre: String,
    /// The name and the values of the columns, and then of the rows if there are several.
    pub axes: Vec<(String, Vec<String>)>,
    /// From the greatest value of the second axis down.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Copy)]
pub struct Cell {
    pub fitness: Option<Fitness>,
    /// By the rank of its fitness, from 0 for the nearest miss to 1 for the worst.
    pub height: f64,
}

impl Cell {
    pub fn takes_the_branch(self) -> bool {
        self.fitness.is_some_and(Fitness::is_zero)
    }
}

impl Plot {
    pub fn new(slice: &Slice, target: &Target, centre: &Value) -> Self {
        let arguments = &target.call.variation(centre).0.application.arguments;
        let axes = slice.axes.iter().map(|axis| {
            let name = &arguments[axis.argument].name;
            (
                axis.number.map_or(name.clone(), |nth| format!("number {} in {name}", nth + 1)),
                axis.values.clone(),
            )
        });
        let ranks = ranks(
            &slice.fitness.iter().map(|fitness| (fitness.is_none(), *fitness)).collect::<Vec<_>>(),
        );
        let misses = ranks
            .iter()
            .zip(&slice.fitness)
            .filter(|(_, fitness)| !fitness.is_some_and(Fitness::is_zero));
        let (least, most) = misses
            .fold((f64::MAX, 0.0), |(least, most), (&rank, _)| (rank.min(least), rank.max(most)));
        let height = |rank: f64| {
            if most > least {
                (rank - least).max(0.0) / (most - least)
            } else {
                f64::from(rank >= most)
            }
        };
        let cells: Vec<_> = slice
            .fitness
            .iter()
            .zip(ranks)
            .map(|(&fitness, rank)| Cell { fitness, height: height(rank) })
            .collect();
        Self {
            centre: printable(&call_text(target, centre)),
            rows: cells.chunks(slice.axes[0].values.len()).rev().map(Vec::from).collect(),
            axes: axes.collect(),
        }
    }

    /// The name of an axis, and its first and last values.
    pub fn ends(&self, axis: usize) -> Option<(&str, &str, &str)> {
        let (name, values) = self.axes.get(axis)?;
        Some((name, values.first()?, values.last()?))
    }
}
