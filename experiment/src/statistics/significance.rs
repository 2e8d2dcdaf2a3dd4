//! What the rank tests share: tie corrections, p-values and their adjustment.

use statrs::distribution::{ContinuousCDF, Normal};

/// The level of significance.
pub const ALPHA: f64 = 0.05;

/// Holm's adjustment of a family of p-values, in their order.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<_> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut adjusted = p_values.to_vec();
    let mut highest = 0.0;
    for (passed, at) in order.into_iter().enumerate() {
        highest = (p_values[at] * (p_values.len() - passed) as f64).clamp(highest, 1.0);
        adjusted[at] = highest;
    }
    adjusted
}

/// The sum of t³ − t over the groups of t equal values, by which ties shrink a variance.
pub(super) fn ties(values: &[f64]) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
        .chunk_by(|a, b| a == b)
        .map(|group| (group.len() as f64).powi(3) - group.len() as f64)
        .sum()
}

/// The two-sided p-value of a rank sum that is this far from its mean, with a continuity correction.
pub(super) fn normal_p(offset: f64, variance: f64) -> f64 {
    if variance <= 0.0 {
        1.0
    } else {
        (2.0 * Normal::standard().sf((offset.abs() - 0.5) / variance.sqrt())).min(1.0)
    }
}

/// The exact two-sided p-value of a rank sum, from the number of ways to get each sum. The
/// distribution must be symmetric.
pub(super) fn exact_p(ways: &[f64], sum: f64) -> f64 {
    let nearer_end = (sum as usize).min(ways.len() - 1 - sum as usize);
    (2.0 * ways[..=nearer_end].iter().sum::<f64>() / ways.iter().sum::<f64>()).min(1.0)
}
