//! The sweep-line search itself: layers of states by progress, which are expanded and then forgotten.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};
use std::io::{self, Write};
use std::ops::ControlFlow;

use foldhash::fast::FixedState;
use indexmap::IndexMap;
use indexmap::map::RawEntryApiV1;
use indexmap::map::raw_entry_v1::RawEntryMut;

use super::system::System;
use super::trail::{Trail, Visit};

/// With more stored states than this, a look-up mostly waits for memory.
const STATES_IN_THE_CACHE: u64 = 1 << 15;

/// An exploration that has ended.
pub struct Sweep<S> {
    layers: BTreeMap<i64, Layer<S>>,
    /// The progress values of the layers with states to expand in this sweep.
    front: BTreeSet<i64>,
    /// The progress values of the layers with states to expand in the next sweep.
    behind: BTreeSet<i64>,
    stored: u64,
    peak: u64,
    visits: u64,
    sweeps: u64,
    is_complete: bool,
}

/// The stored states of one progress value.
struct Layer<S> {
    states: IndexMap<S, Visit, FixedState>,
    /// The number of states, from the first, that are stored for good.
    persistent: usize,
    /// The number of states, from the first, that have been expanded.
    finished: usize,
}

/// A state, and where it would be stored.
struct Arrival<S> {
    state: S,
    progress: i64,
    hash: u64,
}

impl<S: Hash> Arrival<S> {
    #[inline]
    fn new(state: S, system: &mut impl System<State = S>) -> Self {
        Self {
            progress: system.progress(&state),
            hash: FixedState::default().hash_one(&state),
            state,
        }
    }
}

impl<S: Eq + Hash> Sweep<S> {
    /// Expands every reachable state at least once, unless the system ends the exploration. Twelve
    /// bytes go to the `trail` for each state that is stored, so pass a buffered writer.
    ///
    /// # Errors
    ///
    /// If the trail cannot be written.
    pub fn run(system: &mut impl System<State = S>, trail: impl Write) -> io::Result<Self> {
        let mut trail = Trail::new(trail);
        let mut sweep = Self {
            layers: BTreeMap::new(),
            front: BTreeSet::new(),
            behind: BTreeSet::new(),
            stored: 0,
            peak: 0,
            visits: 0,
            sweeps: 0,
            is_complete: true,
        };
        for (label, state) in system.first_states() {
            sweep.store(Arrival::new(state, system), true, || trail.record(None, label))?;
        }
        while sweep.is_complete && !sweep.behind.is_empty() {
            sweep.sweeps += 1;
            let mut visits = 0;
            sweep.is_complete = sweep.pass(system, Some(&mut trail), &mut visits)?.is_continue();
            sweep.visits += visits;
        }
        trail.flush().map(|()| sweep)
    }

    /// The exact number of distinct states, if every one was visited.
    ///
    /// Several sweeps may visit the same state. In that case this makes one more sweep, from all
    /// the persistent states at once, in which each state comes up exactly once.
    pub fn count_states(&mut self, system: &mut impl System<State = S>) -> Option<u64> {
        if !self.is_complete || self.sweeps <= 1 {
            return self.is_complete.then_some(self.visits);
        }
        self.layers.values_mut().for_each(|layer| layer.finished = 0);
        self.behind = self.layers.keys().copied().collect();
        let mut states = 0;
        let flow = self.pass(system, None::<&mut Trail<io::Sink>>, &mut states).ok()?;
        (flow.is_continue() && self.behind.is_empty()).then_some(states)
    }

    /// Whether every reachable state was visited.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// How many times a state was expanded, not counting [`count_states`](Self::count_states).
    pub fn visits(&self) -> u64 {
        self.visits
    }

    /// How many sweeps the exploration took.
    pub fn sweeps(&self) -> u64 {
        self.sweeps
    }

    /// The most states that have been in memory at once.
    pub fn peak_stored(&self) -> u64 {
        self.peak
    }

    /// Makes one sweep, from the persistent states that have yet to be expanded.
    fn pass(
        &mut self,
        system: &mut impl System<State = S>,
        mut trail: Option<&mut Trail<impl Write>>,
        visits: &mut u64,
    ) -> io::Result<ControlFlow<()>> {
        self.front = std::mem::take(&mut self.behind);
        let (mut successors, mut arrivals) = (Vec::new(), Vec::new());
        while let Some(line) = self.front.first().copied() {
            let layer = self.layers.get_mut(&line).expect("the front is stored");
            let Some((state, &visit)) = layer.states.get_index(layer.finished) else {
                self.forget(line);
                continue;
            };
            if system.expand(state, trail.is_some().then_some(visit), &mut successors).is_break() {
                return Ok(ControlFlow::Break(()));
            }
            layer.finished += 1;
            *visits += 1;
            arrivals.extend(successors.drain(..).map(|(by, to)| (by, Arrival::new(to, system))));
            if self.stored > STATES_IN_THE_CACHE {
                let twins = arrivals.iter().filter_map(|(_, arrival)| self.likely_twin(arrival));
                twins.for_each(|twin| system.prefetch(twin));
            }
            for (label, arrival) in arrivals.drain(..) {
                let is_behind = arrival.progress < line;
                self.store(arrival, is_behind, || match &mut trail {
                    Some(trail) => trail.record(Some(visit), label),
                    None => Ok(visit),
                })?;
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// The stored state that an arrival will first be compared with. This reads the memory that storing
    /// it will. With nothing that waits for that, the processor makes the reads of several states at once.
    #[inline]
    fn likely_twin(&self, Arrival { progress, hash, .. }: &Arrival<S>) -> Option<&S> {
        let entry = self.layers.get(progress)?.states.raw_entry_v1().from_hash(*hash, |_| true);
        entry.map(|(state, visit)| (state, std::hint::black_box(*visit)).0)
    }

    /// Stores a state, unless it is known. A layer behind the line holds only persistent states, so
    /// persistent states are always at the start of their layer.
    #[inline]
    fn store(
        &mut self,
        Arrival { state, progress, hash }: Arrival<S>,
        is_persistent: bool,
        record: impl FnOnce() -> io::Result<Visit>,
    ) -> io::Result<()> {
        let empty = || Layer { states: IndexMap::default(), persistent: 0, finished: 0 };
        let layer = self.layers.entry(progress).or_insert_with(empty);
        let was_idle = layer.finished == layer.states.len();
        let entry = layer.states.raw_entry_mut_v1().from_key_hashed_nocheck(hash, &state);
        let RawEntryMut::Vacant(place) = entry else { return Ok(()) };
        place.insert_hashed_nocheck(hash, state, record()?);
        layer.persistent += usize::from(is_persistent);
        if was_idle {
            if is_persistent { &mut self.behind } else { &mut self.front }.insert(progress);
        }
        self.stored += 1;
        self.peak = self.peak.max(self.stored);
        Ok(())
    }

    fn forget(&mut self, line: i64) {
        self.front.remove(&line);
        let Some(mut layer) = self.layers.remove(&line) else { return };
        self.stored -= (layer.states.len() - layer.persistent) as u64;
        if layer.persistent > 0 {
            layer.states.truncate(layer.persistent);
            layer.states.shrink_to_fit();
            self.layers.insert(line, Layer { finished: layer.persistent, ..layer });
        }
    }
}
