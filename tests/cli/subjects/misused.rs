//! Each function fails, but only if its caller misuses it.

pub trait Cursor {
    /// The other text must be a part of this one.
    fn offset(&self, part: &str) -> usize;
}

impl Cursor for String {
    fn offset(&self, part: &str) -> usize {
        self.len() - part.len()
    }
}

#[derive(Default)]
pub struct Printer(usize);

impl Printer {
    pub fn begin_list(&mut self) {
        self.0 += 1;
    }

    pub fn end_list(&mut self) -> Result<usize, String> {
        self.0 -= 1;
        Ok(self.0)
    }
}

pub struct Finder(usize);

impl Finder {
    pub fn new(needle: &[u8]) -> Self {
        Self(needle.len())
    }

    pub fn last(&self, needle: &[u8]) -> Option<u8> {
        Some(needle[self.0.checked_sub(1)?])
    }
}

#[derive(Default)]
pub struct Splitter(usize);

impl Splitter {
    pub fn decode(&mut self, buffer: &mut Vec<u8>) -> Option<usize> {
        let found = buffer[self.0..].iter().position(|byte| *byte == b'\n');
        self.0 = buffer.len();
        found
    }
}

pub struct Frame(isize);

impl Frame {
    pub fn with_padding(padding: isize) -> Self {
        Self(padding)
    }

    pub fn encode(&self) -> Result<isize, String> {
        Ok(self.0 + 4)
    }
}

pub fn port(literal: &'static str) -> Result<u16, String> {
    Ok(literal.parse().expect("a port is a number"))
}

pub struct Scanner(String, usize);

impl Scanner {
    pub fn within(text: &str, part: std::ops::Range<usize>) -> Self {
        Self(text.into(), part.end)
    }

    pub fn last(&self) -> Option<u8> {
        Some(self.0.as_bytes()[self.1.checked_sub(1)?])
    }
}

pub fn exabytes(count: impl Into<u64>) -> u64 {
    count.into() * 1_000_000_000_000_000_000
}

pub fn bit(input: (u8, usize)) -> Result<bool, String> {
    Ok(input.0 << input.1 >= 128)
}

pub struct Remark(String, usize);

impl Remark {
    /// The column must be in the line.
    pub fn at(line: &str, column: u8) -> Self {
        Self(line.into(), column.into())
    }
}

impl std::fmt::Display for Remark {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(to, "{}", self.0.as_bytes()[self.1])
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wrapping {
    Checked,
    Lenient,
    Bare,
    Framed,
    Padded,
}

impl Wrapping {
    pub fn to_code(self) -> u8 {
        match self {
            Self::Checked | Self::Lenient => 0,
            Self::Bare => 1,
            Self::Framed => 2,
            Self::Padded => 3,
        }
    }

    pub fn from_code(code: u8) -> Self {
        [Self::Checked, Self::Bare, Self::Framed, Self::Padded][usize::from(code % 4)]
    }
}

pub struct Timer(std::time::Duration);

impl Timer {
    pub fn every(period: std::time::Duration) -> Self {
        Self(period)
    }

    pub fn next(&self) -> Option<std::time::SystemTime> {
        Some(std::time::UNIX_EPOCH + self.0)
    }
}
