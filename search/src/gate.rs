//! The one gate that every evaluation passes. It counts, feeds the archive, and stops the search.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::Random;
use crate::archive::Archive;
use crate::executor::{Executor, Run, Stop};
use crate::fitness::{Distance, Fitness};
use crate::graph::{BranchId, BranchSet, Graph, SiteId, SiteKind};
use crate::input::{Constants, Grammar, Sampler, ShapeId, Value};
use crate::round::{LEAST_EVALUATIONS, Problem, Target};

/// A few slow runs must not look like a long search without progress. Those that fail count for
/// more, as they may each have run up to the limit on steps.
const MOST_IDLE_PER_RUN: u64 = 100;
const MOST_IDLE_PER_FAILURE: u64 = 1_000;

/// Past this, taking a branch more often is no progress, and only makes runs slow.
const MOST_REPEATS: u32 = 80;

/// What the gate keeps from one round to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub random: Random,
    pub archive: Archive,
    pub operands: Constants,
    pub evaluations: u64,
    /// Evaluations weighted by their cost. It stands in for time, and is the same on every run.
    pub effort: u64,
    /// The effort since the last clear improvement of the archive.
    pub idle: u64,
}

pub(crate) struct Gate<'a> {
    problem: &'a Problem,
    target: &'a Target,
    executor: &'a mut dyn Executor,
    progress: &'a mut Progress,
    /// What other targets have covered.
    settled: &'a BranchSet,
    evaluation_limit: u64,
    /// The archive's distance for each branch, dense so that an evaluation needs no look-up.
    to_beat: Vec<Distance>,
    /// A run that is just as near replaces the archived one if it costs less than this.
    cost_to_beat: Vec<u64>,
    /// How often a passing run has to take each branch to be a stepping stone.
    count_to_beat: Vec<u32>,
    /// Parts of the inputs that did well for any target.
    parts: &'a [(ShapeId, Value)],
    /// Where each site is in `run`, if it is there at all.
    positions: Vec<u32>,
    run: Run,
    /// The goals that this target still has to cover, in the functions that it has entered.
    open: Vec<BranchId>,
}

impl<'a> Gate<'a> {
    pub fn new(
        (problem, target): (&'a Problem, &'a Target),
        executor: &'a mut dyn Executor,
        progress: &'a mut Progress,
        (settled, parts): (&'a BranchSet, &'a [(ShapeId, Value)]),
        evaluation_limit: u64,
    ) -> Self {
        let sites = problem.graph.site_count();
        let mut to_beat = vec![Distance::UNREACHED; 2 * sites];
        let mut cost_to_beat = vec![0; 2 * sites];
        for entry in progress.archive.entries() {
            cost_to_beat[entry.branch.index()] = entry.cost / 2;
            to_beat[entry.branch.index()] = entry.distance;
        }
        let mut count_to_beat = vec![1; 2 * sites];
        for (branch, (count, _)) in progress.archive.repeats() {
            count_to_beat[branch.index()] = next_count(*count);
        }
        let open = target.open_goals(&problem.graph, &progress.archive, settled);
        let (positions, run) = (vec![0; sites], Run::default());
        Self {
            problem,
            target,
            executor,
            progress,
            settled,
            evaluation_limit,
            to_beat,
            cost_to_beat,
            count_to_beat,
            parts,
            positions,
            run,
            open,
        }
    }

    /// Runs an input. It stops the search once the budget is spent or nothing is left to cover.
    pub fn evaluate(&mut self, input: &Value) -> Result<&Run, Stop> {
        if self.open.is_empty() && self.progress.evaluations >= LEAST_EVALUATIONS {
            return Err(Stop);
        }
        if self.is_spent() {
            return Err(Stop);
        }
        self.executor.execute(input, &mut self.run, None)?;
        self.count();
        self.progress.effort += self.run.cost;
        let most =
            if self.run.failure.is_some() { MOST_IDLE_PER_FAILURE } else { MOST_IDLE_PER_RUN };
        self.progress.idle += 1 + self.run.cost.min(most);
        if self.update_archive(input) {
            self.progress.idle = 0;
            self.collect_operands(input)?;
        }
        Ok(&self.run)
    }

    /// Runs an input, and returns how near it came to `goal`.
    pub fn fitness(&mut self, input: &Value, goal: BranchId) -> Result<Fitness, Stop> {
        self.evaluate(input)?;
        let distance = |branch: BranchId| {
            let hit = self.run.hits.get(self.positions[branch.site().0 as usize] as usize)?;
            (hit.site == branch.site()).then(|| self.run.distance(hit, branch.side()))
        };
        Ok(self.graph().approach(goal, distance).map_or(Fitness::WORST, |(fitness, _)| fitness))
    }

    fn is_spent(&self) -> bool {
        self.progress.evaluations >= self.evaluation_limit
    }

    fn count(&mut self) {
        self.progress.evaluations += 1;
        self.progress.effort += 1;
    }

    /// Returns whether the last run clearly improved on the archive.
    fn update_archive(&mut self, input: &Value) -> bool {
        let (mut improved, mut covered, mut new_matches) = (false, false, Vec::new());
        let graph = &self.problem.graph;
        for (position, hit) in (0..).zip(&self.run.hits) {
            self.positions[hit.site.0 as usize] = position;
            for side in [false, true] {
                let (branch, distance) = (hit.site.branch(side), self.run.distance(hit, side));
                let count = hit.taken[usize::from(side)];
                if count > self.count_to_beat[branch.index()]
                    && count <= 2 * MOST_REPEATS
                    && self.run.failure.is_none()
                {
                    self.count_to_beat[branch.index()] = next_count(count);
                    self.progress.archive.store_repeat(branch, count, input);
                }
                let to_beat = &mut self.to_beat[branch.index()];
                let cost_to_beat = &mut self.cost_to_beat[branch.index()];
                // A slow input is slow to mutate, to shrink and to run as a test.
                if distance > *to_beat || (distance == *to_beat && self.run.cost >= *cost_to_beat) {
                    continue;
                }
                let before = std::mem::replace(to_beat, distance);
                if !side && !graph.is_objective(branch) {
                    *to_beat = Distance::ZERO;
                    continue;
                }
                if before == Distance::UNREACHED && graph.kind(hit.site) == SiteKind::Match {
                    new_matches.push(hit.site);
                }
                improved |= distance.clearly_beats(before);
                covered |= distance < Distance::K && distance < before;
                *cost_to_beat = self.run.cost / 2;
                self.progress.archive.store(branch, distance, input, self.run.cost);
            }
        }
        new_matches.into_iter().for_each(|start| self.reach_arms(start, input));
        if let Some(failure) = self.run.failure {
            self.progress.archive.store_failure(failure, input);
        }
        if covered {
            self.open = self.target.open_goals(graph, &self.progress.archive, self.settled);
        }
        improved
    }

    /// An arm with nothing to measure reports only when it is taken, but is in reach all the same.
    fn reach_arms(&mut self, start: SiteId, input: &Value) {
        let graph = &self.problem.graph;
        for arm in graph.sites_of(graph.function(start)) {
            let to_beat = &mut self.to_beat[arm.branch(true).index()];
            let belongs =
                graph.kind(arm) == SiteKind::Arm && graph.parents(arm) == [start.branch(true)];
            if belongs && *to_beat == Distance::UNREACHED {
                *to_beat = Distance::K;
                self.progress.archive.store(arm.branch(true), Distance::K, input, self.run.cost);
            }
        }
    }

    /// Collecting operands is slow, so it takes a second run, and only of inputs that did well.
    fn collect_operands(&mut self, input: &Value) -> Result<(), Stop> {
        if self.problem.seeding && !self.open.is_empty() && !self.is_spent() {
            let mut operands = Vec::new();
            self.executor.execute(input, &mut Run::default(), Some(&mut operands))?;
            self.count();
            operands.into_iter().for_each(|operand| self.progress.operands.insert(operand));
        }
        Ok(())
    }

    /// A goal whose site has been reached. Mostly it is an open one; the others are steps towards
    /// those, such as a callee's branch that only another target has covered.
    pub fn pick_goal(&mut self) -> Option<BranchId> {
        let Progress { random, archive, .. } = &mut *self.progress;
        let missed = archive.entries().iter().filter(|entry| entry.distance != Distance::ZERO);
        let missed =
            missed.map(|entry| entry.branch).filter(|&b| self.problem.graph.is_objective(b));
        let (open, others): (Vec<_>, Vec<_>) =
            missed.partition(|branch| self.open.contains(branch));
        let prefer_open = others.is_empty() || (!open.is_empty() && random.random_ratio(3, 4));
        if prefer_open { open } else { others }.choose(random).copied()
    }

    /// Any input from the archive.
    pub fn pick_archived(&mut self) -> Option<Value> {
        let Progress { random, archive, .. } = &mut *self.progress;
        let repeats = archive.repeats();
        if !repeats.is_empty() && random.random() {
            return repeats
                .values()
                .nth(random.random_range(0..repeats.len()))
                .map(|(_, input)| input.clone());
        }
        Some(archive.entries().choose(random)?.input.clone())
    }

    pub fn sampler(&mut self) -> Sampler<'_> {
        let Progress { random, operands, .. } = &mut *self.progress;
        let seeds = [&self.target.literals, &self.problem.literals, &*operands];
        let seeds = self.problem.seeding.then_some(seeds);
        Sampler {
            grammar: &self.problem.grammar,
            root: self.target.input,
            random,
            seeds,
            parts: self.parts,
        }
    }

    pub fn random(&mut self) -> &mut Random {
        &mut self.progress.random
    }

    pub fn archive(&self) -> &Archive {
        &self.progress.archive
    }

    pub fn effort(&self) -> u64 {
        self.progress.effort
    }

    pub fn open_goals(&self) -> &[BranchId] {
        &self.open
    }

    pub fn is_covered(&self, branch: BranchId) -> bool {
        self.to_beat[branch.index()] == Distance::ZERO
    }

    pub fn graph(&self) -> &'a Graph {
        &self.problem.graph
    }

    pub fn input(&self) -> (&'a Grammar, ShapeId) {
        (&self.problem.grammar, self.target.input)
    }
}

/// The count that a run must exceed, after one took a branch `count` times.
fn next_count(count: u32) -> u32 {
    if count >= MOST_REPEATS { u32::MAX } else { count + count / 8 }
}
