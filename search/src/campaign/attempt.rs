//! One whole search of one target, as an experiment runs it.

use serde::{Deserialize, Serialize};

use super::scheduler::{Budget, Campaign};
use crate::algorithms::Algorithm;
use crate::coverage::{Archive, Ask, BranchId, Executor, Fuse, Problem, Run, TargetId};
use crate::engine::{Approach, Buffers, Formulation, Gate, Moves, Tools};
use crate::optimise::Method;
use crate::stop::Stop;

/// While several goals are open, each gets this many evaluations in its turn, and then twice as many.
const FIRST_TURN: u64 = 1_000;

/// How to search a target.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Strategy {
    /// As test generation does.
    Generate(Algorithm),
    /// With a general method, for one goal after another, and for at most so many iterations.
    Optimise(Method, Formulation, u64),
}

/// A search whose executor keeps the budget and the results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    /// What a general method aims at.
    pub goals: Vec<BranchId>,
    /// How.
    pub strategy: Strategy,
    /// As [`Problem::seeding`].
    pub seeding: bool,
    /// That of the random generator.
    pub seed: u64,
}

impl Attempt {
    /// Runs it on the executor that `start` gives once all is ready. Returns that, and the
    /// iterations of a general method.
    pub fn run<E: Executor>(
        &self,
        problem: &Problem,
        target: TargetId,
        start: impl FnOnce() -> E,
    ) -> (E, Option<u64>) {
        let problem = problem.only(target, self.seeding);
        let mut executor = start();
        let iterations = match self.strategy {
            Strategy::Generate(algorithm) => {
                let budget = Budget { evaluations: None, until_stalled: false };
                Campaign::new(&problem, algorithm, self.seed, budget).run_alone(&mut executor);
                None
            }
            Strategy::Optimise(method, formulation, most) => {
                Some(self.in_turns(&problem, (method, formulation, most), &mut executor))
            }
        };
        (executor, iterations)
    }

    fn in_turns(
        &self,
        problem: &Problem,
        (method, formulation, most): (Method, Formulation, u64),
        executor: &mut dyn Executor,
    ) -> u64 {
        let (mut fuse, mut tools) = (Fuse { executor, is_blown: false }, Tools::alone(self.seed));
        let (mut open, mut length, mut iterations) = (self.goals.clone(), FIRST_TURN, 0);
        while !open.is_empty() {
            for goal in open.clone() {
                if fuse.is_blown || iterations == most {
                    return iterations;
                } else if !open.contains(&goal) {
                    continue;
                }
                let left = if open.len() == 1 { u64::MAX } else { length };
                let mut turn = Turn { executor: &mut fuse, goal, open: &mut open, left };
                let gate = &mut Gate::new(
                    problem,
                    &problem.targets[0],
                    &mut turn,
                    &mut tools,
                    Archive::default(),
                );
                let mut approach = Approach {
                    gate,
                    goal,
                    moves: Moves::All,
                    formulation,
                    buffers: &mut Buffers::default(),
                };
                let mut random = approach.fork();
                iterations += method.run(&mut approach, most - iterations, &mut random);
            }
            length = length.saturating_mul(2);
        }
        iterations
    }
}

/// Ends a goal's turn when that is covered or has had its share.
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
