//! The Mann-Whitney U test of two solvers' runs on one instance.

use sbst_search::landscape::ranks;
use serde::Serialize;

use super::significance::{exact_p, normal_p, ties};

const MOST_EXACT: usize = 8;

/// Whether, and by how much, one sample tends to be above another.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MannWhitney {
    /// The U statistic of the first sample.
    pub u: f64,
    /// The two-sided p-value. It is exact if there are no ties, and neither sample has more than
    /// eight values.
    pub p: f64,
    /// Vargha and Delaney's Â12: the chance that a value of the first sample is the greater. A tie
    /// counts half.
    pub a12: f64,
}

/// Tests two samples. Returns `None` if either is empty.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> Option<MannWhitney> {
    let all = [first, second].concat();
    let m = first.len() as f64;
    let n = second.len() as f64;
    let u = ranks(&all)[..first.len()].iter().sum::<f64>() - m * (m + 1.0) / 2.0;
    let tied = ties(&all);
    let p = match tied == 0.0 && first.len().max(second.len()) <= MOST_EXACT {
        true => exact_p(&ways(first.len(), second.len()), u),
        false => normal_p(
            u - m * n / 2.0,
            m * n / 12.0 * (m + n + 1.0 - tied / ((m + n) * (m + n - 1.0))),
        ),
    };
    (m * n > 0.0).then(|| MannWhitney { u, p, a12: u / (m * n) })
}

/// For each U, the number of orders of the two samples that give it. These are the coefficients of
/// a Gaussian binomial.
fn ways(m: usize, n: usize) -> Vec<f64> {
    let mut ways = vec![0.0; m * n + 1];
    ways[0] = 1.0;
    for factor in 1..=m {
        (n + factor..ways.len()).rev().for_each(|u| ways[u] -= ways[u - n - factor]);
        (factor..ways.len()).for_each(|u| ways[u] += ways[u - factor]);
    }
    ways
}
