//! Shares a budget among targets, in waves of rounds.
//!
//! What a round is given depends only on the waves before it, and results merge in a fixed order.
//! So the rounds of a wave may run in any order, or at once, with the same result.

use std::collections::{HashMap, VecDeque};

use rand::SeedableRng;

use super::round::Round;
use crate::algorithms::{Algorithm, AlgorithmState};
use crate::coverage::{
    Archive, BranchId, BranchSet, Distance, Executor, Problem, StopLatch, TargetId,
};
use crate::engine::{Aim, Counters, LEAST_EVALUATIONS, RoundContext};
use crate::input::{Constants, FragmentPool, Input, is_drawable};
use crate::random::Random;

/// The effort of each target in the first wave. Targets learn from each other only between waves,
/// so waves start short, and then double up to `LONGEST_WAVE`.
const FIRST_ROUND: u64 = 512;
const LONGEST_WAVE: u64 = 4 << 20;
/// A target's share is split into lanes of at least this effort, so that one target can use many
/// cores. The number of lanes must not depend on the number of cores, or the results would too.
const LANE: u64 = 100_000;
const MOST_LANES: u64 = 16;
/// A round carries a copy of all that it needs, so no more than this many exist at once.
const MOST_ROUNDS: usize = 512;
/// The effort without an improvement after which a target has stalled.
const STALL: u64 = 400_000;
/// Replaces `STALL` when the only goals left are branches that failing inputs have already taken.
const STALL_AFTER_FAILURES: u64 = 5_000;
/// That is only once a target has had so many evaluations, as costly ones use it up at once.
const LEAST_AFTER_FAILURES: u64 = 500;
/// Replaces `STALL`, under any budget, when only regions are left. A run that has covered every
/// branch should not sit out its time for a closure that handles an impossible error.
const STALL_FOR_REGIONS: u64 = 100_000;
/// A search for failures has so many times the patience for a law, and that share of it for a
/// function that has no check left to aim at.
const PATIENCE_FOR_A_LAW: u64 = 3;
const SHARE_WITHOUT_CHECKS: u64 = 8;
/// An open goal in the problem's focus weighs as much as so many others.
const WEIGHT_IN_FOCUS: f64 = 8.0;

/// When a campaign stops, short of covering everything. The caller keeps any time limit.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most evaluations, over all targets.
    pub evaluations: Option<u64>,
    /// Whether to give up on a target that has stopped improving.
    pub until_stalled: bool,
}

/// The search of a whole crate.
pub struct Campaign<'a> {
    problem: &'a Problem,
    algorithm: Algorithm,
    seed: u64,
    budget: Budget,
    searches: Vec<TargetSearch>,
    covered: BranchSet,
    /// Those of the covered branches that only their own function still aims at.
    settled: BranchSet,
    aim: Aim,
    /// In a search for failures, the effort without an improvement after which a target is left.
    patience: u64,
    /// For each aim, the mean effort that an active target gets in the next wave.
    mean_effort: [u64; 2],
    /// The allotments that are planned and not yet given out, each with its most evaluations.
    waiting: VecDeque<(Allotment, u64)>,
    fragment_pool: FragmentPool,
    random: Random,
}

/// The state of one target's search.
#[derive(Default)]
struct TargetSearch {
    archive: Archive,
    operands: Constants,
    /// The inputs of an earlier search, until a round takes them.
    starting_points: Vec<Input>,
    evaluations: u64,
    is_retired: bool,
    /// One for each aim.
    pursuits: [Pursuit; 2],
}

/// The state of one target's search that belongs to one aim.
#[derive(Default)]
struct Pursuit {
    /// The generator and the algorithm's state of each lane.
    lanes: Vec<(Random, AlgorithmState)>,
    effort: u64,
    /// The effort since the last clear improvement of the archive.
    idle: u64,
    /// Effort that the target was given and has not spent. A long last run can make it negative.
    credit: i64,
}

/// The effort that one lane of a target gets in a wave.
struct Allotment {
    target: TargetId,
    lane: usize,
    effort: u64,
}

impl TargetSearch {
    /// The effort that it costs to send a round to a worker. A round must be much longer to be
    /// worth it.
    fn overhead(&self) -> u64 {
        (self.archive.size() / 4 + 2 * self.archive.records.len()) as u64
    }
}

impl Pursuit {
    /// A factor that is one just after a gain, and falls towards zero while the target gains
    /// nothing. It falls more slowly for a target that has kept gaining for long.
    fn freshness(&self) -> f64 {
        let patience = (STALL / 8 + self.effort.saturating_sub(self.idle) / 2) as f64;
        patience / (patience + self.idle as f64)
    }
}

impl<'a> Campaign<'a> {
    /// Starts a search of every target in `problem`.
    pub fn new(problem: &'a Problem, algorithm: Algorithm, seed: u64, budget: Budget) -> Self {
        Self {
            problem,
            algorithm,
            seed,
            budget,
            searches: problem.targets.iter().map(|_| TargetSearch::default()).collect(),
            covered: BranchSet::default(),
            settled: BranchSet::default(),
            aim: Aim::Branches,
            patience: 0,
            mean_effort: [FIRST_ROUND; 2],
            waiting: VecDeque::new(),
            fragment_pool: FragmentPool::default(),
            random: Random::seed_from_u64(seed),
        }
    }

    /// Starts a target from the inputs of an earlier search. Those that its arguments or their
    /// bounds no longer allow are left out.
    pub fn resume(&mut self, target: TargetId, mut inputs: Vec<Input>) {
        let shape = self.problem.targets[target.0].input;
        inputs.retain(|input| is_drawable(&self.problem.grammar, shape, input));
        self.searches[target.0].starting_points = inputs;
    }

    /// Makes the next waves search for branches, and end once there have been so many `evaluations`.
    pub fn seek_branches(&mut self, evaluations: Option<u64>) {
        (self.aim, self.budget.evaluations) = (Aim::Branches, evaluations);
        self.waiting.clear();
    }

    /// As [`seek_branches`](Self::seek_branches), for failures. Most checks cannot fail, so a
    /// target is left once it has spent about the effort of `patience` in vain.
    pub fn seek_failures(&mut self, evaluations: Option<u64>, patience: u64) {
        self.seek_branches(evaluations);
        (self.aim, self.patience) = (Aim::Failures, patience);
    }

    /// Plans the next rounds, the longest first. The list is empty when the search is over.
    pub fn next_wave(&mut self) -> Vec<Round> {
        self.waiting.retain(|(one, _)| !self.searches[one.target.0].is_retired);
        if self.waiting.is_empty() {
            self.allot();
        }
        let next: Vec<_> = self.waiting.drain(..self.waiting.len().min(MOST_ROUNDS)).collect();
        next.into_iter()
            .map(|(allotment, evaluations)| self.round(allotment, evaluations))
            .collect()
    }

    /// How many rounds must follow the last wave before every target has had its turn.
    pub fn rounds_waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Gives each active target its share of some effort.
    fn allot(&mut self) {
        let left = self
            .budget
            .evaluations
            .map_or(u64::MAX, |most| most.saturating_sub(self.evaluations()));
        let aim = self.aim as usize;
        let weights = self.weights();
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let mut allotments = Vec::new();
        while allotments.is_empty() && !weights.is_empty() {
            let count = weights.len() as u64;
            let wave = (self.mean_effort[aim] * count).min(LONGEST_WAVE.max(FIRST_ROUND * count));
            self.mean_effort[aim] = (2 * self.mean_effort[aim]).min(LONGEST_WAVE);
            for &(at, weight) in &weights {
                let overhead = self.searches[at].overhead();
                let pursuit = &mut self.searches[at].pursuits[aim];
                pursuit.credit += 1 + (wave as f64 * weight / total) as i64;
                let credit = pursuit.credit.max(0) as u64;
                if credit > 4 * overhead {
                    // A power of two divides evenly among the usual numbers of cores.
                    let lanes =
                        1 << (credit / LANE.max(32 * overhead)).clamp(1, MOST_LANES).ilog2();
                    let effort = credit / lanes as u64;
                    allotments.extend((0..lanes).map(|lane| Allotment {
                        target: TargetId(at),
                        lane,
                        effort,
                    }));
                }
            }
        }
        allotments.sort_by_key(|one| (std::cmp::Reverse(one.effort), one.target, one.lane));
        allotments.truncate(usize::try_from(left).unwrap_or(usize::MAX));
        let evaluations = left / allotments.len().max(1) as u64;
        self.waiting.extend(allotments.into_iter().map(|allotment| (allotment, evaluations)));
    }

    /// The index of each active target, with its weight in the sharing of effort.
    ///
    /// The weight rises with the open goals that the target reaches, counts a goal less if other
    /// targets reach it too, and falls while the target gains nothing.
    fn weights(&self) -> Vec<(usize, f64)> {
        let goals = |at: usize| match self.aim {
            _ if self.searches[at].is_retired => None,
            Aim::Branches if self.problem.is_law(TargetId(at)) => None,
            Aim::Branches => self.within_reach(at),
            Aim::Failures => self.checks_within_reach(at),
        };
        let active: Vec<_> =
            (0..self.searches.len()).filter_map(|at| Some((at, goals(at)?))).collect();
        let mut reached_by: HashMap<BranchId, f64> = HashMap::new();
        for &goal in active.iter().flat_map(|(_, goals)| goals) {
            *reached_by.entry(goal).or_default() += 1.0;
        }
        let weight = |at: usize, goals: &[BranchId]| {
            let worth =
                |goal| if self.problem.focus.contains(goal) { WEIGHT_IN_FOCUS } else { 1.0 };
            let share: f64 = goals.iter().map(|goal| worth(*goal) / reached_by[goal]).sum();
            let share =
                if self.problem.is_law(TargetId(at)) { PATIENCE_FOR_A_LAW as f64 } else { share };
            (share + 0.25).sqrt() * self.searches[at].pursuits[self.aim as usize].freshness()
        };
        active.iter().map(|(at, goals)| (*at, weight(*at, goals))).collect()
    }

    /// The open goals whose sites a target has reached, or `None` if the target needs no more
    /// rounds.
    fn within_reach(&self, at: usize) -> Option<Vec<BranchId>> {
        let target = &self.problem.targets[at];
        let search = &self.searches[at];
        let distance = |goal| Some(search.archive.entry(goal)?.distance);
        let mut open =
            target.open_goals(&self.problem.graph, &search.archive, &self.settled, distance);
        let idle = search.pursuits[Aim::Branches as usize].idle;
        let has_failed = |&goal: &BranchId| distance(goal) == Some(Distance::FAILED);
        let is_a_region = |goal: &BranchId| !self.problem.graph.is_counted(*goal);
        let is_active = match open.is_empty() {
            true => search.evaluations < LEAST_EVALUATIONS,
            false if open.iter().all(has_failed) => {
                let is_young = search.evaluations < LEAST_AFTER_FAILURES;
                idle < if is_young { STALL } else { STALL_AFTER_FAILURES }
            }
            false if open.iter().all(|goal| has_failed(goal) || is_a_region(goal)) => {
                idle < STALL_FOR_REGIONS
            }
            false => !self.budget.until_stalled || idle < STALL,
        };
        open.retain(|&goal| distance(goal).is_some());
        is_active.then_some(open)
    }

    /// The checks that a target has reached and that have not failed, or `None` if it is left.
    fn checks_within_reach(&self, at: usize) -> Option<Vec<BranchId>> {
        let search = &self.searches[at];
        let open: Vec<_> = search.archive.open_checks(&self.problem.graph).collect();
        let patience = match open.is_empty() {
            _ if self.problem.is_law(TargetId(at)) => self.patience * PATIENCE_FOR_A_LAW,
            true => self.patience / SHARE_WITHOUT_CHECKS,
            false => self.patience,
        };
        (search.pursuits[Aim::Failures as usize].idle < patience).then_some(open)
    }

    fn round(
        &mut self,
        Allotment { target, lane, effort }: Allotment,
        most_evaluations: u64,
    ) -> Round {
        let definition = &self.problem.targets[target.0];
        let search = &mut self.searches[target.0];
        let aim = self.aim;
        let lanes = &mut search.pursuits[aim as usize].lanes;
        while lanes.len() <= lane {
            let stream = (aim as u64) << 56 | (lanes.len() as u64) << 48;
            let seed = (self.seed ^ definition.salt).wrapping_add(stream);
            lanes.push((Random::seed_from_u64(seed), AlgorithmState::new(self.algorithm)));
        }
        let (random, algorithm) = lanes[lane].clone();
        let context = RoundContext {
            aim,
            random,
            operands: search.operands.clone(),
            settled: self.settled.clone(),
            fragments: self.fragment_pool.sample(
                &self.problem.grammar,
                definition.input,
                &mut self.random,
            ),
            counters: Counters {
                earlier: search.evaluations,
                earlier_idle: search.pursuits[aim as usize].idle,
                most_evaluations,
                outlasts_coverage: aim == Aim::Failures,
                ..Counters::default()
            },
        };
        let starting_points = std::mem::take(&mut search.starting_points);
        let archive = search.archive.clone();
        Round { target, lane, algorithm, archive, context, starting_points, effort }
    }

    /// Takes the results of a round. The rounds of a wave must be merged in the order they were
    /// given out.
    pub fn merge(&mut self, round: Round) {
        let Round { target, lane, algorithm, archive, context, effort, .. } = round;
        let search = &mut self.searches[target.0];
        let RoundContext { aim, random, operands, counters, .. } = context;
        search.operands.absorb(operands);
        search.archive.absorb(archive);
        search.evaluations += counters.evaluations;
        let pursuit = &mut search.pursuits[aim as usize];
        pursuit.lanes[lane] = (random, algorithm);
        pursuit.effort += counters.effort;
        pursuit.credit -= effort.max(counters.effort) as i64;
        pursuit.idle = counters.idle + if counters.gains == 0 { pursuit.idle } else { 0 };
        if self.problem.is_law(target) {
            return;
        }
        let new = search
            .archive
            .covered()
            .filter(|(branch, _)| self.problem.seeding && !self.covered.contains(*branch));
        let mut new: Vec<_> = new.map(|(_, input)| input).collect();
        new.sort();
        new.dedup();
        for input in new {
            self.fragment_pool.store(
                &self.problem.grammar,
                self.problem.targets[target.0].input,
                input,
            );
        }
        let covered = || search.archive.covered().map(|(branch, _)| branch);
        self.covered.extend(covered());
        self.settled.extend(covered().filter(|&branch| !self.problem.focus.contains(branch)));
    }

    /// Runs every round on one executor, until the search is over or the executor has ended it.
    pub(crate) fn run_to_end(mut self, executor: &mut dyn Executor) -> Vec<Archive> {
        let mut latch = StopLatch { executor, has_stopped: false };
        while let Some(wave) =
            (!latch.has_stopped).then(|| self.next_wave()).filter(|wave| !wave.is_empty())
        {
            wave.into_iter().for_each(|round| self.merge(round.run(self.problem, &mut latch)));
        }
        self.finish()
    }

    /// Gives a target no more rounds.
    pub fn retire(&mut self, target: TargetId) {
        self.searches[target.0].is_retired = true;
    }

    /// The evaluations so far, over all targets.
    pub fn evaluations(&self) -> u64 {
        self.searches.iter().map(|search| search.evaluations).sum()
    }

    /// The targets that have had no evaluation yet, though they could have.
    pub fn unsearched(&self) -> impl Iterator<Item = TargetId> {
        let waits = |search: &TargetSearch| search.evaluations == 0 && !search.is_retired;
        let functions = (0..).map(TargetId).take_while(|&id| !self.problem.is_law(id));
        functions.filter(move |id| waits(&self.searches[id.0]))
    }

    /// The branches that a passing input of any target has taken.
    pub fn covered(&self) -> &BranchSet {
        &self.covered
    }

    /// Each target's archive, in the order of the targets.
    pub fn finish(self) -> Vec<Archive> {
        self.searches.into_iter().map(|search| search.archive).collect()
    }
}
