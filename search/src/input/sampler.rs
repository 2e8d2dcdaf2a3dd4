//! Draws random inputs.

use rand::RngExt as _;

use super::constants::Constants;
use super::grammar::{Grammar, Input, Shape, ShapeId};
use super::integer::{IntKind, IntRange, Integer};
use super::number::{Domain, FloatRange};
use super::parsed::{ParsedInput, Part};
use crate::random::{Random, RngExt};

/// Inside this many declared shapes, a random value takes the shortest way to end. Deeper values
/// come about by mutation.
const DRAWN_NESTING: u32 = 3;

/// Draws and mutates the inputs of one target.
pub(crate) struct Sampler<'a> {
    pub grammar: &'a Grammar,
    pub root: ShapeId,
    pub random: &'a mut Random,
    /// The sets of constants to draw from. With `None`, numbers are drawn uniformly.
    pub seeds: Option<[&'a Constants; 4]>,
    /// Parts of earlier inputs to reuse, sorted by their shapes.
    pub fragments: &'a [(ShapeId, Input)],
    pub scratch: &'a mut Scratch,
}

/// Buffers that are reused, so that a mutation allocates nothing.
#[derive(Default)]
pub(crate) struct Scratch {
    pub(super) words: Input,
    pub(super) parsed: ParsedInput,
    /// The number of declared shapes around the value that is being drawn.
    nesting: u32,
}

impl<'a> Sampler<'a> {
    /// Overwrites `input` with a random input.
    pub fn draw(&mut self, input: &mut Input) {
        input.clear();
        self.scratch.nesting = 0;
        self.value(self.root, 0, input);
    }

    /// Makes the next values fit into `part`. They can always be a level deeper than it.
    pub(super) fn enter(&mut self, part: Part) {
        self.scratch.nesting = part.nesting.min(DRAWN_NESTING - 1);
    }

    fn is_deep(&self) -> bool {
        self.scratch.nesting >= DRAWN_NESTING
    }

    /// Overwrites `input` with a random input whose integers are at or beside their limits, where
    /// overflows are.
    pub fn draw_extreme(&mut self, input: &mut Input) {
        self.draw(input);
        if self.seeds.is_some() {
            let mut parsed = std::mem::take(&mut self.scratch.parsed);
            parsed.set(self.grammar, self.root, input);
            for variable in parsed.variables(self.grammar) {
                if let Domain::Int(range) = variable.domain {
                    input[variable.at] = range.flip(self.limit(&range));
                }
            }
            self.scratch.parsed = parsed;
        }
    }

    /// Appends a random value. A list inside `depth` other lists is kept shorter, or sizes would
    /// multiply.
    pub(super) fn value(&mut self, shape: ShapeId, depth: u32, words: &mut Input) {
        match &self.grammar[shape] {
            Shape::Int(range) => words.push(range.flip(self.integer(range))),
            Shape::Float(range) => words.push(self.float(range)),
            _ if self.reuse(shape, words) => {}
            &Shape::List { item, min, max } => {
                let start = words.len();
                words.push(0);
                let drawn =
                    if self.random.one_in(3) { self.token(item, words).min(max) } else { 0 };
                words.truncate(start + 1 + drawn);
                let usual = match self.grammar[item] {
                    _ if self.is_deep() && self.grammar.height(item) > 0 => 0,
                    // Lists of calls nest, and each call may fail, so they start short and grow by mutation.
                    Shape::Variants(_) if !self.random.one_in(4) => 2 >> depth.min(2),
                    _ if depth == 0 && self.random.one_in(8) => 64,
                    _ => 8 >> depth.min(2),
                };
                let len =
                    if drawn == 0 { self.random.below(usual + 1) } else { drawn }.clamp(min, max);
                words[start] = len as u128;
                (drawn..len).for_each(|_| self.value(item, depth + 1, words));
            }
            Shape::Record(fields) => {
                let level = u32::from(self.grammar.is_declared(shape));
                self.scratch.nesting += level;
                fields.iter().for_each(|&field| self.value(field, depth, words));
                self.scratch.nesting -= level;
            }
            Shape::Variants(shapes) => {
                let mut index = self.random.below(shapes.len());
                while self.is_deep()
                    && self.grammar.height(shapes[index]) > self.grammar.height(shape)
                {
                    index = self.random.below(shapes.len());
                }
                words.push(index as u128);
                self.value(shapes[index], depth, words);
            }
        }
    }

    /// Now and then appends a fragment, such as a string that parses. Returns whether it did.
    fn reuse(&mut self, shape: ShapeId, words: &mut Input) -> bool {
        let part = (!self.fragments.is_empty() && self.random.one_in(3))
            .then(|| self.fragment(shape))
            .flatten();
        part.inspect(|part| words.extend_from_slice(part)).is_some()
    }

    pub(super) fn fragment(&mut self, shape: ShapeId) -> Option<&'a [u128]> {
        let start = self.fragments.partition_point(|(known, _)| *known < shape);
        let end = self.fragments.partition_point(|(known, _)| *known <= shape);
        self.random.pick(&self.fragments[start..end]).map(|(_, part)| &part[..])
    }

    /// Picks one of the constants that `kind` selects. The newest constants are likelier.
    fn seed<T>(&mut self, kind: impl Fn(&'a Constants) -> &'a [T]) -> Option<&'a T> {
        let sets = self.seeds?;
        let first = self.random.below(4);
        let list = (first..first + 4).map(|at| kind(sets[at % 4])).find(|list| !list.is_empty())?;
        let recent = if self.random.one_in(3) { list.len().saturating_sub(8) } else { 0 };
        self.random.pick(&list[recent..])
    }

    /// Draws an integer, as an ordinal of its range.
    pub(super) fn integer(&mut self, range: &IntRange) -> u128 {
        let from_origin =
            |up: bool, by| Some(range.step(range.origin(), up || range.origin() == range.min, by));
        let drawn = match self.random.below(10) {
            _ if self.seeds.is_none() || range.bits() < 4 => None,
            0..3 => self.seeded_integer(range),
            3..9 if range.kind == IntKind::Char => range.ordinal(self.character().into()),
            3..5 if range.is_text() && self.random.one_in(2) => {
                range.ordinal(self.character().into())
            }
            3..6 => from_origin(!self.random.one_in(4), self.random.below(13) as u128),
            6..8 => from_origin(self.random.one_in(2), self.random.of_any_scale(range.bits())),
            8 => Some(self.limit(range)),
            _ => None,
        };
        drawn.unwrap_or_else(|| {
            range.clamp(match u64::try_from(range.max - range.min) {
                Ok(span) => range.min + u128::from(self.random.random_range(0..=span)),
                Err(_) => self.random.random_range(range.min..=range.max),
            })
        })
    }

    fn limit(&mut self, range: &IntRange) -> u128 {
        match self.random.below(6) {
            0 => range.min,
            1 | 2 => range.max,
            3 => range.origin(),
            4 => range.step(range.max, false, 1),
            _ => range.step(range.min, true, 1),
        }
    }

    /// Draws a constant, its negation, or a neighbour, since a comparison has a boundary on each
    /// side.
    fn seeded_integer(&mut self, range: &IntRange) -> Option<u128> {
        let mut n = match range.is_text() && self.random.one_in(2) {
            true => {
                let text = self.seed(|set| &set.sequences)?;
                *self.random.pick(text)?
            }
            false => *self.seed(|set| &set.integers)?,
        };
        n.negative ^= range.kind == IntKind::Signed && self.random.one_in(4);
        let up = self.random.one_in(2);
        let by = u128::from(self.random.one_in(3));
        Some(range.step(range.ordinal(n)?, up, by))
    }

    fn character(&mut self) -> u128 {
        let (first, last) = match self.random.below(16) {
            0..5 => ('a', 'z'),
            5..9 => ('0', '9'),
            9..11 => ('A', 'Z'),
            11 => (' ', ' '),
            12..15 => ('!', '~'),
            _ if self.random.one_in(2) => ('\t', '\r'),
            _ => ('\u{a0}', '\u{3ff}'),
        };
        (first as usize + self.random.below(last as usize - first as usize + 1)) as u128
    }

    /// Draws a float, as a word.
    pub(super) fn float(&mut self, range: &FloatRange) -> u128 {
        let FloatRange { min, max, single } = *range;
        let (tiny, huge) = match single {
            true => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
            false => (f64::MIN_POSITIVE, f64::MAX),
        };
        let special = [0.0, 1.0, 0.5, f64::INFINITY, f64::NAN, huge, tiny, tiny / 2.0];
        let sign = if self.random.one_in(3) { -1.0 } else { 1.0 };
        let drawn = match self.random.below(10) {
            _ if self.seeds.is_none() => None,
            0..2 => self.seed(|set| &set.floats).map(|x| x * sign),
            2 if self.random.one_in(2) => self.seed(|set| &set.integers).map(|n| n.to_f64() * sign),
            // Numerical code often writes a float as its bits, or as the high half of them.
            2 => self.seed(|set| &set.integers).map(|n| match u32::try_from(n.magnitude) {
                Ok(bits) if single => f64::from(f32::from_bits(bits)) * sign,
                Ok(high) => f64::from_bits(u64::from(high) << 32) * sign,
                Err(_) => f64::from_bits(n.magnitude as u64) * sign,
            }),
            3..5 => self.random.pick(&special).map(|x| x * sign),
            5..7 => Some((self.random.below(81) as f64 - 40.0) / 4.0),
            7..9 => Some(
                sign * self.random.random::<f64>() * 10f64.powi(self.random.below(12) as i32 - 3),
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
            return range.word(min * (1.0 - share) + max * share);
        }
        range.word(drawn)
    }

    /// Appends the items of a constant: a string, a slice, or a number written in decimal. Returns
    /// the number of items.
    pub(super) fn token(&mut self, item: ShapeId, words: &mut Input) -> usize {
        let Shape::Int(range) = &self.grammar[item] else { return 0 };
        let start = words.len();
        if range.is_text() && self.seeds.is_some() && self.random.one_in(3) {
            let n = match self.random.below(4) {
                0 => self.random.of_any_scale(8).into(),
                1 => self.random.of_any_scale(70).into(),
                _ => self.seed(|set| &set.integers).copied().unwrap_or(Integer::from(0u128)),
            };
            n.spell(words);
        } else if let Some(items) = self.seed(|set| &set.sequences) {
            words.extend(items.iter().map(|n| n.word()));
        }
        if !words[start..].iter().all(|&word| range.fit(word) == word) {
            words.truncate(start);
        }
        words.len() - start
    }

    /// Picks a part of the donor that has the same shape as `part`, and returns its words.
    pub(super) fn like<'d>(&mut self, part: Part, donor: &'d ParsedInput) -> Option<&'d [u128]> {
        let (before, after) = donor.parts.split_at(self.random.below(donor.parts.len()));
        let found = after.iter().chain(before).find(|other| other.shape == part.shape)?;
        Some(&donor.words[found.start..found.end])
    }
}
