//! A quick test that a run cannot improve the archive. Most runs cannot, so this is the inner loop.

use super::archive::{Record, WEIGHT_OF_COST};
use super::features::{TAKEN, features_of};
use super::fitness::Distance;
use super::graph::Graph;
use super::run::Hit;

/// What the scorer keeps for each site.
#[derive(Clone, Copy, Default)]
pub(super) struct SiteState {
    /// One more than the index of the site's record in the archive, or zero if it has no record.
    pub record: u32,
    /// The site's index among the hits of the last run that reached it.
    pub position: u32,
    pub threshold: Threshold,
}

/// What a hit needs in order to beat a site's record, in a form that rejects most hits at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Threshold {
    /// Without this, no hit is rejected.
    is_known: bool,
    /// For each side, the features of a count that would be new. All are, if no run has covered it.
    new_features: [u32; 2],
    /// For each side, the weight that a run which takes it has to be under.
    weights: [u32; 2],
    /// A hit that is farther than this from a missed side is no use.
    distance: u64,
    /// One that is just as far has to be under this weight.
    weight_of_nearest: u32,
}

impl Threshold {
    pub fn of(Record { site, sides }: &Record, graph: &Graph) -> Self {
        let is_flag = graph.is_flag(*site);
        let mut missed = sides.iter().filter(|entry| entry.distance != Distance::ZERO);
        let nearest = missed.next();
        let distance = u64::try_from(nearest.map_or(0, |entry| entry.distance.ceiling()));
        let new_features = sides.map(|entry| match entry.distance {
            // A flag that is rejected gets no distance, which a later flag in a loop may need.
            Distance::ZERO if is_flag => !TAKEN,
            Distance::ZERO => !(TAKEN | entry.features),
            _ => u32::MAX,
        });
        let weights = sides.map(|entry| entry.weight);
        Self {
            // The distance of a flag is not known until it is scored.
            is_known: distance.is_ok()
                && missed.next().is_none()
                && !(is_flag && nearest.is_some()),
            new_features,
            weights: if is_flag { [weights[0].max(weights[1]); 2] } else { weights },
            distance: distance.unwrap_or_default(),
            weight_of_nearest: nearest.map_or(0, |entry| entry.weight),
        }
    }

    /// Whether the hit can neither improve the record nor earn a stepping stone.
    #[inline(always)]
    pub fn rejects(&self, hit: &Hit, weight: u32) -> bool {
        let is_old = |side: usize| {
            (features_of(hit.taken[side]) & self.new_features[side] == 0)
                & ((hit.taken[side] == 0) | (weight >= self.weights[side]))
        };
        let least = u128::from(self.distance) + u128::from(weight < self.weight_of_nearest);
        self.is_known & is_old(0) & is_old(1) & (hit.distance.whole() >= least)
    }
}

/// Lets an executor see that a run adds nothing to the archive, before it copies the run's hits.
#[derive(Clone, Copy)]
pub struct Sieve<'a>(pub(super) &'a [SiteState]);

impl Sieve<'_> {
    /// Whether none of the hits can improve the archive, in a run of this input and cost.
    #[inline(always)]
    pub fn stops(self, mut hits: impl Iterator<Item = Hit>, input: &[u128], cost: u64) -> bool {
        let weight = weight(input, cost);
        hits.all(|hit| {
            self.0
                .get(hit.site.0 as usize)
                .is_some_and(|state| state.threshold.rejects(&hit, weight))
        })
    }
}

/// An input's size plus its cost. Of two equally near inputs, the archive keeps the lighter.
#[inline(always)]
pub(super) fn weight(input: &[u128], cost: u64) -> u32 {
    (1 + input.len() as u64 + WEIGHT_OF_COST * cost).min(u64::from(u32::MAX) - 1) as u32
}
