//! A slice of a landscape, as heights that can be drawn.

use sbst_search::landscape::{Slice, ranks};
use sbst_search::{Fitness, Value};

use crate::codegen::call_text;
use crate::model::{Cell, Plot, Target};
use crate::util::printable;

pub fn plot_of(slice: &Slice, target: &Target, centre: &Value) -> Plot {
    let arguments = &target.variation(centre).0.application.arguments;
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
    let (least, most) =
        misses.fold((f64::MAX, 0.0), |(least, most), (&rank, _)| (rank.min(least), rank.max(most)));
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
    Plot {
        centre: printable(&call_text(target, centre)),
        rows: cells.chunks(slice.axes[0].values.len()).rev().map(Vec::from).collect(),
        axes: axes.collect(),
    }
}
