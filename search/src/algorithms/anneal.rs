//! Simulated annealing (Kirkpatrick et al., 1983; for test data, Tracey et al., 1998): a worse
//! neighbour is taken with a chance that falls as the search cools.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::walk::Walker;
use crate::executor::Stop;
use crate::fitness::Fitness;
use crate::gate::Gate;

const MOVES_PER_TEMPERATURE: usize = 24;
/// At first, doubling the distance is accepted more often than not.
const FIRST_TEMPERATURE: f64 = 2.0;
const COOLING: f64 = 0.9;
/// Temperatures without a gain, after which the search is frozen.
const PATIENCE: u32 = 12;
/// Losing a level costs as much as this many bits of distance.
const LEVEL: f64 = 8.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Anneal(Walker);

impl Anneal {
    /// The moves at one temperature.
    pub fn step(&mut self, gate: &mut Gate) -> Result<(), Stop> {
        self.0.step(gate, PATIENCE, |walk, buffers, gate| {
            let temperature = FIRST_TEMPERATURE * COOLING.powi(walk.steps as i32);
            for _ in 0..MOVES_PER_TEMPERATURE {
                let fitness = walk.neighbour(buffers, gate)?;
                if fitness <= walk.fitness
                    || gate.random().random::<f64>()
                        < (-loss(walk.fitness, fitness) / temperature).exp()
                {
                    walk.accept(fitness, buffers, gate);
                }
            }
            Ok(())
        })
    }
}

/// In bits, because d/(d+1) would make every move between large distances look harmless.
fn loss(from: Fitness, to: Fitness) -> f64 {
    match to.level - from.level {
        0 => (to.distance.to_f64() / from.distance.to_f64()).log2(),
        levels => LEVEL * f64::from(levels),
    }
}
