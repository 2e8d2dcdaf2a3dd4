//! Runs every input of a search: counts it, scores it against the archive, and says when to stop.

use serde::{Deserialize, Serialize};

use super::context::{Aim, LEAST_EVALUATIONS, RoundContext};
use super::cost_limiter::CostLimiter;
use super::goal_selector::{GoalSelector, Purpose};
use crate::coverage::{
    Archive, Ask, BranchId, Dependences, Distance, Executor, Fitness, Graph, Log, Problem, Run,
    Scorer, SiteId, Target, Tuning,
};
use crate::input::{Constants, Grammar, ParsedInput, Sampler, Scratch, ShapeId};
use crate::random::{Random, RngExt};
use crate::stop::Stop;

/// The most idle effort that one run adds, so that a few slow runs do not look like a long search
/// without progress. A failing run may add more, as it may have run up to the limit on steps.
pub(super) const MOST_IDLE_PER_RUN: u64 = 100;
const MOST_IDLE_PER_FAILURE: u64 = 1_000;
/// The extra effort of a logged run, which stands for the work that is then done on the log.
const LOG_COST: u64 = 4;

/// An algorithm's view of one target during one round. Methods such as [`took`](Self::took) and
/// [`approach`](Self::approach) answer for the input that ran last.
pub(crate) struct Evaluator<'a> {
    problem: &'a Problem,
    target: &'a Target,
    pub(super) executor: &'a mut dyn Executor,
    pub(super) context: &'a mut RoundContext,
    pub(super) scorer: Scorer<'a>,
    selector: GoalSelector,
    pub(super) limiter: CostLimiter,
    /// How many runs' time the last screens have saved. `None` if this target is not screened.
    pub(super) savings: Option<i64>,
    scratch: Scratch,
    /// The literals around the goal that was picked last.
    focus: &'a Constants,
    dependences: Option<(BranchId, Dependences)>,
    run: Run,
}

/// An open goal whose site a run reached.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Miss {
    pub goal: BranchId,
    /// How often the run passed the site.
    pub executions: u32,
    pub distance: Distance,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        problem: &'a Problem,
        target: &'a Target,
        executor: &'a mut dyn Executor,
        context: &'a mut RoundContext,
        archive: Archive,
    ) -> Self {
        let limiter = CostLimiter::new(&archive, context.counters.is_first_round());
        let has_state = problem.grammar.has_calls(target.input);
        let scorer = Scorer::new(archive, &problem.graph, has_state);
        let selector = GoalSelector::new(&problem.graph, target, &scorer, context);
        Self {
            problem,
            target,
            executor,
            context,
            scorer,
            selector,
            limiter,
            // A screen would miss the stepping stones that lead from state to state.
            savings: (!has_state).then_some(0),
            scratch: Scratch::default(),
            focus: &target.literals,
            dependences: None,
            run: Run::default(),
        }
    }

    pub fn finish(self) -> Archive {
        self.scorer.archive
    }

    /// Runs an input. Returns [`Stop`] once the budget is spent or nothing is left to cover.
    #[inline]
    pub fn evaluate(&mut self, input: &[u128]) -> Result<(), Stop> {
        self.run_and_score(input, None)
    }

    /// Whether an input is too costly to run again, and has lately been offered.
    #[inline]
    pub fn is_repeat(&mut self, input: &[u128]) -> bool {
        let is_repeat = self.limiter.is_repeat(input);
        if is_repeat {
            self.charge(0, 0);
        }
        is_repeat
    }

    /// Runs an input, and overwrites `log` with its comparisons.
    pub fn trace(&mut self, input: &[u128], log: &mut Log) -> Result<(), Stop> {
        self.run_and_score(input, Some(log))?;
        self.context.counters.effort += LOG_COST + log.comparisons.len() as u64 / 8;
        Ok(())
    }

    /// Runs an input within the cost limit, and scores it. A run that is cut short is repeated in
    /// full if it looks promising or the round can afford it.
    #[inline(always)]
    fn run_and_score(&mut self, input: &[u128], mut log: Option<&mut Log>) -> Result<(), Stop> {
        self.execute(input, log.as_deref_mut(), Some(self.limiter.cost_limit()))?;
        if self.run.is_cut {
            if !self.limiter.affords_a_long_run(self.context.counters.effort)
                && !self.scorer.is_promising(&self.run)
            {
                self.run.hits.clear();
                return Ok(());
            }
            self.execute(input, log, None)?;
            self.limiter.note_long_run(self.run.cost);
        }
        self.limiter.note(self.run.cost);
        let gain = self.scorer.score(input, &mut self.run);
        if gain.is_clear {
            self.context.counters.note_gain();
        }
        if gain.is_new {
            self.selector =
                GoalSelector::new(&self.problem.graph, self.target, &self.scorer, self.context);
        }
        Ok(())
    }

    #[inline(always)]
    fn execute(
        &mut self,
        input: &[u128],
        log: Option<&mut Log>,
        patience: Option<u64>,
    ) -> Result<(), Stop> {
        if self.evaluations_left() == 0 {
            return Err(Stop);
        }
        self.executor.execute(input, &mut self.run, Ask { log, patience })?;
        self.context.counters.evaluations += 1;
        self.charge(
            self.run.cost,
            if self.run.failure.is_some() { MOST_IDLE_PER_FAILURE } else { MOST_IDLE_PER_RUN },
        );
        Ok(())
    }

    #[inline]
    pub(super) fn evaluations_left(&self) -> u64 {
        let counters = &self.context.counters;
        let most = match self.selector.open.is_empty() && !counters.outlasts_coverage {
            true => {
                LEAST_EVALUATIONS.saturating_sub(counters.earlier).min(counters.most_evaluations)
            }
            false => counters.most_evaluations,
        };
        most.saturating_sub(counters.evaluations)
    }

    #[inline]
    fn charge(&mut self, cost: u64, most_idle: u64) {
        self.context.counters.effort += 1 + cost;
        self.context.counters.idle += 1 + cost.min(most_idle);
    }

    /// Runs an input, and returns how near it came to `goal`.
    pub fn fitness(&mut self, input: &[u128], goal: BranchId) -> Result<Fitness, Stop> {
        self.evaluate(input)?;
        Ok(self.approach(goal).map_or(Fitness::WORST, |(fitness, _)| fitness))
    }

    /// How near the last run came to `goal`, and the branch at which it turned away.
    pub fn approach(&mut self, goal: BranchId) -> Option<(Fitness, BranchId)> {
        self.dependences.take_if(|(known, _)| *known != goal);
        let (_, dependences) =
            self.dependences.get_or_insert_with(|| (goal, self.problem.graph.dependences(goal)));
        dependences.approach(|branch| {
            Some(self.run.distance(self.scorer.hit(&self.run, branch.site())?, branch.side()))
        })
    }

    /// Whether the last run took a branch.
    pub fn took(&self, branch: BranchId) -> bool {
        self.scorer
            .hit(&self.run, branch.site())
            .is_some_and(|hit| hit.taken[usize::from(branch.side())] > 0)
    }

    /// The open goals whose sites the last run reached.
    pub fn misses(&self) -> impl Iterator<Item = Miss> {
        self.selector.reached.iter().filter_map(|&goal| {
            let hit = self.scorer.hit(&self.run, goal.site())?;
            // An arm that was measured and missed has no count, but did run.
            Some(Miss {
                goal,
                executions: hit.taken[0].saturating_add(hit.taken[1]).max(1),
                distance: self.run.distance(hit, goal.side()),
            })
        })
    }

    /// Picks a branch to aim at. Also returns how often it was picked for this purpose in vain.
    pub fn pick_goal(&mut self, purpose: Purpose) -> Option<(BranchId, u16)> {
        let (goal, tries) =
            self.selector.pick(purpose, &mut self.scorer, &mut self.context.random)?;
        let function = self.problem.graph.function(goal.site());
        self.focus =
            self.problem.local_literals.get(function.0 as usize).unwrap_or(&self.target.literals);
        Some((goal, tries))
    }

    /// The input that came nearest to a goal whose site has been reached.
    pub fn nearest(&self, goal: BranchId) -> Option<&[u128]> {
        Some(self.scorer.archive.input(self.scorer.entry(goal)?.input))
    }

    /// Sets `parsed` to a random input from the archive, and returns whether there was one. Newer
    /// and shorter inputs are likelier.
    pub fn pick_archived(&mut self, parsed: &mut ParsedInput) -> bool {
        let archive = &self.scorer.archive;
        let random = &mut self.context.random;
        let mut draw = || match random.below(4) {
            0 => random
                .pick(&archive.inputs[archive.inputs.len().saturating_sub(16)..])
                .map(|input| &input[..]),
            1 if !archive.stepping_stones.is_empty() => {
                random.pick(&archive.stepping_stones).map(|stone| archive.input(stone.input))
            }
            _ => {
                let sides = &random.pick(&archive.records)?.sides;
                let first = random.below(2);
                [sides[first], sides[1 - first]]
                    .iter()
                    .find(|entry| entry.has_input())
                    .map(|entry| archive.input(entry.input))
            }
        };
        let first = draw();
        let second = draw();
        let shorter = first.zip(second).filter(|(a, b)| a.len() > 2 * b.len() + 32).map(|(_, b)| b);
        shorter
            .or(first)
            .inspect(|input| parsed.set(&self.problem.grammar, self.target.input, input))
            .is_some()
    }

    /// Sets `parsed` to an input of this target.
    pub fn parse(&self, parsed: &mut ParsedInput, input: &[u128]) {
        parsed.set(&self.problem.grammar, self.target.input, input);
    }

    #[inline]
    pub fn sampler(&mut self) -> Sampler<'_> {
        let RoundContext { random, operands, fragments, .. } = &mut *self.context;
        let seeds = self.problem.seeding.then_some([
            &self.target.literals,
            self.focus,
            &self.problem.literals,
            &*operands,
        ]);
        Sampler {
            grammar: &self.problem.grammar,
            root: self.target.input,
            random,
            seeds,
            fragments,
            scratch: &mut self.scratch,
        }
    }

    /// Keeps the operands that were compared at the sites of missed branches, as seeds.
    pub fn collect_operands(&mut self, log: &Log) {
        let is_missed = |site: SiteId| {
            [false, true].iter().any(|&side| {
                self.scorer.entry(site.branch(side)).is_some_and(|e| e.distance >= Distance::K)
            })
        };
        let useful = log.comparisons.iter().rev().filter(|one| is_missed(one.site));
        useful.take(8).for_each(|comparison| {
            self.context.operands.collect_operands(log, &comparison.operands)
        });
    }

    /// Whether a call costs little more than making its input.
    pub fn is_cheap(&self) -> bool {
        self.limiter.is_cheap()
    }

    /// Whether inputs may use literals and operands. Otherwise only the fitness guides the search.
    pub fn is_seeding(&self) -> bool {
        self.problem.seeding
    }

    pub fn tuning(&self) -> Tuning {
        self.problem.tuning
    }

    pub fn random(&mut self) -> &mut Random {
        &mut self.context.random
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.context.random.one_in(chances)
    }

    /// The effort that this round has spent.
    pub fn effort(&self) -> u64 {
        self.context.counters.effort
    }

    /// The effort that the target has spent since it last gained.
    pub fn idle(&self) -> u64 {
        self.context.counters.earlier_idle + self.context.counters.idle
    }

    /// How many clear gains this round has made.
    pub fn gains(&self) -> u64 {
        self.context.counters.gains
    }

    /// The goals that this target still has to cover, in the functions that it has entered.
    pub fn open_goals(&self) -> &[BranchId] {
        &self.selector.open
    }

    /// The open goals whose sites have been reached, and the guides that lead towards goals.
    pub fn reached_goals(&self) -> &[BranchId] {
        &self.selector.reached
    }

    pub fn is_covered(&self, branch: BranchId) -> bool {
        let least = if self.graph().is_check(branch) { Distance::FAILED } else { Distance::ZERO };
        self.scorer.entry(branch).is_some_and(|entry| entry.distance <= least)
    }

    pub fn aim(&self) -> Aim {
        self.context.aim
    }

    pub fn graph(&self) -> &'a Graph {
        &self.problem.graph
    }

    pub fn input(&self) -> (&'a Grammar, ShapeId) {
        (&self.problem.grammar, self.target.input)
    }
}
