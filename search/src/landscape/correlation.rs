//! Rank correlations, and shares.

/// The rank of each value, where the least has rank one. Equal values share the mean of their
/// ranks.
pub fn ranks<T: PartialOrd>(values: &[T]) -> Vec<f64> {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].partial_cmp(&values[b]).expect("no value is NaN"));
    let mut ranks = vec![0.0; values.len()];
    let mut passed = 0;
    for group in order.chunk_by(|&a, &b| values[a] == values[b]) {
        group.iter().for_each(|&at| ranks[at] = passed as f64 + (group.len() + 1) as f64 / 2.0);
        passed += group.len();
    }
    ranks
}

/// Spearman's correlation, or `None` if either side never varies.
pub(super) fn of_ranks<A: PartialOrd, B: PartialOrd>(
    pairs: impl Iterator<Item = (A, B)>,
) -> Option<f64> {
    let (first, second): (Vec<_>, Vec<_>) = pairs.unzip();
    let mean = (first.len() + 1) as f64 / 2.0;
    let first = ranks(&first);
    let second = ranks(&second);
    let moment =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - mean) * (b - mean)).sum::<f64>();
    let spread = (moment(&first, &first) * moment(&second, &second)).sqrt();
    (spread > 0.0).then(|| moment(&first, &second) / spread)
}

pub(super) fn share<T>(items: impl Iterator<Item = T>, counts: impl Fn(T) -> bool) -> Option<f64> {
    let (all, counted) = items
        .fold((0.0, 0.0), |(all, counted), item| (all + 1.0, counted + f64::from(counts(item))));
    (all > 0.0).then(|| counted / all)
}

#[test]
fn ties_share_a_rank_and_only_the_order_matters() {
    assert_eq!(ranks(&[7, 1, 7, 9]), [2.5, 1.0, 2.5, 4.0]);
    assert_eq!(of_ranks([(1, 1e30), (2, 5.0), (30, -1.0)].into_iter()), Some(-1.0));
    assert_eq!(of_ranks([(1, 4), (2, 4)].into_iter()), None);
}
