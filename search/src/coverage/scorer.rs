//! Updates an archive from runs. Scoring a run touches only the sites that the run reached.

use super::archive::{Archive, Entry, InputId, Record, SteppingStone};
use super::executor::{Ask, Executor};
use super::fitness::Distance;
use super::graph::{BranchId, Graph, SiteId, SiteKind};
use super::run::{Hit, Run};
use super::screen::Best;
use super::threshold::{SiteState, Threshold, weight};
use crate::input::Input;

/// No more stepping stones are kept once the archive's inputs have this many words.
const MOST_WORDS: usize = 120_000;
/// An input that costs this much to run is not kept as a stepping stone.
const COSTLIEST_STONE: u64 = 1_000;
/// Taking a branch this many times is a feature, which earns a stepping stone. Each small count is
/// a feature of its own, and larger counts share buckets.
const COUNTS: [u32; 16] = [2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 17, 25, 33, 49, 65, 129];
/// In a target with state, each distance up to this one is a feature too. Such a distance usually
/// comes from a counter that calls have changed.
const STATE_DISTANCES: u128 = 8;

const COUNT_FEATURES: [u32; 256] = {
    let mut features = [0; 256];
    let mut count = 0;
    let mut passed = 0;
    while count < features.len() {
        passed += (passed < COUNTS.len() && count as u32 == COUNTS[passed]) as usize;
        features[count] = 1 << passed >> 1;
        count += 1;
    }
    features
};

/// An archive during a round, with an index by site.
pub(crate) struct Scorer<'a> {
    pub archive: Archive,
    graph: &'a Graph,
    /// Indexed by site.
    sites: Vec<SiteState>,
    /// Whether the target's input has a sequence of calls, which may build up state.
    has_state: bool,
    words: usize,
    /// The positions of the flags among the last run's hits.
    flags: Vec<usize>,
    /// How large the archive was at the last `new_bests`.
    size_at_last_bests: Option<[usize; 2]>,
}

/// What a run added to the archive.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gain {
    /// The run came clearly nearer to some branch.
    pub is_clear: bool,
    /// The run reached a site or took a branch for the first time.
    pub is_new: bool,
}

/// The run that is being scored.
struct Scoring<'r> {
    input: &'r [u128],
    id: Option<InputId>,
    weight: u32,
    has_failed: bool,
    may_be_stone: bool,
    gain: Gain,
}

impl<'a> Scorer<'a> {
    pub fn new(archive: Archive, graph: &'a Graph, has_state: bool) -> Self {
        let mut sites = vec![SiteState::default(); graph.site_count()];
        for (index, record) in (1..).zip(&archive.records) {
            sites[record.site.0 as usize] =
                SiteState { record: index, position: 0, threshold: Threshold::of(record, graph) };
        }
        let (words, flags) = (archive.size(), Vec::new());
        Self { words, archive, graph, sites, has_state, flags, size_at_last_bests: None }
    }

    #[inline]
    pub fn entry(&self, branch: BranchId) -> Option<&Entry> {
        let index = self.sites[branch.site().0 as usize].record.checked_sub(1)?;
        Some(&self.archive.records[index as usize].sides[usize::from(branch.side())])
            .filter(|entry| entry.has_input())
    }

    /// What a screen compares with, unless that is the same as when this was last asked.
    pub fn new_bests(&mut self) -> Option<Vec<Best>> {
        let count = |entry: &Entry| {
            let counts_passed = (entry.features as u16).checked_ilog2().map_or(0, |bit| bit + 1);
            match COUNTS.get(counts_passed as usize) {
                _ if entry.distance != Distance::ZERO => 0,
                Some(next) if self.words < MOST_WORDS => next - 1,
                _ => u32::MAX,
            }
        };
        let best = |Record { site, sides }: &Record| Best {
            site: *site,
            counts: sides.each_ref().map(count),
            // What a flag's probe measures is not its distance, which only scoring gives.
            distance: match self.graph.is_flag(*site) {
                true => Distance::ZERO,
                false => sides[0].distance.max(sides[1].distance),
            },
        };
        // Within a round the archive only grows, and each change adds an input or a record.
        let size = [self.archive.inputs.len(), self.archive.records.len()];
        (self.size_at_last_bests.replace(size) != Some(size))
            .then(|| self.archive.records.iter().map(best).collect())
    }

    /// The entry of a branch. Its site must have been reached.
    pub fn entry_mut(&mut self, branch: BranchId) -> &mut Entry {
        let index = self.sites[branch.site().0 as usize].record - 1;
        &mut self.archive.records[index as usize].sides[usize::from(branch.side())]
    }

    /// What happened at a site in the run that was scored last.
    #[inline]
    pub fn hit<'r>(&self, run: &'r Run, site: SiteId) -> Option<&'r Hit> {
        run.hits.get(self.sites[site.0 as usize].position as usize).filter(|hit| hit.site == site)
    }

    /// Whether a run that was cut short had already taken a goal that no other run has.
    pub fn is_promising(&self, run: &Run) -> bool {
        let is_new = |hit: &Hit, side: bool| {
            let branch = hit.site.branch(side);
            hit.taken[usize::from(side)] > 0
                && self.graph.is_goal(branch)
                && self.entry(branch).is_none_or(|entry| entry.distance >= Distance::K)
        };
        run.hits.iter().any(|hit| is_new(hit, false) || is_new(hit, true))
    }

    /// Archives the input for each branch that it improves, and fills in the distances of the run's
    /// flags.
    #[inline(always)]
    pub fn score(&mut self, input: &[u128], run: &mut Run) -> Gain {
        let mut scoring = Scoring {
            input,
            id: None,
            weight: weight(input, run.cost),
            has_failed: run.failure.is_some(),
            may_be_stone: run.failure.is_none()
                && run.cost < COSTLIEST_STONE
                && self.words < MOST_WORDS,
            gain: Gain::default(),
        };
        self.flags.clear();
        for (position, hit) in run.hits.iter().enumerate() {
            let state = &mut self.sites[hit.site.0 as usize];
            state.position = position as u32;
            if state.threshold.rejects(hit, scoring.weight)
                && !(self.has_state && hit.distance.whole() <= STATE_DISTANCES)
            {
                continue;
            }
            match self.graph.is_flag(hit.site) {
                true => self.flags.push(position),
                false => self.score_hit(hit, &mut scoring),
            }
        }
        // Flags are scored in order, because one flag may be a cause of the next.
        for at in 0..self.flags.len() {
            let position = self.flags[at];
            if let Some(distance) =
                self.graph.flag_distance(&run.hits[position], |site| self.hit(run, site))
            {
                run.hits[position].distance = distance;
            }
            self.score_hit(&run.hits[position], &mut scoring);
        }
        if let Some(failure) = run.failure.filter(|&failure| self.archive.wants(failure)) {
            let id = self.keep(&mut scoring);
            self.archive.store_failure(failure, id);
        }
        scoring.gain
    }

    #[inline]
    fn score_hit(&mut self, hit: &Hit, scoring: &mut Scoring) {
        let index = match self.sites[hit.site.0 as usize].record {
            0 => self.reach(hit.site, scoring),
            index => index as usize - 1,
        };
        for side in [false, true] {
            let entry = &self.archive.records[index].sides[usize::from(side)];
            let count = hit.taken[usize::from(side)];
            let (distance, feature) = match (count, scoring.has_failed) {
                (0, _) if self.has_state && hit.distance.whole() <= STATE_DISTANCES => {
                    (hit.distance, 1 << (COUNTS.len() as u128 + hit.distance.whole()))
                }
                (0, _) => (hit.distance, 0),
                (_, true) => (Distance::FAILED, 0),
                (_, false) => (Distance::ZERO, COUNT_FEATURES[count.min(255) as usize]),
            };
            let is_stone = feature & !entry.features != 0 && scoring.may_be_stone;
            if distance <= entry.distance
                && (distance != entry.distance || scoring.weight < entry.weight)
            {
                self.improve(hit.site.branch(side), distance, scoring);
            }
            if is_stone {
                self.add_stepping_stone(hit.site.branch(side), feature, scoring);
            }
        }
    }

    #[cold]
    fn reach(&mut self, site: SiteId, scoring: &mut Scoring) -> usize {
        let entry = |side| {
            if self.graph.is_objective(site.branch(side))
                || (side && self.graph.kind(site) == SiteKind::Match)
            {
                Entry::UNREACHED
            } else {
                Entry::UNWANTED
            }
        };
        self.archive.records.push(Record { site, sides: [entry(false), entry(true)] });
        let index = self.archive.records.len();
        self.sites[site.0 as usize].record = index as u32;
        // An arm with no distance reports only when it is taken, but is in reach as soon as its
        // `match` is.
        for arm in self.graph.arms(site) {
            if self.sites[arm.0 as usize].record == 0 {
                self.reach(arm, scoring);
                self.improve(arm.branch(true), Distance::UNMEASURED, scoring);
            }
        }
        index - 1
    }

    #[cold]
    fn improve(&mut self, branch: BranchId, distance: Distance, scoring: &mut Scoring) {
        let input = self.keep(scoring);
        let entry = self.entry_mut(branch);
        let is_clear = distance.clearly_beats(entry.distance);
        let before = entry.distance;
        *entry = Entry {
            distance,
            weight: scoring.weight,
            input,
            tries: if is_clear { [0; 2] } else { entry.tries },
            ..*entry
        };
        let state = &mut self.sites[branch.site().0 as usize];
        state.threshold =
            Threshold::of(&self.archive.records[state.record as usize - 1], self.graph);
        scoring.gain.is_clear |= is_clear;
        scoring.gain.is_new |=
            before == Distance::UNREACHED || (distance < Distance::K && distance < before);
    }

    #[cold]
    fn add_stepping_stone(&mut self, branch: BranchId, feature: u32, scoring: &mut Scoring) {
        let input = self.keep(scoring);
        self.entry_mut(branch).features |= feature;
        self.archive.stepping_stones.push(SteppingStone { branch, feature, input });
    }

    fn keep(&mut self, scoring: &mut Scoring) -> InputId {
        *scoring.id.get_or_insert_with(|| {
            self.words += scoring.input.len();
            self.archive.add(scoring.input)
        })
    }
}

impl Archive {
    /// Builds the archive of inputs that were found in another way, by running each of them.
    pub fn of(inputs: &[Input], graph: &Graph, executor: &mut dyn Executor) -> Self {
        let mut scorer = Scorer::new(Self::default(), graph, false);
        let mut run = Run::default();
        for input in inputs {
            if executor.execute(input, &mut run, Ask::default()).is_ok() {
                scorer.score(input, &mut run);
            }
        }
        let mut sorted = Self::default();
        sorted.absorb(scorer.archive);
        sorted
    }
}
