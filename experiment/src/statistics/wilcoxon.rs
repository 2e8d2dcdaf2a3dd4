//! The Wilcoxon signed-rank test of two solvers over several instances.

use sbst_search::landscape::ranks;

use super::significance::{exact_p, normal_p, ties};

const MOST_EXACT: usize = 50;

/// The two-sided p-value of paired differences. A difference of zero is dropped, and counts as a
/// tie.
pub fn wilcoxon(differences: &[f64]) -> f64 {
    let signed: Vec<_> =
        differences.iter().copied().filter(|&difference| difference != 0.0).collect();
    let sizes: Vec<_> = signed.iter().map(|difference| difference.abs()).collect();
    let sum: f64 = ranks(&sizes)
        .into_iter()
        .zip(&signed)
        .filter(|(_, difference)| **difference > 0.0)
        .map(|(rank, _)| rank)
        .sum();
    let count = signed.len();
    let tied = ties(&sizes);
    if tied == 0.0 && count == differences.len() && count <= MOST_EXACT {
        let mut ways = vec![0.0; count * (count + 1) / 2 + 1];
        ways[0] = 1.0;
        for rank in 1..=count {
            (rank..ways.len()).rev().for_each(|total| ways[total] += ways[total - rank]);
        }
        return exact_p(&ways, sum);
    }
    let n = count as f64;
    normal_p(sum - n * (n + 1.0) / 4.0, n * (n + 1.0) * (2.0 * n + 1.0) / 24.0 - tied / 48.0)
}
