//! Friedman's test of several solvers over several instances, and Nemenyi's follow-up.

use sbst_search::landscape::ranks;
use serde::Serialize;
use statrs::distribution::{ChiSquared, Continuous, ContinuousCDF, Normal};

use super::significance::{ALPHA, ties};

/// The result of Friedman's test, of whether the solvers differ at all.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Friedman {
    /// The mean rank of each solver. The best has rank one.
    pub mean_ranks: Vec<f64>,
    /// χ², corrected for ties.
    pub statistic: f64,
    /// The p-value of the statistic.
    pub p: f64,
}

/// Tests `blocks`, each of which has a score for each solver. More is better. There must be a
/// block.
pub fn friedman(blocks: &[Vec<f64>]) -> Friedman {
    let n = blocks.len() as f64;
    let k = blocks[0].len() as f64;
    let mut sums = vec![0.0; blocks[0].len()];
    for block in blocks {
        sums.iter_mut().zip(ranks(block)).for_each(|(sum, rank)| *sum += k + 1.0 - rank);
    }
    let spread: f64 = sums.iter().map(|sum| (sum - n * (k + 1.0) / 2.0).powi(2)).sum();
    let tied: f64 = blocks.iter().map(|block| ties(block)).sum();
    let statistic =
        if spread == 0.0 { 0.0 } else { 12.0 * spread / (n * k * (k + 1.0) - tied / (k - 1.0)) };
    let p = ChiSquared::new(k - 1.0).map_or(1.0, |distribution| distribution.sf(statistic));
    Friedman { mean_ranks: sums.into_iter().map(|sum| sum / n).collect(), statistic, p }
}

/// Nemenyi's critical difference. Two mean ranks that are further apart differ significantly.
pub fn critical_difference(solvers: usize, instances: usize) -> f64 {
    let mut low = 0.0;
    let mut high = 16.0;
    for _ in 0..40 {
        let middle = f64::midpoint(low, high);
        *if range_cdf(middle, solvers) < 1.0 - ALPHA { &mut low } else { &mut high } = middle;
    }
    high * ((solvers * (solvers + 1)) as f64 / (12 * instances) as f64).sqrt()
}

/// The chance that `count` standard normal values lie within `width` of each other.
fn range_cdf(width: f64, count: usize) -> f64 {
    const STEP: f64 = 0.05;
    let normal = Normal::standard();
    let least_is_at =
        |z: f64| normal.pdf(z) * (normal.cdf(z + width) - normal.cdf(z)).powi(count as i32 - 1);
    count as f64 * STEP * (-180..=180).map(|at| least_is_at(f64::from(at) * STEP)).sum::<f64>()
}
