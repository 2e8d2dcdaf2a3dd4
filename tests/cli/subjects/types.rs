use std::collections::HashMap;
use std::time::Duration;

#[derive(Debug)]
pub struct Tank {
    capacity: u8,
    level: u8,
}

impl Tank {
    pub fn new(capacity: u8) -> Option<Self> {
        (capacity != 0).then_some(Self { capacity, level: 0 })
    }

    pub fn drip(&mut self) {
        self.level = self.level.saturating_add(1);
    }

    pub fn has_overflowed_thrice(&self) -> bool {
        self.level / self.capacity == 3
    }
}

pub enum Tree {
    Leaf(i8),
    Fork(Box<Tree>, Box<Tree>),
}

pub fn is_deep(tree: &Tree) -> bool {
    matches!(tree, Tree::Fork(left, _) if matches!(**left, Tree::Leaf(-4)))
}

#[derive(Default)]
#[non_exhaustive]
pub struct Options {
    pub retries: u8,
}

pub fn is_patient(options: Options) -> bool {
    options.retries > 5
}

pub struct Words<'a>(&'a str);

impl<'a> Words<'a> {
    pub fn of(text: &'a str) -> Result<Self, Empty> {
        if text.is_empty() { Err(Empty(())) } else { Ok(Self(text)) }
    }

    pub fn is_greeting(self) -> bool {
        self.0 == "hello"
    }
}

pub struct Empty(());

impl Empty {
    pub fn code(&self) -> u8 {
        1
    }
}

pub fn is_due(deadlines: &HashMap<u8, Duration>, path: &std::path::Path) -> bool {
    deadlines.get(&7).is_some_and(|left| left.as_secs() == 60) && path.has_root()
}
