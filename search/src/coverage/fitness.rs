//! Branch distance, and fitness as approach level with branch distance.
//!
//! Fitness is reported as level + d/(d+1), but ranked as the pair (level, exact d): in an `f64`,
//! d/(d+1) cannot tell d from d + 1 near 10⁹, so an ordinary `i32` search would be on a plateau.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Branch distance: how far a run was from an outcome. It is zero only if the run took the outcome,
/// and never negative or NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Distance {
    whole: u128,
    /// The bits of the fraction as an `f64`. For a distance above `u128::MAX`, the bits of the
    /// whole value.
    rest: u64,
}

impl Distance {
    /// The outcome was taken.
    pub const ZERO: Self = Self::new(0, 0);
    /// The outcome was taken, but by a run that failed. This is nearer than any miss.
    pub const FAILED: Self = Self::new(0, 1);
    /// The least distance of a miss.
    pub const K: Self = Self::new(1, 0);
    /// The distance of an arm whose `match` was reached. Any measured distance replaces it.
    pub(crate) const UNMEASURED: Self = Self::new(u128::MAX, u64::MAX - 1);
    /// The distance of a branch whose site no run has reached.
    pub const UNREACHED: Self = Self::new(u128::MAX, u64::MAX);

    /// Makes a distance from its whole part, and the bits of the rest as an `f64`.
    #[inline]
    pub const fn new(whole: u128, rest: u64) -> Self {
        Self { whole, rest }
    }

    /// The whole part, and the bits of the rest, as [`new`](Self::new) takes them.
    pub fn parts(self) -> (u128, u64) {
        (self.whole, self.rest)
    }

    #[inline]
    pub(crate) fn whole(self) -> u128 {
        self.whole
    }

    /// The distance rounded up to a whole number.
    pub(crate) fn ceiling(self) -> u128 {
        self.whole.saturating_add((self.rest != 0).into())
    }

    /// The sum of two distances. It saturates.
    pub(crate) fn plus(self, other: Self) -> Self {
        let rest = f64::from_bits(self.rest) + f64::from_bits(other.rest);
        let carry = (1.0..2.0).contains(&rest);
        let whole = self.whole.saturating_add(other.whole).saturating_add(carry.into());
        Self::new(whole, if carry { rest - 1.0 } else { rest }.to_bits())
    }

    /// The distance as the nearest float.
    pub fn to_f64(self) -> f64 {
        let rest = f64::from_bits(self.rest);
        if rest >= u128::MAX as f64 { rest } else { self.whole as f64 + rest }
    }

    /// Maps the distance d to d/(d+1), and keeps that below one.
    pub fn normalised(self) -> f64 {
        (self.to_f64() / (self.to_f64() + 1.0)).min(1.0 - f64::EPSILON)
    }

    /// Whether this distance is less than `other` by enough to count as progress: about an eighth.
    pub(crate) fn clearly_beats(self, other: Self) -> bool {
        let scale = |d: Self| Self::new(d.whole.saturating_sub(1), d.rest).to_f64().to_bits() >> 49;
        self < other && (self < Self::K || other >= Self::UNMEASURED || scale(self) < scale(other))
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.to_f64() {
            large if large >= 1e15 => write!(f, "{large:.2e}"),
            small => write!(f, "{}", (small * 1e6).round() / 1e6),
        }
    }
}

/// How near a run came to a goal. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fitness {
    /// The approach level: the number of control dependences between the place where the run turned
    /// away and the goal.
    pub level: u32,
    /// The branch distance at the place where the run turned away.
    pub distance: Distance,
}

impl Fitness {
    pub(crate) const WORST: Self = Self { level: u32::MAX, distance: Distance::UNREACHED };

    /// Whether the goal was taken, even by a run that then failed.
    pub fn is_zero(self) -> bool {
        self.level == 0 && self.distance < Distance::K
    }
}
