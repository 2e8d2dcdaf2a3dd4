//! Integers of every width and sign as one kind of value.
//!
//! An *ordinal* is a `u128` that orders as the integer does: a signed integer has its top bit
//! flipped. So one piece of code steps, clamps and shrinks them all, exactly.

use serde::{Deserialize, Serialize};

const SIGN: u128 = 1 << 127;
const SURROGATES: std::ops::RangeInclusive<u128> = 0xd800..=0xdfff;

/// An integer of no particular type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Integer {
    /// Whether the integer is below zero.
    pub negative: bool,
    /// The absolute value.
    pub magnitude: u128,
}

impl From<u128> for Integer {
    fn from(magnitude: u128) -> Self {
        Self { negative: false, magnitude }
    }
}

impl From<i128> for Integer {
    fn from(n: i128) -> Self {
        Self { negative: n < 0, magnitude: n.unsigned_abs() }
    }
}

impl std::fmt::Display for Integer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", if self.negative { "-" } else { "" }, self.magnitude)
    }
}

impl Integer {
    /// The integer in two's complement.
    pub(crate) fn word(self) -> u128 {
        if self.negative { self.magnitude.wrapping_neg() } else { self.magnitude }
    }

    /// Appends the integer in decimal, a word for each character.
    pub(crate) fn spell(self, words: &mut Vec<u128>) {
        words.extend(self.negative.then_some(u128::from('-')));
        let start = words.len();
        let mut rest = self.magnitude;
        while rest > 0 || words.len() == start {
            // Dividing a `u128` is slow.
            let tens = u64::try_from(rest).map_or_else(|_| rest / 10, |small| (small / 10).into());
            words.push(u128::from('0') + (rest - 10 * tens));
            rest = tens;
        }
        words[start..].reverse();
    }

    pub(crate) fn to_f64(self) -> f64 {
        self.magnitude as f64 * if self.negative { -1.0 } else { 1.0 }
    }
}

/// How ordinals are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IntKind {
    /// A signed integer.
    Signed,
    /// An unsigned integer, or a `bool`.
    Unsigned,
    /// A code point that is not a surrogate.
    Char,
}

/// The values that an integer may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IntRange {
    /// How the range's ordinals are read.
    pub kind: IntKind,
    /// The least ordinal.
    pub min: u128,
    /// The greatest ordinal.
    pub max: u128,
}

impl IntRange {
    /// Every character.
    pub const CHAR: Self = Self { kind: IntKind::Char, min: 0, max: char::MAX as u128 };

    /// Every integer of a width.
    pub fn of(signed: bool, bits: u32) -> Self {
        let span = u128::MAX >> (128 - bits);
        match signed {
            true => Self { kind: IntKind::Signed, min: SIGN - span / 2 - 1, max: SIGN + span / 2 },
            false => Self { kind: IntKind::Unsigned, min: 0, max: span },
        }
    }

    /// The ordinal of an integer, if it is in the range.
    pub fn ordinal(&self, n: Integer) -> Option<u128> {
        let ordinal = match n.negative {
            true => self.zero().checked_sub(n.magnitude)?,
            false => self.zero().checked_add(n.magnitude)?,
        };
        (self.clamp(ordinal) == ordinal).then_some(ordinal)
    }

    /// The integer that an ordinal stands for.
    pub fn integer(&self, ordinal: u128) -> Integer {
        Integer { negative: ordinal < self.zero(), magnitude: ordinal.abs_diff(self.zero()) }
    }

    /// Converts an ordinal to two's complement, or back.
    pub(crate) fn flip(&self, word: u128) -> u128 {
        word ^ self.zero()
    }

    /// The nearest word in the range.
    #[inline]
    pub(crate) fn fit(&self, word: u128) -> u128 {
        self.flip(self.clamp(self.flip(word)))
    }

    /// Extends the sign of a word whose top bit within the range's width may have changed.
    pub(crate) fn wrap(&self, word: u128) -> u128 {
        let unused = if self.kind == IntKind::Signed && self.min < SIGN {
            128 - self.bits().max(1)
        } else {
            0
        };
        ((word as i128) << unused >> unused) as u128
    }

    /// Whether the range holds characters or bytes.
    pub(crate) fn is_text(&self) -> bool {
        self.kind == IntKind::Char || self.max == 0xff
    }

    pub(crate) fn zero(&self) -> u128 {
        if self.kind == IntKind::Signed { SIGN } else { 0 }
    }

    pub(crate) fn clamp(&self, ordinal: u128) -> u128 {
        match ordinal.max(self.min).min(self.max) {
            gap if self.kind == IntKind::Char && SURROGATES.contains(&gap) => {
                let below = SURROGATES.start() - 1;
                let above = SURROGATES.end() + 1;
                if above <= self.max && (gap >= 0xdc00 || below < self.min) { above } else { below }
            }
            valid => valid,
        }
    }

    pub(crate) fn step(&self, ordinal: u128, up: bool, by: u128) -> u128 {
        self.clamp(if up { ordinal.saturating_add(by) } else { ordinal.saturating_sub(by) })
    }

    /// Steps a word of a range that has no gap, as [`step`](Self::step) does its ordinal.
    #[inline]
    pub(crate) fn stepper(&self, word: u128, up: bool) -> impl Fn(u128) -> u128 + use<> {
        let ordinal = self.clamp(self.flip(word));
        let word = self.flip(ordinal);
        let room = if up { self.max - ordinal } else { ordinal - self.min };
        move |by| if up { word.wrapping_add(by.min(room)) } else { word.wrapping_sub(by.min(room)) }
    }

    /// The number of bits that span the range.
    pub(crate) fn bits(&self) -> u32 {
        128 - (self.max - self.min).leading_zeros()
    }

    /// The simplest value: zero or the letter `a`, or else the value in the range that is nearest.
    pub(crate) fn origin(&self) -> u128 {
        self.clamp(if self.kind == IntKind::Char { 'a' as u128 } else { self.zero() })
    }

    /// The values that read best in a test, best first.
    pub(crate) fn simple_values(&self) -> Vec<u128> {
        let values: Vec<u128> = match self.kind {
            IntKind::Char => "abc012AB .-é".chars().map(u128::from).collect(),
            _ => (0..4).map(|offset| self.step(self.origin(), true, offset)).collect(),
        };
        values.into_iter().filter(|&value| self.clamp(value) == value).collect()
    }

    /// How far shrinking can move a value towards the origin. A character that reads well stays
    /// put.
    pub(crate) fn room(&self, ordinal: u128) -> u128 {
        let reads_well = self.kind == IntKind::Char && self.simple_values().contains(&ordinal);
        if reads_well { 0 } else { ordinal.abs_diff(self.origin()) }
    }

    pub(crate) fn towards_origin(&self, ordinal: u128, by: u128) -> u128 {
        self.step(ordinal, ordinal < self.origin(), by)
    }
}

#[test]
fn a_stepper_steps_as_ordinals_do() {
    for range in [IntRange::of(true, 8), IntRange::of(false, 8), IntRange::of(true, 128)] {
        let ordinals = [range.min, range.min + 3, range.origin(), range.max - 1, range.max];
        for (ordinal, up) in ordinals.into_iter().flat_map(|it| [(it, false), (it, true)]) {
            for by in [0, 1, 2, 200, u128::MAX] {
                let stepped = range.stepper(range.flip(ordinal), up)(by);
                assert_eq!(range.flip(stepped), range.step(ordinal, up, by));
            }
        }
    }
}
