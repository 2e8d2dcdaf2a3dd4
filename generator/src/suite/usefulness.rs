//! Which cases to keep, if there is no time for them all.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use sbst_search::BranchId;

use crate::model::TestCase;

/// A reproduction is worth as much as so many branches. A hang or a crash may take seconds to confirm.
const WORTH_OF_A_BUG: usize = 8;
const WORTH_OF_A_HANG: usize = 1;

/// The indices of the cases. Each adds as many branches to those before it as any later one would.
pub fn most_useful_first<'c>(cases: impl Iterator<Item = &'c TestCase>) -> Vec<usize> {
    let cases: Vec<_> = cases.collect();
    let worth = |at: usize, covered: &BTreeSet<BranchId>| {
        let worth = match cases[at] {
            case if case.hangs_or_crashes() => WORTH_OF_A_HANG,
            case if case.is_ignored() => WORTH_OF_A_BUG,
            case => case.covered.iter().filter(|branch| !covered.contains(*branch)).count(),
        };
        (worth, Reverse(at))
    };
    let mut covered = BTreeSet::new();
    let mut queue: BinaryHeap<_> = (0..cases.len()).map(|at| worth(at, &covered)).collect();
    let mut order = Vec::new();
    // A worth only ever falls, so only the top of the queue has to be computed again.
    while let Some(queued @ (_, Reverse(at))) = queue.pop() {
        match worth(at, &covered) {
            fresh if fresh < queued => queue.push(fresh),
            _ => {
                covered.extend(cases[at].covered.iter().filter(|_| !cases[at].is_ignored()));
                order.push(at);
            }
        }
    }
    order
}

#[test]
fn a_case_counts_only_for_the_branches_that_it_adds() {
    use sbst_search::{SiteId, TargetId, Value};

    let case = |sites: std::ops::Range<u32>| TestCase {
        covered: sites.map(|site| SiteId(site).branch(true)).collect(),
        ..TestCase::new(
            TargetId(0),
            Value::List(Vec::new()),
            crate::model::Outcome::Returned(Vec::new()),
        )
    };
    let cases = [case(0..4), case(7..9), case(0..5), case(4..6)];
    assert_eq!(most_useful_first(cases.iter()), [2, 1, 3, 0]);
}
