//! Orders a list so that its start is varied.

use std::collections::BTreeMap;

/// The first item of each group, then the second of each, and so on. Otherwise the order stays.
pub fn in_turns<T, K: Ord>(items: Vec<T>, group: impl Fn(&T) -> K) -> Vec<T> {
    let mut counts = BTreeMap::<K, usize>::new();
    let turn = |item| (*counts.entry(group(&item)).and_modify(|it| *it += 1).or_default(), item);
    let mut items = Vec::from_iter(items.into_iter().map(turn));
    items.sort_by_key(|(turn, _)| *turn);
    items.into_iter().map(|(_, item)| item).collect()
}

/// The first few items that differ, in their order.
pub fn first_distinct<T: PartialEq>(all: impl IntoIterator<Item = T>, most: usize) -> Vec<T> {
    let mut distinct = Vec::new();
    for one in all {
        if distinct.len() < most && !distinct.contains(&one) {
            distinct.push(one);
        }
    }
    distinct
}

#[test]
fn each_group_gets_a_turn_before_any_gets_another() {
    assert_eq!(in_turns(vec![2, 4, 6, 1, 3], |it| it % 2), [2, 1, 4, 3, 6]);
}
