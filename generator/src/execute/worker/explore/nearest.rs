//! For each branch, the first of the calls that came nearest to it.

use std::collections::{BTreeMap, BTreeSet};

use sbst::abi::{Record, TraceBuffer};
use sbst::screen::Best;
use sbst_search::{BranchSet, Distance, Graph, SiteId};

use crate::execute::protocol::{Explored, Witness};

pub struct NearestCalls {
    /// For each site, how near its false and its true side have been. Few are looked up, so the
    /// calls are kept apart.
    distances: Vec<[Distance; 2]>,
    calls: Vec<[Option<Witness>; 2]>,
    /// The sites that any call has reached, as a list and by number.
    sites: Vec<u32>,
    is_reached: Vec<bool>,
    has_changed: bool,
    /// The first call for each function that was called, and each way and place in which it failed.
    failures: BTreeMap<(u128, u64), Witness>,
}

impl NearestCalls {
    pub fn new(graph: &Graph) -> Self {
        let wanted = |site| {
            [false, true].map(|side| {
                if graph.is_counted(SiteId(site).branch(side)) {
                    Distance::UNREACHED
                } else {
                    Distance::ZERO
                }
            })
        };
        let distances = (0..graph.site_count() as u32).map(wanted).collect();
        Self {
            distances,
            calls: vec![[None; 2]; graph.site_count()],
            sites: Vec::new(),
            is_reached: vec![false; graph.site_count()],
            has_changed: true,
            failures: BTreeMap::new(),
        }
    }

    /// What a step has to beat at each site that has been reached, if that has changed since this was
    /// last asked.
    #[inline]
    pub fn changed_bests(&mut self) -> Option<Vec<Best>> {
        let best = |&site: &u32| {
            let sides = self.distances[site as usize];
            let (whole, rest) = sides[0].max(sides[1]).parts();
            let counts = sides.map(|side| if side == Distance::ZERO { u32::MAX } else { 0 });
            Best { site, counts, whole, rest }
        };
        std::mem::take(&mut self.has_changed).then(|| self.sites.iter().map(best).collect())
    }

    /// Looks at the trace of the last call. `taken` is the distance of the branches that it took.
    #[inline]
    pub fn offer(&mut self, trace: &TraceBuffer, taken: Distance, witness: Witness) {
        for record in trace.records() {
            let site = record.site() as usize;
            let Some(least) = self.distances.get_mut(site) else { continue };
            if !std::mem::replace(&mut self.is_reached[site], true) {
                self.sites.push(record.site());
                self.has_changed = true;
            }
            for (side, distance) in distances(record, taken).into_iter().enumerate() {
                if distance < least[side] {
                    (least[side], self.calls[site][side]) = (distance, Some(witness));
                    self.has_changed = true;
                }
            }
        }
    }

    pub fn note_failure(&mut self, way: u128, failure: u64, witness: Witness) {
        self.failures.entry((way, failure)).or_insert(witness);
    }

    /// Adds the branches that were taken, and the distinct witnesses of branches and of failures.
    pub fn add_to(self, explored: Explored) -> Explored {
        let mut reached = BranchSet::default();
        let mut all = BTreeSet::new();
        for (site, (distances, calls)) in
            (0..).map(SiteId).zip(self.distances.iter().zip(self.calls))
        {
            for ((side, distance), call) in [false, true].into_iter().zip(distances).zip(calls) {
                reached
                    .extend((call.is_some() && *distance < Distance::K).then(|| site.branch(side)));
                all.extend(call);
            }
        }
        let failures = self.failures.into_values().collect();
        Explored { reached, witnesses: all.into_iter().collect(), failures, ..explored }
    }
}

#[inline]
fn distances(record: &Record, taken: Distance) -> [Distance; 2] {
    let (whole, rest) = record.distance();
    record.taken().map(|count| if count > 0 { taken } else { Distance::new(whole, rest) })
}
