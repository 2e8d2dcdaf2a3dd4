//! Which cases to keep, if there is no time or no room for them all.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use sbst_search::{Choice, Goal};

use crate::model::{Confidence, TestCase};

/// A reproduction is worth as much as so many goals. A hang or a crash may take seconds to confirm.
const WORTH_OF_A_BUG: usize = 24;
const WORTH_OF_A_DOUBTFUL_ONE: usize = 1;

/// The indices of the cases. Each adds as many branches and kills to those before it as any later one would.
pub fn most_useful_first<'c>(cases: impl Iterator<Item = &'c TestCase>) -> Vec<usize> {
    let cases: Vec<_> = cases.collect();
    let worth = |at: usize, covered: &BTreeSet<Goal>| {
        let worth = match cases[at] {
            case if case.hangs_or_crashes() => WORTH_OF_A_DOUBTFUL_ONE,
            case if case.confidence() == Confidence::High => WORTH_OF_A_BUG,
            case if case.is_ignored() => WORTH_OF_A_DOUBTFUL_ONE,
            case => case.met_goals().filter(|goal| !covered.contains(goal)).count(),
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
                covered.extend(cases[at].met_goals());
                order.push(at);
            }
        }
    }
    order
}

/// Keeps `most` of the choices among the `cases`, or else all that show a likely bug. They take over
/// the goals of the others that they meet, so that shrinking keeps those. Returns the others.
pub fn keep_most_useful(choices: &mut Vec<Choice>, cases: &[TestCase], most: usize) -> Vec<Choice> {
    let is_a_bug = |choice: &Choice| cases[choice.candidate].confidence() == Confidence::High;
    let mut ranks = most_useful_first(choices.iter().map(|choice| &cases[choice.candidate]));
    ranks.sort_by_key(|&at| !is_a_bug(&choices[at]));
    ranks.truncate(most.max(choices.iter().filter(|it| is_a_bug(it)).count()));
    let kept = BTreeSet::from_iter(ranks.iter().map(|&at| choices[at].candidate));
    let others = Vec::from_iter(choices.extract_if(.., |it| !kept.contains(&it.candidate)));
    let mut unmet = BTreeSet::from_iter(others.iter().flat_map(|it| &it.goals));
    for Choice { candidate, goals } in choices {
        goals.extend(cases[*candidate].met_goals().filter(|goal| unmet.remove(goal)));
    }
    others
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
