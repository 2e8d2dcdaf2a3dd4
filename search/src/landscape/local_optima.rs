//! Looks for local optima beside a solution, with steps of no round size.
//!
//! Hill climbing steps by powers of ten. On a landscape with such a period, such as Rastrigin's
//! function, it goes from valley to valley and never sees the ridges.

use crate::coverage::{BranchId, Fitness};
use crate::engine::BranchProblem;
use crate::input::{Domain, Input, ParsedInput, Variable, float_of};
use crate::stop::Stop;

const MOST_VARIABLES: usize = 6;
/// How far from the solution the descents start, as multiples of each scale.
const STARTS: [f64; 6] = [-0.917, -0.613, -0.359, 0.337, 0.587, 0.953];
const SCALES: [f64; 7] = [1e-2, 1e-1, 1e0, 1e1, 1e2, 1e3, 1e5];
/// The first step of a descent, as a share of its scale.
const FIRST_STEP: f64 = 0.0137;
const HALVINGS: u32 = 24;
const LONGEST_DESCENT: u32 = 200;
/// This many distinct optima at one scale mean a rugged landscape. A usual polynomial has fewer.
const RUGGED: usize = 4;
/// A descent that ends within this share of its first gap has found a root, even if no float is
/// exactly on it.
const ROOT: f64 = 1e-4;

/// The branch whose distance has local optima along some number of the solution, if there is one.
pub(super) fn find(
    problem: &mut BranchProblem,
    solution: &Input,
) -> Result<Option<BranchId>, Stop> {
    let (grammar, shape) = problem.evaluator.input();
    let parsed = ParsedInput::of(grammar, shape, solution);
    let numbers = parsed.variables(grammar).filter(|one| !one.domain.is_text());
    for variable in numbers.take(MOST_VARIABLES).collect::<Vec<_>>() {
        let mut line = Line { problem, input: solution.clone(), variable };
        for scale in SCALES {
            let mut optima: Vec<(f64, BranchId)> = Vec::new();
            for start in STARTS {
                let is_new = |&(at, _): &(f64, _)| {
                    optima.iter().all(|(known, _)| (known - at).abs() > scale * FIRST_STEP)
                };
                optima.extend(line.descend(scale * start, scale * FIRST_STEP)?.filter(is_new));
            }
            if optima.len() >= RUGGED {
                return Ok(Some(optima[0].1));
            }
        }
    }
    Ok(None)
}

/// The inputs that differ from a solution in one number.
struct Line<'l, 's, 'a> {
    problem: &'l mut BranchProblem<'s, 'a>,
    input: Input,
    variable: Variable,
}

impl Line<'_, '_, '_> {
    fn measure(&mut self, offset: f64) -> Result<(Fitness, Option<BranchId>), Stop> {
        let Variable { at, domain } = self.variable;
        let centre = self.input[self.variable.at];
        self.input[at] = match domain {
            Domain::Int(_) => domain.step(centre, offset > 0.0, offset.abs().round() as u128),
            Domain::Float(range) => range.word(float_of(centre) + offset),
        };
        let measured = self.problem.measure(&self.input);
        self.input[at] = centre;
        measured
    }

    /// Descends from offset `at`. Returns the end and its critical branch, if the end is a local
    /// optimum that misses the goal.
    fn descend(&mut self, mut at: f64, mut step: f64) -> Result<Option<(f64, BranchId)>, Stop> {
        let least_step = match self.variable.domain {
            Domain::Int(_) => 1.0,
            Domain::Float(_) => step / f64::from(HALVINGS).exp2(),
        };
        let (first, mut critical_branch) = self.measure(at)?;
        let mut fitness = first;
        let mut is_in_a_dip = false;
        for _ in 0..LONGEST_DESCENT {
            step = step.max(least_step);
            let sides = [(self.measure(at - step)?, -step), (self.measure(at + step)?, step)];
            let ((nearest, in_the_way), by) = sides[usize::from(sides[1].0.0 < sides[0].0.0)];
            if nearest < fitness {
                at += by;
                fitness = nearest;
                critical_branch = in_the_way;
                continue;
            }
            // A neighbour that turns away at another predicate says nothing about this predicate.
            is_in_a_dip |=
                nearest > fitness && sides.iter().all(|((_, other), _)| *other == critical_branch);
            if step > least_step {
                step /= 2.0;
                continue;
            }
            let gap = |fitness: Fitness| fitness.distance.to_f64() - 1.0;
            let is_short = !fitness.is_zero() && gap(fitness) > ROOT * gap(first);
            return Ok(critical_branch
                .filter(|_| is_in_a_dip && is_short)
                .map(|critical_branch| (at, critical_branch)));
        }
        Ok(None)
    }
}
