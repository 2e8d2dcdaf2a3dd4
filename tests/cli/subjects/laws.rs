//! Each module breaks one law, unless it is inside `sound`.

pub mod hash {
    use std::hash::{Hash, Hasher};

    #[derive(Debug)]
    pub struct Angle(pub u16);

    impl PartialEq for Angle {
        fn eq(&self, other: &Self) -> bool {
            self.0 % 360 == other.0 % 360
        }
    }

    impl Eq for Angle {}

    impl Hash for Angle {
        fn hash<H: Hasher>(&self, state: &mut H) {
            self.0.hash(state)
        }
    }
}

pub mod clone {
    #[derive(Debug, PartialEq)]
    pub struct Cursor(pub u8, pub u8);

    impl Clone for Cursor {
        fn clone(&self) -> Self {
            Self(self.0, self.1.min(200))
        }
    }
}

pub mod nth {
    pub struct Countdown(pub u8);

    impl Iterator for Countdown {
        type Item = u8;

        fn next(&mut self) -> Option<u8> {
            self.0 = self.0.checked_sub(1)?;
            Some(self.0)
        }

        fn nth(&mut self, skipped: usize) -> Option<u8> {
            self.0 = self.0.saturating_sub(skipped.min(2) as u8);
            self.next()
        }
    }
}

pub mod write {
    use std::io::{Result, Write};

    pub struct Upper<W>(pub W);

    impl<W: Write> Write for Upper<W> {
        fn write(&mut self, bytes: &[u8]) -> Result<usize> {
            self.0.write(&bytes.to_ascii_uppercase()).map(|_| bytes.len())
        }

        fn flush(&mut self) -> Result<()> {
            self.0.flush()
        }
    }
}

pub mod text {
    #[derive(Debug, PartialEq)]
    pub struct Level(pub u8);

    impl std::fmt::Display for Level {
        fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            if self.0 == 77 { write!(out, "top") } else { write!(out, "{}", self.0) }
        }
    }

    impl std::str::FromStr for Level {
        type Err = std::num::ParseIntError;

        fn from_str(text: &str) -> Result<Self, Self::Err> {
            text.parse().map(Self)
        }
    }
}

pub mod assign {
    #[derive(Debug, PartialEq)]
    pub struct Volume(pub u8);

    impl std::ops::Add for Volume {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self(self.0.saturating_add(other.0))
        }
    }

    impl std::ops::AddAssign for Volume {
        fn add_assign(&mut self, other: Self) {
            self.0 = self.0.saturating_add(if other.0 == 99 { 0 } else { other.0 })
        }
    }
}

pub mod nesting {
    pub fn depth(text: &str) -> Option<usize> {
        match text.strip_prefix('[') {
            Some(rest) => Some(depth(rest)? + 1),
            None => text.is_empty().then_some(0),
        }
    }
}

pub mod sound {
    /// NaN is not equal to itself, and its text does not parse as it.
    #[derive(Clone, Debug, PartialEq, PartialOrd)]
    pub struct Weight(pub f64);

    impl std::fmt::Display for Weight {
        fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(out, "{}", self.0)
        }
    }

    impl std::str::FromStr for Weight {
        type Err = std::num::ParseFloatError;

        fn from_str(text: &str) -> Result<Self, Self::Err> {
            text.parse().map(Self)
        }
    }

    /// Lossy for the largest number.
    pub fn pack(number: u8) -> u16 {
        number.min(254).into()
    }

    pub fn unpack(number: u16) -> u8 {
        number as u8
    }

    // These two are named as a pair, but were never meant as one.
    pub fn encode(number: u32) -> u64 {
        u64::from(number) + 7
    }

    pub fn decode(number: u64) -> u32 {
        number.count_ones()
    }
}
