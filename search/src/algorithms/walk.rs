//! What the local searches share: one input on its way to one goal, and when to start another.

use serde::{Deserialize, Serialize};

use crate::agenda::Purpose;
use crate::executor::Stop;
use crate::fitness::Fitness;
use crate::gate::Gate;
use crate::graph::BranchId;
use crate::input::{Input, Specimen};

/// A walk that creeps is given up as well, so that other goals get their turn.
const LONGEST_WALK: u32 = 400;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Walk {
    pub goal: BranchId,
    pub input: Input,
    pub fitness: Fitness,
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

#[derive(Clone, Debug, Default)]
pub struct Buffers {
    /// The walk's input, as it was when the step began.
    pub specimen: Specimen,
    pub candidate: Input,
    pub numbers: Vec<u128>,
}

impl Walker {
    /// Takes a step, or starts again after `patience` steps that gained nothing.
    pub fn step(
        &mut self,
        gate: &mut Gate,
        patience: u32,
        step: impl FnOnce(&mut Walk, &mut Buffers, &mut Gate) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.walk.take_if(|walk| {
            gate.is_covered(walk.goal)
                || walk.steps_without_gain >= patience
                || walk.steps >= LONGEST_WALK
        });
        let Some(walk) = &mut self.walk else { return self.restart(gate) };
        gate.survey(&mut self.buffers.specimen, &walk.input);
        step(walk, &mut self.buffers, gate)?;
        walk.steps += 1;
        walk.steps_without_gain =
            if walk.fitness < walk.best { 0 } else { walk.steps_without_gain + 1 };
        walk.best = walk.best.min(walk.fitness);
        Ok(())
    }

    /// Starts from a random input, or from the nearest one so far.
    fn restart(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        let (goal, mut input) = (gate.pick_goal(Purpose::Vary), Input::new());
        match goal.filter(|_| gate.one_in(2)).and_then(|(goal, _)| gate.nearest(goal)) {
            Some(nearest) => input.extend(nearest),
            None => gate.sampler().draw(&mut input),
        }
        let Some((goal, _)) = goal else { return gate.evaluate(&input) };
        let fitness = gate.fitness(&input, goal)?;
        self.walk =
            Some(Walk { goal, input, fitness, steps: 0, best: fitness, steps_without_gain: 0 });
        Ok(())
    }
}

impl Walk {
    /// Makes the candidate a mutant of the input, and returns its fitness.
    pub fn neighbour(&self, buffers: &mut Buffers, gate: &mut Gate) -> Result<Fitness, Stop> {
        gate.sampler().mutate(&buffers.specimen, &buffers.specimen, &mut buffers.candidate);
        gate.fitness(&buffers.candidate, self.goal)
    }

    /// Moves to the candidate.
    pub fn accept(&mut self, fitness: Fitness, buffers: &mut Buffers, gate: &Gate) {
        self.input.clone_from(&buffers.candidate);
        self.fitness = fitness;
        gate.survey(&mut buffers.specimen, &self.input);
    }

    /// Tries some mutants. One is taken if it is no worse, which crosses plateaus.
    pub fn drift(
        &mut self,
        mutants: usize,
        buffers: &mut Buffers,
        gate: &mut Gate,
    ) -> Result<(), Stop> {
        gate.survey(&mut buffers.specimen, &self.input);
        for _ in 0..mutants {
            let fitness = self.neighbour(buffers, gate)?;
            if fitness <= self.fitness {
                self.accept(fitness, buffers, gate);
            }
        }
        Ok(())
    }

    /// Moves a number to the best of its neighbours in decimal.
    pub fn step_in_decimal(
        &mut self,
        variable: crate::input::Variable,
        buffers: &mut Buffers,
        gate: &mut Gate,
    ) -> Result<(), Stop> {
        variable.domain.decimal_neighbours(self.input[variable.at], &mut buffers.numbers);
        buffers.candidate.clone_from(&self.input);
        for &neighbour in &buffers.numbers {
            buffers.candidate[variable.at] = neighbour;
            let fitness = gate.fitness(&buffers.candidate, self.goal)?;
            if fitness < self.fitness {
                (self.input[variable.at], self.fitness) = (neighbour, fitness);
            }
        }
        Ok(())
    }
}
