//! Fisher's exact test of two solvers' rates of success.

use serde::Serialize;
use statrs::function::factorial::ln_binomial;

/// Two tables that are as likely must not be told apart by rounding.
const TOLERANCE: f64 = 1e-7;

/// Whether, and by how much, one sample succeeds more often than another.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fisher {
    /// The first sample's odds over the second's. Each count has a half added, so it is always finite.
    pub odds_ratio: f64,
    /// The two-sided p-value: the chance of all the tables that are no likelier than this one.
    pub p: f64,
}

/// Tests two samples, each given as its successes and its failures. Returns `None` if either is empty.
pub fn fisher([a, b]: [u64; 2], [c, d]: [u64; 2]) -> Option<Fisher> {
    let (first, second, successes) = (a + b, c + d, a + c);
    let chance = |own: u64| {
        (ln_binomial(first, own) + ln_binomial(second, successes - own)
            - ln_binomial(first + second, successes))
        .exp()
    };
    let tables = (successes.saturating_sub(second)..=successes.min(first)).map(chance);
    let p = tables.filter(|&it| it <= chance(a) * (1.0 + TOLERANCE)).sum::<f64>().min(1.0);
    let [a, b, c, d] = [a, b, c, d].map(|count| count as f64 + 0.5);
    (first * second > 0).then(|| Fisher { odds_ratio: a * d / (b * c), p })
}
