use std::fmt;
use std::io::{self, Write};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cents(pub u8);

impl std::ops::Add for Cents {
    type Output = Option<Self>;

    fn add(self, other: Self) -> Self::Output {
        Some(Self(self.0.checked_add(other.0)?))
    }
}

impl fmt::Display for Cents {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() { write!(f, "{} cents", self.0) } else { write!(f, "{}c", self.0) }
    }
}

impl std::str::FromStr for Cents {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        if text == "free" { Ok(Self(0)) } else { Err(()) }
    }
}

pub trait Sign {
    fn is_below_zero(&self) -> bool;

    fn sign(&self) -> char {
        if self.is_below_zero() { '-' } else { '+' }
    }
}

impl Sign for i16 {
    fn is_below_zero(&self) -> bool {
        *self < 0
    }
}

pub fn through_an_object(number: &dyn Sign) -> char {
    number.sign()
}

pub struct Ring<T, const N: usize>([Option<T>; N]);

impl<T: Copy + PartialEq, const N: usize> Ring<T, N> {
    pub fn filled(item: T) -> Self {
        Self([Some(item); N])
    }

    pub fn starts_with(&self, item: T) -> bool {
        self.0[0] == Some(item)
    }
}

pub fn count(names: impl IntoIterator<Item = u8>, keep: impl Fn(&u8) -> bool) -> usize {
    let mut kept = 0;
    for name in names {
        kept += if keep(&name) { 1 } else { 0 };
    }
    kept
}

pub fn greet<W: Write>(out: &mut W, times: u8) -> io::Result<()> {
    out.write_all(&b"hi ".repeat(times.into()))?;
    Ok(())
}

pub fn evens(from: u8) -> impl Iterator<Item = u8> {
    (from..4).filter(|n| n % 2 == 0)
}

pub async fn later(n: u8) -> bool {
    std::future::ready(n).await > 9
}
