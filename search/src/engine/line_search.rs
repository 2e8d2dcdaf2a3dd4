//! Geometric search along one number (Kempka, McMinn and Sudholt, 2015). A float moves over its
//! ordered bit patterns, so every value is in reach.

use super::evaluator::Evaluator;
use crate::coverage::{BranchId, Fitness};
use crate::input::Variable;
use crate::stop::Stop;

/// Moves a variable to a local optimum for `goal`, or until the goal's site is one level nearer.
pub(crate) fn descend(
    evaluator: &mut Evaluator,
    goal: BranchId,
    input: &mut [u128],
    best: &mut Fitness,
    variable: Variable,
) -> Result<(), Stop> {
    let Variable { at, domain } = variable;
    let level = best.level;
    // Tries a step, keeps it if it is better, and returns how its fitness compared.
    let mut step = |up: bool, by: u128, best: &mut Fitness| {
        let old = input[at];
        let before = *best;
        input[at] = domain.step(old, up, by);
        let fitness =
            if input[at] == old { Fitness::WORST } else { evaluator.fitness(input, goal)? };
        if fitness < before {
            *best = fitness
        } else {
            input[at] = old
        }
        Ok(fitness.cmp(&before))
    };
    // Exploratory moves find the direction. They grow while the fitness stays the same, as it does
    // after a division or in the low bits of a float.
    let mut scale = 0;
    let up = loop {
        let ahead = step(true, 1 << scale, best)?;
        let back = if ahead.is_lt() { ahead } else { step(false, 1 << scale, best)? };
        scale = match (ahead.is_lt(), back.is_lt()) {
            (up @ true, _) | (up, true) => break up,
            _ if ahead.is_eq() || back.is_eq() => scale + 2 + scale / 2,
            _ => return Ok(()),
        };
        if scale >= domain.bits() {
            return Ok(());
        }
    };
    // Pattern moves double until they overshoot, and then halve in on the optimum.
    while scale + 1 < domain.bits() && best.level == level && step(up, 2 << scale, best)?.is_lt() {
        scale += 1;
    }
    for scale in (0..=scale).rev() {
        if best.level == level && !step(up, 1 << scale, best)?.is_lt() {
            step(!up, 1 << scale, best)?;
        }
    }
    Ok(())
}
