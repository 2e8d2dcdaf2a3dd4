//! Random search. No fitness guides it, so it is the baseline for the others.

use crate::executor::Stop;
use crate::gate::Gate;

pub fn step(gate: &mut Gate) -> Result<(), Stop> {
    let input = gate.sampler().input();
    gate.evaluate(&input).map(drop)
}
