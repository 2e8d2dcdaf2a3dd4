//! Shares a bill between people in proportion to their weights.

/// Returns each person's share of `total` cents, or `None` if there is nobody to pay.
///
/// Cents left over by rounding go to the first person, so the shares add up to `total`.
pub fn shares(total: u64, weights: &[u16]) -> Option<Vec<u64>> {
    let sum: u128 = weights.iter().map(|&weight| u128::from(weight)).sum();
    if sum == 0 {
        return None;
    }
    let mut shares: Vec<u64> = weights
        .iter()
        .map(|&weight| (u128::from(total) * u128::from(weight) / sum) as u64)
        .collect();
    let assigned: u64 = shares.iter().sum();
    shares[0] += total - assigned;
    Some(shares)
}
