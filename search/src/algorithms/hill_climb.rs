//! Hill climbing with restarts, on one goal at a time (McMinn, 2004).

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::random;
use crate::executor::Stop;
use crate::fitness::Fitness;
use crate::gate::Gate;
use crate::graph::BranchId;
use crate::input::{Shape, Value};

/// A step looks at this many of an input's numbers, and this many changes to its structure.
const NUMBERS_PER_STEP: usize = 6;
const MUTATIONS_PER_STEP: usize = 24;
/// Steps sample the neighbourhood, so it takes a few without a gain to call a point an optimum.
const PATIENCE: u32 = 3;
/// A climb that creeps is given up as well, so that other goals get their turn.
const LONGEST_CLIMB: u32 = 400;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HillClimb {
    climb: Option<Climb>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Climb {
    goal: BranchId,
    input: Value,
    fitness: Fitness,
    steps: u32,
    steps_without_gain: u32,
}

impl HillClimb {
    pub fn step(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        self.climb.take_if(|climb| {
            gate.is_covered(climb.goal)
                || climb.steps_without_gain >= PATIENCE
                || climb.steps >= LONGEST_CLIMB
        });
        match &mut self.climb {
            Some(climb) => climb.step(gate),
            None => self.restart(gate),
        }
    }

    /// Starts from a random input, or from the nearest one so far.
    fn restart(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        let Some(goal) = gate.pick_goal() else { return random::step(gate) };
        let nearest = gate.archive().entry(goal).map(|entry| entry.input.clone());
        let input = match nearest {
            Some(nearest) if gate.random().random() => nearest,
            _ => gate.sampler().input(),
        };
        let fitness = gate.fitness(&input, goal)?;
        self.climb = Some(Climb { goal, input, fitness, steps: 0, steps_without_gain: 0 });
        Ok(())
    }
}

impl Climb {
    fn step(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        let before = self.fitness;
        let (grammar, shape) = gate.input();
        let mut numbers = grammar.nodes(shape, &self.input);
        numbers.retain(|node| matches!(grammar[node.shape], Shape::Int(_) | Shape::Float { .. }));
        let mut candidate = self.input.clone();

        // Each number moves to the best of its neighbours.
        for node in numbers.partial_shuffle(gate.random(), NUMBERS_PER_STEP).0 {
            for neighbour in grammar.neighbours(node.shape, self.input.at(&node.path)) {
                *candidate.at_mut(&node.path) = neighbour;
                let fitness = gate.fitness(&candidate, self.goal)?;
                if fitness < self.fitness {
                    self.move_to(&candidate, fitness);
                }
            }
            candidate.clone_from(&self.input);
        }
        // A change of structure is also taken if it is no worse, which crosses plateaus.
        for _ in 0..MUTATIONS_PER_STEP {
            candidate.clone_from(&self.input);
            gate.sampler().mutate(&mut candidate, &self.input);
            let fitness = gate.fitness(&candidate, self.goal)?;
            if fitness <= self.fitness {
                self.move_to(&candidate, fitness);
            }
        }
        self.steps += 1;
        self.steps_without_gain =
            if self.fitness < before { 0 } else { self.steps_without_gain + 1 };
        Ok(())
    }

    fn move_to(&mut self, input: &Value, fitness: Fitness) {
        self.input.clone_from(input);
        self.fitness = fitness;
    }
}
