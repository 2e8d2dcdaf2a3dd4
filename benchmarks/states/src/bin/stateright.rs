//! stateright's breadth-first checker, on one thread. With a number of tokens it checks the
//! pipeline, and else the philosophers. It prints the states, the seconds and the peak in KiB.

use std::fmt::Debug;
use std::hash::Hash;
use std::time::Instant;

use stateright::{Checker, Model, Property};
use states::{Pipeline, Table, SEATS};

struct Calls<S, F> {
    first: S,
    count: usize,
    call: F,
}

impl<S: Clone + Eq, F: Fn(&mut S, usize)> Model for Calls<S, F> {
    type State = S;
    type Action = usize;

    fn init_states(&self) -> Vec<S> {
        vec![self.first.clone()]
    }

    fn actions(&self, _: &S, actions: &mut Vec<usize>) {
        actions.extend(0..self.count);
    }

    fn next_state(&self, state: &S, action: usize) -> Option<S> {
        let mut next = state.clone();
        (self.call)(&mut next, action);
        (next != *state).then_some(next)
    }

    /// The checker stops once it has decided every property, so this one is never decided.
    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("true", |_, _| true)]
    }
}

fn check<S, F>(model: Calls<S, F>)
where
    S: Clone + Debug + Eq + Hash + Send + Sync + 'static,
    F: Fn(&mut S, usize) + Send + Sync + 'static,
{
    let started = Instant::now();
    let checker = model.checker().threads(1).spawn_bfs().join();
    let seconds = started.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    println!("{} {seconds} {peak}", checker.unique_state_count());
}

fn main() {
    let dine = |table: &mut Table, action: usize| match action / SEATS {
        0 => table.take_left(action % SEATS),
        1 => table.take_right(action % SEATS),
        2 => table.put_left(action % SEATS),
        _ => table.put_right(action % SEATS),
    };
    match std::env::args().nth(1).map(|tokens| tokens.parse().unwrap()) {
        Some(tokens) => {
            check(Calls { first: Pipeline::new(tokens), count: 4, call: Pipeline::advance })
        }
        None => check(Calls { first: Table::default(), count: 4 * SEATS, call: dine }),
    }
}
