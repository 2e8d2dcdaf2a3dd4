//! Draws random inputs.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Constants, Grammar, IntKind, IntRange, Integer, Shape, ShapeId, Value};
use crate::Random;

/// Draws and varies the inputs of one target.
pub(crate) struct Sampler<'a> {
    pub grammar: &'a Grammar,
    pub root: ShapeId,
    pub random: &'a mut Random,
    /// The constants to draw from. Without any, every value of a number is as likely as another.
    pub seeds: Option<[&'a Constants; 3]>,
    /// Values to reuse, sorted by their shapes.
    pub parts: &'a [(ShapeId, Value)],
}

impl<'a> Sampler<'a> {
    pub fn input(&mut self) -> Value {
        self.value(self.root, 0)
    }

    /// An input whose numbers are at or beside their limits, where overflows are.
    pub fn extreme_input(&mut self) -> Value {
        let mut input = self.input();
        if self.seeds.is_some() {
            for node in self.grammar.nodes(self.root, &input) {
                if let Shape::Int(range) = self.grammar[node.shape] {
                    *input.at_mut(&node.path) = Value::Int(self.limit(&range));
                }
            }
        }
        input
    }

    /// A list inside `depth` others is kept shorter, or sizes would multiply.
    pub(super) fn value(&mut self, shape: ShapeId, depth: u32) -> Value {
        if let Some(part) = self.reused(shape) {
            return part.clone();
        }
        match self.grammar[shape] {
            Shape::Int(range) => Value::Int(self.integer(&range)),
            Shape::Float { min, max, single } => Value::Float(self.float(min, max, single)),
            Shape::List { item, min, max } => {
                let mut items = match self.one_in(3) {
                    true => self.token(item).unwrap_or_default(),
                    false => Vec::new(),
                };
                let usual = if depth == 0 && self.one_in(8) { 64 } else { 8 >> depth.min(2) };
                // Lists of calls nest, and each call may fail, so they start short and grow by mutation.
                let usual = if matches!(self.grammar[item], Shape::Variants(_)) && !self.one_in(4) {
                    2 >> depth.min(2)
                } else {
                    usual
                };
                let len = if items.is_empty() {
                    self.random.random_range(0..=usual)
                } else {
                    items.len()
                };
                items.resize_with(len.clamp(min, max), || self.value(item, depth + 1));
                Value::List(items)
            }
            Shape::Record(ref fields) => {
                Value::List(fields.iter().map(|&field| self.value(field, depth)).collect())
            }
            Shape::Variants(ref shapes) => {
                let index = self.random.random_range(0..shapes.len());
                Value::Variant(index, Box::new(self.value(shapes[index], depth)))
            }
        }
    }

    /// Now and then, a value that did well elsewhere, such as a string that parses.
    fn reused(&mut self, shape: ShapeId) -> Option<&'a Value> {
        let start = self.parts.partition_point(|(known, _)| *known < shape);
        let end = self.parts.partition_point(|(known, _)| *known <= shape);
        (start < end && self.one_in(3)).then(|| &self.parts[self.random.random_range(start..end)].1)
    }

    pub(super) fn one_in(&mut self, chances: u32) -> bool {
        self.random.random_ratio(1, chances)
    }

    /// A number whose count of bits is uniform, so that small and large ones are equally likely.
    pub(super) fn of_any_scale(&mut self, bits: u32) -> u128 {
        let bits = self.random.random_range(1..=bits.max(1));
        (self.random.random::<u128>() | 1 << 127) >> (128 - bits)
    }

    /// One of the constants that `kind` selects. Later ones are likelier, as they are the newer.
    pub(super) fn seed<T>(&mut self, kind: impl Fn(&'a Constants) -> &'a [T]) -> Option<&'a T> {
        let (sets, first) = (self.seeds?, self.random.random_range(0..3));
        let list = (0..3).map(|at| kind(sets[(first + at) % 3])).find(|list| !list.is_empty())?;
        let recent = if self.one_in(3) { list.len().saturating_sub(8) } else { 0 };
        list[recent..].choose(self.random)
    }

    pub(super) fn integer(&mut self, range: &IntRange) -> u128 {
        let drawn = match self.random.random_range(0..10) {
            _ if self.seeds.is_none() => None,
            0..3 => self.seeded_integer(range),
            3..9 if range.kind == IntKind::Char => range.ordinal(self.character().into()),
            3..5 if range.max == 0xff && self.one_in(2) => range.ordinal(self.character().into()),
            3..6 => {
                let (up, by) = (!self.one_in(4), self.random.random_range(0..=12));
                Some(range.step(range.origin(), up || range.origin() == range.min, by))
            }
            6..8 => {
                let (up, by) = (self.one_in(2), self.of_any_scale(range.bits()));
                Some(range.step(range.origin(), up || range.origin() == range.min, by))
            }
            8 => Some(self.limit(range)),
            _ => None,
        };
        drawn.unwrap_or_else(|| range.clamp(self.random.random_range(range.min..=range.max)))
    }

    fn limit(&mut self, range: &IntRange) -> u128 {
        let (max, min) = (range.max, range.min);
        let limits =
            [min, max, max, range.origin(), range.step(max, false, 1), range.step(min, true, 1)];
        limits[self.random.random_range(0..limits.len())]
    }

    /// A constant, its negation, or a neighbour: a comparison has a boundary on each side.
    fn seeded_integer(&mut self, range: &IntRange) -> Option<u128> {
        let from_text = range.kind == IntKind::Char || range.max == 0xff;
        let mut n = match from_text && self.one_in(2) {
            true => *self.seed(|set| &set.sequences)?.choose(self.random)?,
            false => *self.seed(|set| &set.integers)?,
        };
        n.negative ^= range.kind == IntKind::Signed && self.one_in(4);
        let (up, by) = (self.one_in(2), u128::from(self.one_in(3)));
        Some(range.step(range.ordinal(n)?, up, by))
    }

    fn character(&mut self) -> u128 {
        let class = match self.random.random_range(0..16) {
            0..5 => 'a'..='z',
            5..9 => '0'..='9',
            9..11 => 'A'..='Z',
            11 => ' '..=' ',
            12..15 => '!'..='~',
            _ if self.one_in(2) => '\t'..='\r',
            _ => '\u{a0}'..='\u{3ff}',
        };
        self.random.random_range(class).into()
    }

    pub(super) fn float(&mut self, min: f64, max: f64, single: bool) -> f64 {
        let (tiny, huge) = match single {
            true => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
            false => (f64::MIN_POSITIVE, f64::MAX),
        };
        let special = [0.0, 1.0, 0.5, f64::INFINITY, f64::NAN, huge, tiny, tiny / 2.0];
        let sign = if self.one_in(3) { -1.0 } else { 1.0 };
        let drawn = match self.random.random_range(0..10) {
            _ if self.seeds.is_none() => None,
            0..2 => self.seed(|set| &set.floats).map(|x| x * sign),
            2 => self.seed(|set| &set.integers).map(|n| n.to_f64() * sign),
            3..5 => special.choose(self.random).map(|x| x * sign),
            5..7 => Some(f64::from(self.random.random_range(-40..=40)) / 4.0),
            7..9 => Some(
                sign * self.random.random::<f64>() * 10f64.powi(self.random.random_range(-3..9)),
            ),
            _ => None,
        };
        let drawn = drawn.unwrap_or_else(|| match single {
            true => f32::from_bits(self.random.random()).into(),
            false => f64::from_bits(self.random.random()),
        });
        let is_outside = drawn < min || drawn > max || drawn.is_nan();
        if is_outside && min.is_finite() && max.is_finite() {
            let share = self.random.random::<f64>();
            return fit_float(min * (1.0 - share) + max * share, min, max, single);
        }
        fit_float(drawn, min, max, single)
    }

    /// A run of items from a constant: a string, a slice, or a number written in decimal.
    pub(super) fn token(&mut self, item: ShapeId) -> Option<Vec<Value>> {
        let Shape::Int(range) = self.grammar[item] else { return None };
        let value = |n: Integer| range.ordinal(n).map(Value::Int);
        if (range.kind == IntKind::Char || range.max == 0xff)
            && self.seeds.is_some()
            && self.one_in(3)
        {
            let n = match self.one_in(2) {
                true => *self.seed(|set| &set.integers)?,
                false if self.one_in(2) => self.of_any_scale(8).into(),
                false => self.of_any_scale(70).into(),
            };
            return n.to_string().bytes().map(|digit| value(u128::from(digit).into())).collect();
        }
        self.seed(|set| &set.sequences)?.iter().map(|n| value(*n)).collect()
    }
}

/// The nearest value of a float's shape. There is one NaN, because a test can only spell one.
pub(crate) fn fit_float(x: f64, min: f64, max: f64, single: bool) -> f64 {
    let is_bounded = min.is_finite() || max.is_finite();
    match x {
        _ if x.is_nan() && !is_bounded => f64::NAN,
        _ if x.is_nan() => 0f64.clamp(min, max),
        _ if single => f64::from(x as f32).clamp(min, max),
        _ => x.clamp(min, max),
    }
}
