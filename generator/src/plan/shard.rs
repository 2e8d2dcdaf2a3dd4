//! Splits the calls among runs that know nothing of each other.

use std::collections::BTreeSet;

use super::Planner;
use crate::model::{Call, FunctionIndex};

/// One of `count` parts of a run, counted from one.
#[derive(Clone, Copy)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl std::str::FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(k, n)| k.parse().ok().zip(n.parse().ok()));
        let shard = numbers.filter(|(number, count)| (1..=*count).contains(number));
        shard
            .map(|(number, count)| Self { number, count })
            .ok_or("expected K/N with K from 1 to N, such as 2/4")
    }
}

impl Shard {
    /// The functions that other shards call. They are dealt out in turn. Tests inside the crate
    /// need a line in their source file, so one shard takes all those of a file.
    pub fn others(self, calls: &[Call], planner: Planner) -> BTreeSet<FunctionIndex> {
        let mut hands = Vec::new();
        let mut others = BTreeSet::new();
        for call in calls {
            let file =
                call.home.as_ref().and_then(|home| planner.module_end(home)).map(|end| end.file);
            let hand = hands
                .iter()
                .position(|known| file.is_some() && *known == file)
                .unwrap_or_else(|| {
                    hands.push(file);
                    hands.len() - 1
                });
            others.extend((hand % self.count + 1 != self.number).then_some(call.function));
        }
        others
    }
}
