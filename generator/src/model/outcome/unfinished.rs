//! The work that a run had no time for.

use serde::Serialize;

use crate::util::counted;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Unfinished {
    /// The stage in which the deadline stopped the whole run, if it did.
    pub stopped_while: Option<&'static str>,
    /// How many selected functions were not searched.
    pub functions: usize,
    /// How many chosen inputs did not become tests.
    pub inputs: usize,
    /// How many chosen inputs were not shrunk.
    pub unshrunk: usize,
}

impl Unfinished {
    pub fn add(&mut self, other: Self) {
        self.functions += other.functions;
        self.inputs += other.inputs;
        self.unshrunk += other.unshrunk;
    }

    /// Whether the work that was left could have covered more.
    pub fn may_hide_a_gap(&self) -> bool {
        self.stopped_while.is_some() || self.functions + self.inputs > 0
    }

    /// A phrase for each kind of work that was left.
    pub fn phrases(&self) -> impl Iterator<Item = String> {
        let counts = [
            (self.functions, "searching", "function"),
            (self.inputs, "verifying", "input"),
            (self.unshrunk, "shrinking", "input"),
        ];
        let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
        let stop = self.stopped_while.map(|stage| format!("{stage}, and all that comes after it"));
        stop.into_iter()
            .chain(counts.map(|(count, work, noun)| format!("{work} {}", counted(count, noun))))
    }
}
