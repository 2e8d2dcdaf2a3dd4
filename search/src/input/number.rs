//! Integers and floats as one kind of variable, which steps along its ordinals.

use serde::{Deserialize, Serialize};

use super::integer::{IntKind, IntRange};

/// The values that a float may take. NaN is included only if neither end is bounded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FloatRange {
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
    /// Whether the float is an `f32`.
    pub single: bool,
}

/// The values that a number of either kind may take.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Domain {
    Int(IntRange),
    Float(FloatRange),
}

/// A number in an input.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    /// The index of the number's word in the input.
    pub at: usize,
    pub domain: Domain,
}

pub(crate) fn float_of(word: u128) -> f64 {
    f64::from_bits(word as u64)
}

impl FloatRange {
    /// The word of the value in the range that is nearest to `x`. All NaNs of an `f32` become one,
    /// because their bits would not survive as an `f64`.
    pub(crate) fn word(&self, x: f64) -> u128 {
        let Self { min, max, single } = *self;
        let fitted = match x {
            _ if x.is_nan() && !min.is_finite() && !max.is_finite() => {
                if single {
                    f64::NAN
                } else {
                    x
                }
            }
            _ if x.is_nan() => 0f64.clamp(min, max),
            _ if single => f64::from(x as f32).clamp(min, max),
            _ => x.clamp(min, max),
        };
        fitted.to_bits().into()
    }
}

impl Domain {
    pub fn bits(&self) -> u32 {
        match self {
            Self::Int(range) => range.bits(),
            Self::Float(range) => {
                if range.single {
                    32
                } else {
                    64
                }
            }
        }
    }

    /// Whether the number is a character or a byte.
    pub fn is_text(&self) -> bool {
        matches!(self, Self::Int(range) if range.is_text())
    }

    pub fn is_char(&self) -> bool {
        matches!(self, Self::Int(range) if range.kind == IntKind::Char)
    }

    /// The bits that the code under test sees.
    pub fn pattern(&self, word: u128) -> u128 {
        match self {
            Self::Float(range) if range.single => (float_of(word) as f32).to_bits().into(),
            _ => word,
        }
    }

    /// Flips the bits of `mask` in the number's [pattern](Self::pattern), and fits the result into
    /// the range.
    #[inline]
    pub fn flipped(&self, word: u128, mask: u128) -> u128 {
        let pattern = self.pattern(word) ^ mask;
        match self {
            Self::Int(range) => range.fit(range.wrap(pattern)),
            Self::Float(range) if range.single => range.word(f32::from_bits(pattern as u32).into()),
            Self::Float(range) => range.word(float_of(pattern)),
        }
    }

    /// Maps a word to a `u128` that orders as the number does. Floats of one sign order as their
    /// bits do, so they have ordinals too.
    pub fn ordinal(&self, word: u128) -> u128 {
        match self {
            Self::Int(range) => range.flip(word),
            Self::Float(_) => match (self.pattern(word), 1 << (self.bits() - 1)) {
                (pattern, sign) if pattern & sign == 0 => pattern | sign,
                (pattern, sign) => 2 * sign - 1 - pattern,
            },
        }
    }

    /// Moves a word up or down by some ordinals, and stops at the end of the range.
    #[inline]
    pub fn step(&self, word: u128, up: bool, by: u128) -> u128 {
        let ordinal = self.ordinal(word);
        match self {
            Self::Int(range) => range.flip(range.step(ordinal, up, by)),
            Self::Float(_) => {
                let end = |x: f64| self.ordinal(x.to_bits().into());
                let moved =
                    if up { ordinal.saturating_add(by) } else { ordinal.saturating_sub(by) };
                let moved = moved.clamp(end(f64::NEG_INFINITY), end(f64::INFINITY));
                let sign = 1 << (self.bits() - 1);
                self.flipped(0, if moved & sign == 0 { 2 * sign - 1 - moved } else { moved ^ sign })
            }
        }
    }

    /// The number on a scale that is linear near zero and logarithmic far from it, so that all sizes are near each other.
    pub fn coordinate(&self, word: u128) -> f64 {
        match self {
            Self::Int(range) => range.integer(range.flip(word)).to_f64().asinh(),
            Self::Float(_) if float_of(word).is_nan() => 0.0,
            Self::Float(_) => float_of(word).clamp(-1e300, 1e300).asinh(),
        }
    }

    /// The word of the number that is nearest to a [coordinate](Self::coordinate).
    pub fn at(&self, coordinate: f64) -> u128 {
        let x = coordinate.sinh();
        match self {
            Self::Int(range) => {
                range.flip(range.step(range.zero(), x > 0.0, x.abs().round() as u128))
            }
            Self::Float(range) => range.word(x),
        }
    }

    /// Overwrites `neighbours` with the number plus and minus each power of ten that changes it. An
    /// integer takes no step above `largest`.
    pub fn decimal_neighbours(&self, word: u128, largest: u128, neighbours: &mut Vec<u128>) {
        neighbours.clear();
        match (self, float_of(word)) {
            (Self::Int(range), _) => {
                let steps = std::iter::successors(Some(1u128), |step| step.checked_mul(10));
                let steps = steps.take_while(|&step| step <= largest.min(range.max - range.min));
                neighbours
                    .extend(steps.flat_map(|by| [true, false].map(|up| self.step(word, up, by))));
            }
            (Self::Float(range), x) if x.is_finite() => {
                // A float steps at the digits that it has at its own size, and nears zero by
                // division.
                let size = x.abs().max(1.0).log10() as i32;
                let steps = (size - 15..=size + 2).map(|power| 10f64.powi(power));
                let moves = steps.flat_map(|by| [x + by, x - by]).chain([x / 1e3, x / 1e30, -x]);
                neighbours.extend(moves.map(|x| range.word(x)));
            }
            _ => {}
        }
        neighbours.retain(|&neighbour| neighbour != word);
    }
}

#[test]
fn floats_step_in_order_through_zero_and_stop_at_infinity() {
    for single in [false, true] {
        let domain =
            Domain::Float(FloatRange { min: f64::NEG_INFINITY, max: f64::INFINITY, single });
        let step = |x: f64, up, by| float_of(domain.step(x.to_bits().into(), up, by));
        assert_eq!(step(1.0, true, 1), if single { 1f32.next_up().into() } else { 1f64.next_up() });
        assert!(step(-1.0, true, 1) > -1.0 && step(0.0, false, 2) < 0.0);
        assert_eq!(step(-3.0, true, u128::MAX), f64::INFINITY);
    }
}
