//! The secant method: finds where a comparison's signed difference crosses zero along one number.

use super::solver::{Interruption, Solver};
use crate::coverage::{Comparison, Key, Operands};
use crate::input::{Domain, Variable, float_of};

const MOST_ITERATIONS: u32 = 10;
/// A probe that changes nothing is made this many times longer.
const GROWTH: f64 = 256.0;

/// How a number moves. If both it and the operands are floats, it moves by real amounts. Otherwise
/// it moves by ordinals, because code that takes a float apart compares its bits.
#[derive(Clone, Copy)]
struct Axis {
    domain: Domain,
    is_real: bool,
}

impl Axis {
    fn moved(&self, word: u128, by: f64) -> u128 {
        match self.domain {
            Domain::Float(range) if self.is_real => range.word(float_of(word) + by),
            domain => domain.step(word, by > 0.0, by.abs().round() as u128),
        }
    }

    fn between(&self, from: u128, to: u128) -> f64 {
        match self.is_real {
            true => float_of(to) - float_of(from),
            false => self.domain.ordinal(to).wrapping_sub(self.domain.ordinal(from)) as i128 as f64,
        }
    }
}

impl Solver<'_, '_> {
    /// Moves one variable to the root. Returns whether the variable affects the comparison at all.
    pub(super) fn secant(
        &mut self,
        key: Key,
        first: &Comparison,
        Variable { at, domain }: Variable,
    ) -> Result<bool, Interruption> {
        let is_real = matches!((domain, &first.operands), (Domain::Float(_), Operands::Floats(..)));
        let axis = Axis { domain, is_real };
        let mut input = self.start.words.clone();
        let mut old = (input[at], first.operands.clone());
        let Some(mut new) = self.probe(key, &mut input, at, axis, &old.1)? else {
            return Ok(false);
        };
        for _ in 0..MOST_ITERATIONS {
            let Some((gap, change)) = new.1.difference().zip(new.1.change(&old.1)) else { break };
            input[at] = axis.moved(new.0, -gap * axis.between(old.0, new.0) / change);
            if change == 0.0 || input[at] == new.0 {
                break;
            }
            let Some(measured) = self.measure(&input, key)? else {
                return self.repair(&input).map(|_| true);
            };
            old = std::mem::replace(&mut new, (input[at], measured.operands));
        }
        // The other outcome may be just beside the root, on either side.
        let slope = new.1.change(&old.1).map_or(1.0, |change| change / axis.between(old.0, new.0));
        let reach = if is_real {
            float_of(new.0).abs() * 1e-9
        } else {
            (1.0 / slope.abs()).clamp(1.0, 1e18)
        };
        for word in [true, false].map(|up| domain.step(new.0, up, 1)).into_iter().chain(
            [reach, -reach].map(|by| axis.moved(new.0, by)).into_iter().filter(|_| reach != 1.0),
        ) {
            input[at] = word;
            self.consider(&input)?;
        }
        Ok(true)
    }

    /// Finds a nearby value of the variable at which the comparison is still made, with another
    /// difference.
    fn probe(
        &mut self,
        key: Key,
        input: &mut [u128],
        at: usize,
        axis: Axis,
        before: &Operands,
    ) -> Result<Option<(u128, Operands)>, Interruption> {
        let word = input[at];
        let mut by = if axis.is_real { float_of(word).abs().max(1e-3) * 1e-5 } else { 1.0 };
        let mut has_turned = false;
        for _ in 0..=if axis.is_real { 2 } else { axis.domain.bits() / 8 } {
            input[at] = axis.moved(word, by);
            match if input[at] == word { None } else { self.measure(input, key)? } {
                Some(after) if after.operands.change(before) != Some(0.0) => {
                    return Ok(Some((input[at], after.operands)));
                }
                Some(_) => by *= GROWTH,
                None if std::mem::replace(&mut has_turned, true) => break,
                None => by = -by,
            }
        }
        Ok(None)
    }
}
