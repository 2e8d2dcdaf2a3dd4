//! Splits the calls among runs that know nothing of each other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Planner, TestPlan};
use crate::analysis::Subject;
use crate::model::FunctionIndex;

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

/// What only one shard may write.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Written<'a> {
    /// The file with the public tests of a module or a type.
    Tests(Subject),
    /// A source file, which declares the tests of its private functions.
    Source(&'a Path),
}

impl Shard {
    /// The functions that other shards call, or report as skipped. All those of one file go to one
    /// shard, and the skipped ones to the first.
    pub fn others(
        self,
        plan: &TestPlan,
        planner: Planner,
        is_api_inside: bool,
    ) -> BTreeSet<FunctionIndex> {
        let subjects = planner.catalogue.subjects();
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for call in plan.selected_calls() {
            let written =
                match call.test_module(is_api_inside).and_then(|it| planner.module_end(it)) {
                    Some(end) => Written::Source(end.file),
                    None => Written::Tests(subjects[call.function.0].clone()),
                };
            files.entry(written).or_default().push(call.function);
        }
        let called: BTreeSet<_> = files.values().flatten().copied().collect();
        let skipped = plan.skipped.keys().filter(|at| self.number != 1 && !called.contains(at));
        let mut others = self.left_to_others(files.into_values().collect());
        others.extend(skipped);
        others
    }

    /// Gives each file, from the largest, to the shard that has the fewest functions so far.
    fn left_to_others(self, mut files: Vec<Vec<FunctionIndex>>) -> BTreeSet<FunctionIndex> {
        files.sort_by_key(|functions| (Reverse(functions.len()), functions[0]));
        let mut loads: BTreeSet<_> =
            (1..=self.count.min(files.len())).map(|number| (0, number)).collect();
        let mut others = BTreeSet::new();
        for functions in files {
            let (load, number) = loads.pop_first().expect("each shard that is taken is put back");
            loads.insert((load + functions.len(), number));
            if number != self.number {
                others.extend(functions);
            }
        }
        others
    }
}

#[test]
fn whole_files_are_dealt_so_that_the_shards_are_even() {
    let files = [0..1, 1..5, 5..7, 7..8].map(|file| file.map(FunctionIndex).collect::<Vec<_>>());
    let own = |number, count| {
        let others = Shard { number, count }.left_to_others(files.to_vec());
        (0..8).filter(|&at| !others.contains(&FunctionIndex(at))).collect::<Vec<_>>()
    };
    assert_eq!([own(1, 2), own(2, 2)], [[1, 2, 3, 4], [0, 5, 6, 7]]);
    assert_eq!(own(5, 9), [0; 0]);
}
