//! One whole search of one target, as an experiment runs it.

use serde::{Deserialize, Serialize};

use super::scheduler::{Budget, Campaign};
use crate::algorithms::Algorithm;
use crate::coverage::{
    Archive, Ask, BranchId, Executor, Problem, Run, StopLatch, TargetId, Tuning,
};
use crate::engine::{BranchProblem, Buffers, Evaluator, Formulation, Moves, RoundContext};
use crate::optimise::Method;
use crate::stop::Stop;

/// While several goals are open, each gets this many evaluations in its first turn. Later turns
/// double.
const FIRST_TURN: u64 = 1_000;

/// How to search a target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Strategy {
    /// Runs an algorithm of test generation.
    Generate(Algorithm),
    /// Runs a method of [`optimise`](crate::optimise) on one goal after another.
    Optimise {
        /// The metaheuristic.
        method: Method,
        /// How a goal is stated as a problem for the method.
        formulation: Formulation,
        /// The most iterations, over all goals.
        iterations: u64,
    },
}

/// One search of one target. The executor keeps the budget and the results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    /// The branches that [`Strategy::Optimise`] aims at.
    pub goals: Vec<BranchId>,
    /// The algorithm or the method.
    pub strategy: Strategy,
    /// Replaces [`Problem::seeding`].
    pub seeding: bool,
    /// Replaces [`Problem::tuning`].
    pub tuning: Tuning,
    /// The seed of the random generator.
    pub seed: u64,
}

impl Attempt {
    /// Runs the search. `start` makes the executor after the set-up, so that its clock times only
    /// the search. Returns the executor, and for [`Strategy::Optimise`] the number of iterations.
    pub fn run<E: Executor>(
        &self,
        problem: &Problem,
        target: TargetId,
        start: impl FnOnce() -> E,
    ) -> (E, Option<u64>) {
        let problem = Problem { tuning: self.tuning, ..problem.only(target, self.seeding) };
        let mut executor = start();
        let iterations = match self.strategy {
            Strategy::Generate(algorithm) => {
                let budget = Budget { evaluations: None, until_stalled: false };
                Campaign::new(&problem, algorithm, self.seed, budget).run_to_end(&mut executor);
                None
            }
            Strategy::Optimise { method, formulation, iterations } => {
                Some(self.in_turns(&problem, method, formulation, iterations, &mut executor))
            }
        };
        (executor, iterations)
    }

    fn in_turns(
        &self,
        problem: &Problem,
        method: Method,
        formulation: Formulation,
        most: u64,
        executor: &mut dyn Executor,
    ) -> u64 {
        let mut latch = StopLatch { executor, has_stopped: false };
        let mut context = RoundContext::standalone(self.seed);
        let mut open = self.goals.clone();
        let mut length = FIRST_TURN;
        let mut iterations = 0;
        while !open.is_empty() {
            for goal in open.clone() {
                if latch.has_stopped || iterations == most {
                    return iterations;
                } else if !open.contains(&goal) {
                    continue;
                }
                let left = if open.len() == 1 { u64::MAX } else { length };
                let mut turn = Turn { executor: &mut latch, goal, open: &mut open, left };
                let evaluator = &mut Evaluator::new(
                    problem,
                    &problem.targets[0],
                    &mut turn,
                    &mut context,
                    Archive::default(),
                );
                let mut branch_problem = BranchProblem {
                    evaluator,
                    goal,
                    moves: Moves::All,
                    formulation,
                    buffers: &mut Buffers::default(),
                };
                let mut random = branch_problem.fork();
                iterations += method.run(&mut branch_problem, most - iterations, &mut random);
            }
            length = length.saturating_mul(2);
        }
        iterations
    }
}

/// An executor that stops once `goal` is covered or has had its share of evaluations.
struct Turn<'a> {
    executor: &'a mut dyn Executor,
    goal: BranchId,
    open: &'a mut Vec<BranchId>,
    left: u64,
}

impl Executor for Turn<'_> {
    fn execute(&mut self, input: &[u128], run: &mut Run, ask: Ask) -> Result<(), Stop> {
        self.left = self.left.checked_sub(1).ok_or(Stop)?;
        self.executor.execute(input, run, ask)?;
        run.taken().for_each(|branch| self.open.retain(|&goal| goal != branch));
        if self.open.contains(&self.goal) { Ok(()) } else { Err(Stop) }
    }
}
