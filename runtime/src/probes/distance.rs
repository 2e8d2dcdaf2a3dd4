//! Tracey's branch distance, with K = 1.

/// How far a run was from an outcome. Integers stay exact up to `u128::MAX`.
///
/// A float is split into its whole part and the rest, so that adding K never rounds a small
/// difference away.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Distance {
    pub(crate) whole: u128,
    /// The bits of a non-negative `f64`, which order as its values do.
    pub(crate) rest: u64,
}

impl Distance {
    /// The outcome was taken.
    pub const ZERO: Self = Self::exact(0);
    /// The least distance of an outcome that was not taken.
    pub const K: Self = Self::exact(1);

    #[inline]
    pub(crate) const fn exact(whole: u128) -> Self {
        Self { whole, rest: 0 }
    }

    /// The distance between two floats. NaN is infinitely far from everything.
    #[inline]
    pub(crate) fn between_floats(a: f64, b: f64) -> Self {
        let gap = if a == b { 0.0 } else { (a - b).abs() };
        // Converting to 128 bits, and taking a fraction, are each a call of a library.
        if gap < i64::MAX as f64 {
            let whole = gap as i64;
            return Self { whole: whole as u128, rest: (gap - whole as f64).to_bits() };
        }
        let gap = if gap.is_nan() { f64::INFINITY } else { gap };
        // Past the exact range, the rest carries the whole value and so keeps the order.
        let rest = if gap < u128::MAX as f64 { gap.fract() } else { gap };
        Self { whole: gap as u128, rest: rest.to_bits() }
    }

    /// The distance to meeting both conditions.
    #[inline]
    pub fn and(self, other: Self) -> Self {
        let whole = self.whole.saturating_add(other.whole);
        if other.rest == 0 {
            return Self { whole, rest: self.rest };
        }
        let rest = f64::from_bits(self.rest) + f64::from_bits(other.rest);
        let carry = (1.0..2.0).contains(&rest);
        Self {
            whole: whole.saturating_add(carry.into()),
            rest: if carry { rest - 1.0 } else { rest }.to_bits(),
        }
    }

    /// The distance to meeting either condition.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        self.min(other)
    }

    /// Adds K to a difference, unless there is none.
    #[inline]
    pub(crate) fn unless_equal(self) -> Self {
        if self == Self::ZERO { self } else { self.and(Self::K) }
    }

    pub(crate) fn to_f64(self) -> f64 {
        let rest = f64::from_bits(self.rest);
        if rest >= u128::MAX as f64 { rest } else { self.whole as f64 + rest }
    }
}
