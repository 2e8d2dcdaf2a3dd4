//! What the local searches share: a walk of one input towards one goal, and when to restart.

use serde::{Deserialize, Serialize};

use crate::coverage::{BranchId, Fitness};
use crate::engine::{BranchProblem, Buffers, Evaluator, Formulation, Moves, Purpose};
use crate::input::{Input, Variable};
use crate::optimise::{Position, Random, hill_climb};
use crate::stop::Stop;

/// A walk ends after this many steps even if it still gains, so that other goals get their turn.
const LONGEST_WALK: u32 = 400;

/// A local search in progress, towards one goal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Walk {
    pub goal: BranchId,
    pub at: Position<Input, Fitness>,
    pub steps: u32,
    best: Fitness,
    steps_without_gain: u32,
}

/// Holds a walk, and the buffers that its steps use.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Walker {
    walk: Option<Walk>,
    #[serde(skip)]
    buffers: Buffers,
}

impl Walker {
    /// Takes a step, or starts again after `patience` steps that gained nothing.
    pub fn step(
        &mut self,
        evaluator: &mut Evaluator,
        patience: u32,
        step: impl FnOnce(&mut Walk, &mut Buffers, &mut Evaluator) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let patience = evaluator.tuning().patience.unwrap_or(patience);
        self.walk.take_if(|walk| {
            evaluator.is_covered(walk.goal)
                || walk.steps_without_gain >= patience
                || walk.steps >= LONGEST_WALK
        });
        let Some(walk) = &mut self.walk else { return self.restart(evaluator) };
        evaluator.parse(&mut self.buffers.parsed, &walk.at.solution);
        step(walk, &mut self.buffers, evaluator)?;
        walk.steps += 1;
        walk.steps_without_gain =
            if walk.at.fitness < walk.best { 0 } else { walk.steps_without_gain + 1 };
        walk.best = walk.best.min(walk.at.fitness);
        Ok(())
    }

    /// Picks a goal, and starts a walk from a random input or from the goal's nearest input so far.
    fn restart(&mut self, evaluator: &mut Evaluator) -> Result<(), Stop> {
        let goal = evaluator.pick_goal(Purpose::Vary);
        let mut input = Input::new();
        match goal.filter(|_| evaluator.one_in(2)).and_then(|(goal, _)| evaluator.nearest(goal)) {
            Some(nearest) => input.extend(nearest),
            None => evaluator.sampler().draw(&mut input),
        }
        let Some((goal, _)) = goal else { return evaluator.evaluate(&input) };
        let fitness = evaluator.fitness(&input, goal)?;
        self.walk = Some(Walk {
            goal,
            at: Position::new(input, fitness),
            steps: 0,
            best: fitness,
            steps_without_gain: 0,
        });
        Ok(())
    }
}

impl Walk {
    /// States the walk's goal as an optimisation problem with these moves.
    pub fn problem<'s, 'a>(
        &self,
        moves: Moves,
        buffers: &'s mut Buffers,
        evaluator: &'s mut Evaluator<'a>,
    ) -> BranchProblem<'s, 'a> {
        BranchProblem {
            evaluator,
            goal: self.goal,
            moves,
            formulation: Formulation::default(),
            buffers,
        }
    }

    /// Tries some mutations, and accepts each one that is no worse, which crosses plateaus.
    pub fn drift(
        &mut self,
        mutations: usize,
        buffers: &mut Buffers,
        evaluator: &mut Evaluator,
    ) -> Result<(), Stop> {
        let mut problem = self.problem(Moves::Mutations(mutations), buffers, evaluator);
        // Mutations are random already, so the order of neighbours needs no real generator.
        hill_climb::next(&mut self.at, &mut problem, &mut Random::new(0)).map(drop)
    }

    /// Moves a number to the best of its neighbours in decimal.
    pub fn step_in_decimal(
        &mut self,
        variable: Variable,
        buffers: &mut Buffers,
        evaluator: &mut Evaluator,
    ) -> Result<(), Stop> {
        let mut problem = self.problem(Moves::Number(variable), buffers, evaluator);
        hill_climb::steepest(&mut self.at, &mut problem, &mut Random::new(0)).map(drop)
    }
}
