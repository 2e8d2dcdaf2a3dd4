//! Times from a stopwatch, exact to the millisecond.

use std::ops::{Add, AddAssign};

/// A length of time. In a sum, the seconds stop growing at `u64::MAX`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LapTime {
    seconds: u64,
    millis: u16,
}

impl LapTime {
    /// Creates a time, carrying whole seconds out of `millis`.
    pub fn new(seconds: u64, millis: u16) -> Self {
        let seconds = seconds.saturating_add((millis / 1000).into());
        Self { seconds, millis: millis % 1000 }
    }

    /// Returns the whole seconds.
    pub fn seconds(self) -> u64 {
        self.seconds
    }

    /// Returns the milliseconds beyond the whole seconds.
    pub fn millis(self) -> u16 {
        self.millis
    }
}

impl Add for LapTime {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.seconds.saturating_add(other.seconds), self.millis + other.millis)
    }
}

impl AddAssign for LapTime {
    fn add_assign(&mut self, other: Self) {
        self.seconds = self.seconds.saturating_add(other.seconds);
        self.millis += other.millis;
        if self.millis >= 1000 {
            self.millis -= 1000;
            self.seconds = self.seconds.saturating_add(1);
        }
    }
}
