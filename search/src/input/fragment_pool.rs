//! Keeps the parts of inputs that covered something new, for every target to reuse. Otherwise each
//! method of a type would have to find out for itself which strings the type's parser accepts.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;

use super::grammar::{Grammar, Input, ShapeId};
use super::parsed::ParsedInput;
use crate::random::Random;

const MOST_OF_A_SHAPE: usize = 256;
/// A round gets at most this many fragments of each shape, and about `LARGEST_SAMPLE` in all.
const SAMPLE_OF_A_SHAPE: usize = 24;
const LARGEST_SAMPLE: usize = 300;
/// The sizes of fragments, in words. A smaller one is as easily drawn afresh, and a larger one is
/// slow to send.
const SIZES: std::ops::RangeInclusive<usize> = 2..=300;

/// The fragments of each shape, oldest first.
#[derive(Default)]
pub(crate) struct FragmentPool(BTreeMap<ShapeId, Vec<Input>>);

impl FragmentPool {
    pub fn store(&mut self, grammar: &Grammar, shape: ShapeId, input: &[u128]) {
        for part in ParsedInput::of(grammar, shape, input).parts {
            let words = &input[part.start..part.end];
            let stored = self.0.entry(part.shape).or_default();
            if SIZES.contains(&words.len()) && !stored.iter().any(|known| known == words) {
                stored.drain(..(stored.len() + 1).saturating_sub(MOST_OF_A_SHAPE));
                stored.push(words.into());
            }
        }
    }

    /// Draws fragments that fit somewhere in an input of this shape, sorted by their shapes.
    pub fn sample(
        &self,
        grammar: &Grammar,
        shape: ShapeId,
        random: &mut Random,
    ) -> Vec<(ShapeId, Input)> {
        let fitting = grammar
            .nearby(shape)
            .into_iter()
            .filter_map(|shape| Some((shape, self.0.get(&shape)?)));
        let fitting: Vec<_> = fitting.collect();
        let each = (LARGEST_SAMPLE / fitting.len().max(1)).clamp(2, SAMPLE_OF_A_SHAPE);
        let mut parts = Vec::new();
        for (shape, stored) in fitting {
            parts.extend(stored.sample(random, each).map(|part| (shape, part.clone())));
        }
        parts
    }
}
