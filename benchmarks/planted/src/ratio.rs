//! Ratios that keep the terms they were given but compare by value.

use std::hash::{Hash, Hasher};

/// A ratio of two integers; `2:4` equals `1:2`.
#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    top: i64,
    bottom: i64,
}

impl Ratio {
    /// Creates `top:bottom`, unless `bottom` is zero.
    pub fn new(top: i32, bottom: i32) -> Option<Self> {
        (bottom != 0).then_some(Self { top: top.into(), bottom: bottom.into() })
    }

    /// Tells whether the value is a whole number.
    pub fn is_whole(&self) -> bool {
        self.top % self.bottom == 0
    }
}

impl PartialEq for Ratio {
    fn eq(&self, other: &Self) -> bool {
        self.top * other.bottom == other.top * self.bottom
    }
}

impl Eq for Ratio {}

impl Hash for Ratio {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let divisor = gcd(self.top, self.bottom) * self.bottom.signum();
        (self.top / divisor, self.bottom / divisor).hash(state);
    }
}

fn gcd(mut a: i64, mut b: i64) -> i64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a.abs()
}
