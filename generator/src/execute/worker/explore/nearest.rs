//! For each branch, the first of the calls that came nearest to it.

use std::collections::{BTreeMap, BTreeSet};

use sbst::abi::{Record, TraceBuffer};
use sbst_search::{BranchSet, Distance, Graph, SiteId};

use crate::execute::protocol::{Explored, Witness};

pub struct NearestCalls {
    /// For each site, how near its false and its true side have been. Few are looked up, so the
    /// calls are kept apart.
    distances: Vec<[Distance; 2]>,
    calls: Vec<[Option<Witness>; 2]>,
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
        Self { distances, calls: vec![[None; 2]; graph.site_count()], failures: BTreeMap::new() }
    }

    /// Whether the trace of some calls that returned has anything to [`offer`](Self::offer).
    #[inline]
    pub fn is_improved_by(&self, trace: &TraceBuffer) -> bool {
        trace.records().iter().any(|record| {
            self.distances.get(record.site() as usize).is_some_and(|least| {
                let sides = distances(record, Distance::ZERO);
                sides[0] < least[0] || sides[1] < least[1]
            })
        })
    }

    /// Looks at the trace of the last call. `taken` is the distance of the branches that it took.
    #[inline]
    pub fn offer(&mut self, trace: &TraceBuffer, taken: Distance, witness: Witness) {
        for record in trace.records() {
            let site = record.site() as usize;
            let Some(least) =
                self.distances.get_mut(site).filter(|least| **least != [Distance::ZERO; 2])
            else {
                continue;
            };
            for (side, distance) in distances(record, taken).into_iter().enumerate() {
                if distance < least[side] {
                    (least[side], self.calls[site][side]) = (distance, Some(witness));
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
