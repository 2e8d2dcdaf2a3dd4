//! Hill climbing. Each function makes one iteration, and returns whether the fitness improved.

use super::position::PositionIn;
use super::problem::Problem;
use super::random::Random;
use crate::stop::Stop;

/// Steepest ascent: tries every neighbour, and moves to the best if that is a gain.
pub(crate) fn steepest<P: Problem>(
    at: &mut PositionIn<P>,
    problem: &mut P,
    random: &mut Random,
) -> Result<bool, Stop> {
    let count = problem.neighbours(&at.solution);
    let before = at.fitness;
    at.move_to_best(problem, 0..count, random, |_, fitness| fitness < before)
}

/// Next ascent: goes once through the neighbours, and moves whenever one is no worse, which also
/// crosses plateaus.
pub(crate) fn next<P: Problem>(
    at: &mut PositionIn<P>,
    problem: &mut P,
    random: &mut Random,
) -> Result<bool, Stop> {
    let mut count = problem.neighbours(&at.solution);
    let before = at.fitness;
    let first = random.below(count);
    let turns = count;
    for turn in first..first + turns {
        let Some(index) = turn.checked_rem(count) else { break };
        let fitness = at.try_neighbour(problem, index, random)?;
        if fitness <= at.fitness {
            at.accept(fitness);
            count = problem.neighbours(&at.solution);
        }
    }
    Ok(at.fitness < before)
}
