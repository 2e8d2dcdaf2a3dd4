use std::fmt;
use std::io::{self, BufRead, Read};

pub struct Pair(pub u8, pub bool);

impl fmt::Display for Pair {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}", self.0)?;
        f.write_str(")")
    }
}

pub fn slurp(mut source: impl Read) -> io::Result<usize> {
    let mut bytes = Vec::new();
    source.read_to_end(&mut bytes)?;
    Ok(bytes.len())
}

pub fn first_byte(source: &mut dyn BufRead) -> io::Result<Option<u8>> {
    Ok(source.fill_buf()?.first().copied())
}

pub fn banner<W: io::Write>(out: &mut W) -> io::Result<()> {
    out.write_all(b"top")?;
    out.write_all(b"bottom")?;
    Ok(())
}

pub fn label(out: &mut impl fmt::Write) -> fmt::Result {
    out.write_str("key")?;
    out.write_char('=')?;
    Ok(())
}

pub trait Shape {
    fn corners(&self) -> u8;
}

pub struct Circle;
pub struct Square;

impl Shape for Circle {
    fn corners(&self) -> u8 {
        0
    }
}

impl Shape for Square {
    fn corners(&self) -> u8 {
        4
    }
}

pub fn is_round(shape: &dyn Shape) -> &'static str {
    if shape.corners() == 0 { "round" } else { "not" }
}

pub fn keeps(test: fn(&str) -> bool) -> u8 {
    if test("word") { 1 } else { 0 }
}
