//! What earns an input a place as a stepping stone, as a bit for each feature of a branch.

/// Taking a branch this many times is a feature. Each small count is a feature of its own, and
/// larger counts share buckets.
const COUNTS: [u32; 16] = [2, 3, 4, 5, 6, 7, 8, 9, 11, 13, 17, 25, 33, 49, 65, 129];
/// In a target with state, each distance up to this one is a feature too. Such a distance usually
/// comes from a counter that calls have changed.
pub(super) const STATE_DISTANCES: u128 = 8;
/// The bit of any count but zero. It is no feature itself.
pub(super) const TAKEN: u32 = 1 << 31;

static OF_COUNTS: [u32; 256] = {
    let mut features = [0; 256];
    let mut count = 1;
    let mut passed = 0;
    while count < features.len() {
        passed += (passed < COUNTS.len() && count as u32 == COUNTS[passed]) as usize;
        features[count] = TAKEN | 1 << passed >> 1;
        count += 1;
    }
    features
};

/// The bits of a branch that a run has taken so many times.
#[inline(always)]
pub(super) fn features_of(count: u32) -> u32 {
    OF_COUNTS[count.min(255) as usize]
}

pub(super) fn feature_of_distance(distance: u128) -> u32 {
    1 << (COUNTS.len() as u128 + distance)
}
