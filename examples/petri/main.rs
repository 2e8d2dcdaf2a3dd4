//! Looks for the deadlocks of Petri nets with `sbst_search::sweep`, with and without stubborn sets.
//!
//! Run it with `cargo run --release -p sbst-search --example petri`.

mod net;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io::{self, BufWriter};
use std::ops::ControlFlow;

use net::{Marking, Net, Transition};
use sbst_search::sweep::{self, Label, Measure, Structure, Sweep, System, Visit};

/// Dining philosophers. Each takes the left fork, takes the right, puts down the left and puts down
/// the right.
fn philosophers(seats: usize) -> Net {
    let transitions = (0..seats).flat_map(|seat| {
        let [thinks, has_left, eats, has_right, left] = [0, 1, 2, 3, 4].map(|at| 5 * seat + at);
        let right = (left + 5) % (5 * seats);
        [
            Transition { takes: vec![thinks, left], gives: vec![has_left] },
            Transition { takes: vec![has_left, right], gives: vec![eats] },
            Transition { takes: vec![eats], gives: vec![has_right, left] },
            Transition { takes: vec![has_right], gives: vec![thinks, right] },
        ]
    });
    Net::new([1, 0, 0, 0, 1].repeat(seats), transitions.collect())
}

/// A pipeline in which each token goes through five places.
fn pipeline(tokens: u16) -> Net {
    let onward = |place| Transition { takes: vec![place], gives: vec![place + 1] };
    Net::new(vec![tokens, 0, 0, 0, 0], (0..4).map(onward).collect())
}

struct DeadlockSearch<'a> {
    net: &'a Net,
    measure: Measure,
    is_reduced: bool,
    deadlocks: BTreeMap<Marking, Visit>,
}

impl<'a> DeadlockSearch<'a> {
    fn new(net: &'a Net, is_reduced: bool) -> Self {
        Self { net, measure: net.measure(), is_reduced, deadlocks: BTreeMap::new() }
    }
}

impl System for DeadlockSearch<'_> {
    type State = Marking;

    fn first_states(&mut self) -> Vec<(Label, Marking)> {
        vec![(0, self.net.first.clone())]
    }

    fn expand(
        &mut self,
        marking: &Marking,
        visit: Option<Visit>,
        successors: &mut Vec<(Label, Marking)>,
    ) -> ControlFlow<()> {
        let chosen = match self.is_reduced {
            true => sweep::stubborn_set(self.net, marking),
            false => (0..self.net.transitions()).collect(),
        };
        let fire = |transition| Some((transition as Label, self.net.fire(marking, transition)?));
        successors.extend(chosen.into_iter().filter_map(fire));
        if let Some(visit) = visit.filter(|_| successors.is_empty()) {
            self.deadlocks.entry(marking.clone()).or_insert(visit);
        }
        ControlFlow::Continue(())
    }

    fn progress(&mut self, marking: &Marking) -> i64 {
        self.measure.progress(&Vec::from_iter(marking.iter().map(|&tokens| tokens.into())))
    }
}

fn main() -> io::Result<()> {
    println!("{:24} {:>7} {:>8} {:>7} {:>6}   deadlocks", "", "states", "visits", "peak", "sweeps");
    for (name, net) in [("pipeline", pipeline(40)), ("philosophers", philosophers(12))] {
        for (manner, is_reduced) in [("in full", false), ("reduced", true)] {
            let mut search = DeadlockSearch::new(&net, is_reduced);
            let mut trail = tempfile::tempfile()?;
            let mut sweep = Sweep::run(&mut search, BufWriter::new(&mut trail))?;
            let states = sweep.count_states(&mut search).expect("nothing ends the search");
            let visits = sweep.visits();
            let peak = sweep.peak_stored();
            let sweeps = sweep.sweeps();
            print!("{:24} {states:7} {visits:8} {peak:7} {sweeps:6}", format!("{name}, {manner}"));
            for &visit in search.deadlocks.values() {
                let path = sweep::path(&mut trail, visit, usize::MAX)?.unwrap_or_default();
                print!("   after {} transitions", path.len() - 1);
            }
            println!();
        }
    }
    Ok(())
}
