//! Learns the changes that transitions make by random walks, for a system whose structure is
//! unknown.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;

use super::measure::Measure;
use super::system::System;
use super::trail::Label;
use crate::random::{Random, RngExt};

const LONGEST_WALK: usize = 256;
/// The sample ends after this many edges, whatever the number of its states.
const MOST_EDGES: usize = 20_000;
/// A transition is *regular* in a component if it adds at most this many different amounts, as a
/// toggle does.
const MOST_AMOUNTS: usize = 2;
/// Elimination is cubic, so only the commonest changes are kept.
const MOST_CHANGES: usize = 256;
/// A state that an edge goes back to is stored for good. With one such edge for so many states, a
/// sweep forgets too little to be worth visiting states again.
const STATES_PER_REGRESS: u64 = 3;

type Edges = BTreeMap<(Label, Vec<i64>), u64>;

impl Measure {
    /// A measure for the changes that are seen from at most `states` states. `vector` must give
    /// every state the same number of components.
    ///
    /// A transition with several changes counts as several transitions. A component that mostly
    /// changes by ever other amounts, as a checksum does, gets no weight. If most states would be
    /// reached by going back, the measure is one that never goes back, so that one sweep is enough.
    pub fn sampled<S: System>(
        system: &mut S,
        vector: impl Fn(&S::State) -> Vec<i64>,
        states: usize,
        seed: u64,
    ) -> Self {
        let (edges, expanded) = walk(system, vector, states, seed);
        let is_regular = regular_components(&edges);
        let mut changes = BTreeMap::new();
        for ((_, mut change), count) in edges {
            change.iter_mut().zip(&is_regular).for_each(|(x, &stays)| *x *= i64::from(stays));
            if change.iter().any(|&x| x != 0) {
                *changes.entry(change).or_insert(0) += count;
            }
        }
        let mut changes = Vec::from_iter(changes);
        changes.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        changes.truncate(MOST_CHANGES);
        let measure = Self::of_changes(&changes, seed);
        let (regress, _) = measure.cost(&changes);
        if regress * STATES_PER_REGRESS > expanded { Self::monotone(&changes) } else { measure }
    }
}

/// Returns the edges, and the number of states that they lead from.
fn walk<S: System>(
    system: &mut S,
    vector: impl Fn(&S::State) -> Vec<i64>,
    states: usize,
    seed: u64,
) -> (Edges, u64) {
    let mut random = Random::seed_from_u64(seed);
    let mut edges = Edges::new();
    let mut seen = 0;
    let mut expanded = 0;
    let mut taken = BTreeMap::<Label, u64>::new();
    let mut choices = Vec::new();
    for step in 0..states {
        if choices.is_empty() || step % LONGEST_WALK == 0 {
            choices = system.first_states();
        }
        // Takes the less used of two transitions, so that rare ones get their turn.
        random.sample(&mut choices, 2);
        let rarer = choices.drain(..).min_by_key(|(label, _)| taken.get(label).copied());
        let Some((label, state)) = rarer.filter(|_| seen < MOST_EDGES) else { break };
        *taken.entry(label).or_default() += 1;
        if system.expand(&state, None, &mut choices).is_break() {
            break;
        }
        choices.retain(|(_, next)| *next != state);
        seen += choices.len();
        expanded += 1;
        let before = vector(&state);
        for (label, next) in &choices {
            let mut change = vector(next);
            change.iter_mut().zip(&before).for_each(|(x, old)| *x = x.wrapping_sub(*old));
            *edges.entry((*label, change)).or_default() += 1;
        }
    }
    (edges, expanded)
}

/// For each component, whether most edges that change it come from transitions that are regular in
/// it.
fn regular_components(edges: &Edges) -> Vec<bool> {
    let is_regular = |component: usize| {
        let mut transitions: BTreeMap<Label, (BTreeSet<i64>, u64)> = BTreeMap::new();
        for ((label, change), count) in
            edges.iter().filter(|((_, change), _)| change[component] != 0)
        {
            let (amounts, total) = transitions.entry(*label).or_default();
            amounts.insert(change[component]);
            *total += count;
        }
        let votes = transitions.values().map(|(amounts, total)| {
            *total as i64 * if amounts.len() <= MOST_AMOUNTS { 1 } else { -1 }
        });
        votes.sum::<i64>() >= 0
    };
    (0..edges.keys().next().map_or(0, |(_, change)| change.len())).map(is_regular).collect()
}
