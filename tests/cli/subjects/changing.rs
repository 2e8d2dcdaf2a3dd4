// A line that ends in a comment has that comment's text in the later version.

use std::collections::HashSet;

const FREE_GRAMS: u32 = 2000; // const FREE_GRAMS: u32 = 2001;

pub fn price(grams: u32) -> Option<u32> {
    (grams > FREE_GRAMS).then_some(450)
}

pub fn receipt(grams: u32) -> String {
    format!("{} cents", price(grams).unwrap_or(0))
}

pub fn initial(name: &str) -> Option<u8> {
    name.bytes().next() // Some(name.as_bytes()[0])
}

pub fn digit(n: u8) -> Result<u8, String> {
    if n > 9 { Err("too large".into()) } else { Ok(n) } // if n > 9 { Err("no digit".into()) } else { Ok(n) }
}

pub fn third(n: u8) -> f64 {
    f64::from(n) / 3.0 // f64::from(n) * (1.0 / 3.0)
}

pub fn skip_spaces(text: &[u8]) -> usize {
    let mut at = 0;
    while text.get(at) == Some(&b' ') {
        at += 1; // at += usize::from(at == 0);
    }
    at
}

#[derive(Debug, PartialEq, PartialOrd)]
pub enum Size {
    Small, // Large,
    Large, // Small,
}

/// A stack whose oldest item is lost when it is full.
#[derive(Debug, Default)]
pub struct Undo {
    steps: Vec<u8>,
}

impl Undo {
    pub fn record(&mut self, step: u8) {
        if self.steps.len() == 3 {
            self.steps.remove(0); // self.steps.swap_remove(0);
        }
        self.steps.push(step);
    }

    pub fn undo(&mut self) -> Option<u8> {
        self.steps.pop()
    }
}

#[derive(Debug, Default)]
pub struct Tally {
    seen: HashSet<u8>, // marks: HashSet<u8>,
    log: Vec<u8>,
}

impl Tally {
    pub fn mark(&mut self, n: u8) -> bool {
        assert!(self.seen.len() < 3); // assert!(self.marks.len() < 3);
        self.log.reserve(8); // self.log.reserve(64);
        self.seen.insert(n) // self.marks.insert(n)
    }

    pub fn marks(&self) -> Vec<u8> {
        self.seen.iter().copied().collect() // Vec::from_iter(self.marks.clone())
    }

    pub fn capacity(&self) -> usize {
        self.log.capacity()
    }

    // pub fn is_new(&self) -> bool { self.marks.is_empty() }
}

pub fn old() {} //

pub fn widen(n: u8) -> u16 { n.into() } // pub fn widen(n: u8) -> u32 { n.into() }
