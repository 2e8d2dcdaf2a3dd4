//! Makes two integers equal one bit at a time, where masks, shifts or wrapping leave no slope.

use super::solver::{Interruption, Solver};
use crate::coverage::{Comparison, Key, Operands, Split};
use crate::input::Variable;
use crate::random::RngExt;

impl Solver<'_, '_> {
    /// Flips each bit of a variable, and keeps the flip if the operands then differ less.
    pub(super) fn match_bits(
        &mut self,
        key: Key,
        first: &Comparison,
        Variable { at, domain }: Variable,
    ) -> Result<(), Interruption> {
        if first.split != Split::Equal || domain.is_text() {
            return Ok(());
        }
        // The operands are compared by Hamming distance, or by their first difference from either
        // end: a carry only moves up, and a shift to the right only down.
        let order = self.evaluator.random().below(3);
        let is_downwards = self.evaluator.one_in(2);
        let distance = |comparison: &Comparison| match comparison.operands {
            Operands::Integers(left, right) => {
                let differing = (left ^ right) as u128;
                [differing.count_ones().into(), differing.reverse_bits(), differing][order]
            }
            _ => u128::MAX,
        };
        let mut input = self.start.words.clone();
        let mut best = distance(first);
        for bit in 0..domain.bits() {
            let old = input[at];
            input[at] =
                domain.flipped(old, 1 << if is_downwards { domain.bits() - 1 - bit } else { bit });
            match self.measure(&input, key)?.as_ref().map(distance) {
                Some(nearer) if nearer < best => best = nearer,
                _ => input[at] = old,
            }
        }
        Ok(())
    }
}
