//! The archive: the best input so far for each branch, stepping stones, and an input for each
//! failure.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::fitness::{Distance, Fitness};
use super::graph::{BranchId, Graph, SiteId};
use super::run::FailureId;
use crate::input::Input;

/// An archive keeps this many distinct failures, and ignores further ones.
const MOST_FAILURES: usize = 32;

/// In the weight of an input, one unit of cost counts as this many words.
pub(crate) const WEIGHT_OF_COST: u64 = 8;

/// An index into an archive's inputs. Entries share inputs, as one input is often the best for
/// many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct InputId(pub u32);

/// What the search of one target has found, whichever algorithm found it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Archive {
    /// The inputs that entries refer to, oldest first.
    pub(crate) inputs: Vec<Input>,
    /// A record for each site that was reached. Between rounds they are sorted by site.
    pub(crate) records: Vec<Record>,
    pub(crate) stepping_stones: Vec<SteppingStone>,
    pub(crate) failures: BTreeMap<FailureId, InputId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub site: SiteId,
    /// The entries for the outcomes false and true.
    pub sides: [Entry; 2],
}

/// The input that came nearest to a branch. Of equally near inputs, the lightest is kept.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub distance: Distance,
    /// The input's size plus the cost of running it. Zero for a branch that is no objective, which
    /// has no input.
    pub weight: u32,
    pub input: InputId,
    /// How often the goal was picked for mutation, and for solving, since it last came clearly
    /// nearer.
    pub tries: [u16; 2],
    /// A bit for each feature that already has a stepping stone at this branch.
    pub features: u32,
}

/// The first input with some feature, such as taking a branch three times. It covers nothing new,
/// but mutating it may.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SteppingStone {
    pub branch: BranchId,
    pub feature: u32,
    pub input: InputId,
}

/// The input that came nearest to a branch.
#[derive(Clone, Copy, Debug)]
pub struct Closest<'a> {
    /// The input, as flat words.
    pub input: &'a [u128],
    /// How near the input came.
    pub fitness: Fitness,
}

impl Entry {
    pub const UNREACHED: Self = Self {
        distance: Distance::UNREACHED,
        weight: u32::MAX,
        input: InputId(0),
        tries: [0; 2],
        features: 0,
    };
    /// The entry of a branch that is no objective. No run can improve on it.
    pub const UNWANTED: Self =
        Self { distance: Distance::ZERO, weight: 0, features: u32::MAX, ..Self::UNREACHED };

    pub fn has_input(&self) -> bool {
        self.weight != 0 && self.distance != Distance::UNREACHED
    }
}

impl Archive {
    pub(crate) fn input(&self, id: InputId) -> &[u128] {
        &self.inputs[id.0 as usize]
    }

    pub(crate) fn add(&mut self, input: &[u128]) -> InputId {
        self.inputs.push(input.into());
        InputId(self.inputs.len() as u32 - 1)
    }

    pub(crate) fn wants(&self, failure: FailureId) -> bool {
        self.failures.len() < MOST_FAILURES && !self.failures.contains_key(&failure)
    }

    pub(crate) fn store_failure(&mut self, failure: FailureId, input: InputId) {
        self.failures.insert(failure, input);
    }

    /// The number of words in all the inputs.
    pub(crate) fn size(&self) -> usize {
        self.inputs.iter().map(Vec::len).sum()
    }

    /// The entry of a branch that has an input. Needs sorted records, so it works only between
    /// rounds.
    pub(crate) fn entry(&self, branch: BranchId) -> Option<&Entry> {
        let at = self.records.binary_search_by_key(&branch.site(), |record| record.site).ok()?;
        Some(&self.records[at].sides[usize::from(branch.side())]).filter(|entry| entry.has_input())
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (BranchId, &Entry)> {
        let sides = self.records.iter().flat_map(|record| {
            [false, true].into_iter().map(|side| record.site.branch(side)).zip(&record.sides)
        });
        sides.filter(|(_, entry)| entry.has_input())
    }

    /// Merges in `other`, which a round made from a copy of this archive, and keeps the better of
    /// each pair of entries.
    pub(crate) fn absorb(&mut self, mut other: Self) {
        let offset = self.inputs.len() as u32;
        let moved = |InputId(at)| InputId(offset + at);
        self.inputs.append(&mut other.inputs);
        let sorted = self.records.len();
        let position = |records: &[Record], site| {
            records[..sorted].binary_search_by_key(&site, |record| record.site)
        };
        for stone in other.stepping_stones {
            let known = position(&self.records, stone.branch.site())
                .map(|at| self.records[at].sides[usize::from(stone.branch.side())].features);
            if known.unwrap_or(0) & stone.feature == 0 {
                self.stepping_stones.push(SteppingStone { input: moved(stone.input), ..stone });
            }
        }
        for Record { site, sides } in other.records {
            let sides = sides.map(|entry| Entry { input: moved(entry.input), ..entry });
            let Ok(at) = position(&self.records, site) else {
                self.records.push(Record { site, sides });
                continue;
            };
            for (own, new) in self.records[at].sides.iter_mut().zip(sides) {
                let features = own.features | new.features;
                let tries = match new.distance.clearly_beats(own.distance) {
                    true => new.tries,
                    false if own.distance.clearly_beats(new.distance) => own.tries,
                    false => [0, 1].map(|at| own.tries[at].max(new.tries[at])),
                };
                let best = if (new.distance, new.weight) < (own.distance, own.weight) {
                    new
                } else {
                    *own
                };
                *own = Entry { features, tries, ..best };
            }
        }
        self.records.sort_by_key(|record| record.site);
        for (failure, input) in other.failures {
            if self.wants(failure) {
                self.store_failure(failure, moved(input));
            }
        }
        self.compact();
    }

    /// Drops the inputs that nothing refers to any more.
    fn compact(&mut self) {
        let entries = self
            .records
            .iter_mut()
            .flat_map(|record| &mut record.sides)
            .filter(|entry| entry.has_input());
        let stepping_stones = self.stepping_stones.iter_mut().map(|stone| &mut stone.input);
        let mut ids: Vec<_> = entries
            .map(|entry| &mut entry.input)
            .chain(stepping_stones)
            .chain(self.failures.values_mut())
            .collect();
        let mut kept: Vec<_> = ids.iter().map(|id| id.0).collect();
        kept.sort_unstable();
        kept.dedup();
        ids.iter_mut().for_each(|id| id.0 = kept.partition_point(|&at| at < id.0) as u32);
        self.inputs =
            kept.iter().map(|&at| std::mem::take(&mut self.inputs[at as usize])).collect();
    }

    /// The implicit checks that have been reached, and have not failed.
    pub(crate) fn open_checks(&self, graph: &Graph) -> impl Iterator<Item = BranchId> {
        let missed = self.entries().filter(|(_, entry)| entry.distance >= Distance::K);
        missed.map(|(branch, _)| branch).filter(|&branch| graph.is_check(branch))
    }

    /// Each branch that a passing input took, with that input.
    pub fn covered(&self) -> impl Iterator<Item = (BranchId, &[u128])> {
        self.at(Distance::ZERO)
    }

    /// The branches that only failing inputs took, each with such an input.
    pub fn covered_by_failures(&self) -> impl Iterator<Item = (BranchId, &[u128])> {
        self.at(Distance::FAILED)
    }

    fn at(&self, distance: Distance) -> impl Iterator<Item = (BranchId, &[u128])> {
        let entries = self.entries().filter(move |(_, entry)| entry.distance == distance);
        entries.map(|(branch, entry)| (branch, self.input(entry.input)))
    }

    /// The inputs that a later search can go on from: all that are nearest to a branch or are
    /// stepping stones, oldest first.
    pub fn starting_points(&self) -> Vec<Input> {
        let entries = self.entries().filter(|(_, entry)| entry.distance != Distance::FAILED);
        let stones = self.stepping_stones.iter().map(|stone| stone.input);
        let ids = entries.map(|(_, entry)| entry.input).chain(stones).map(|id| id.0);
        BTreeSet::from_iter(ids).into_iter().map(|id| self.input(InputId(id)).into()).collect()
    }

    /// The first input of each distinct failure.
    pub fn failures(&self) -> impl Iterator<Item = (FailureId, &[u128])> {
        self.failures.iter().map(|(failure, input)| (*failure, self.input(*input)))
    }

    /// The input that came nearest to `goal`, if any input entered the goal's function.
    pub fn closest(&self, graph: &Graph, goal: BranchId) -> Option<Closest<'_>> {
        let (fitness, at) =
            graph.dependences(goal).approach(|branch| Some(self.entry(branch)?.distance))?;
        Some(Closest { input: self.input(self.entry(at)?.input), fitness })
    }
}
