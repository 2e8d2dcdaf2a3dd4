//! A quick test that a run cannot improve the archive. Most runs cannot, so this is the inner loop.

use super::archive::{Record, WEIGHT_OF_COST};
use super::fitness::Distance;
use super::graph::Graph;
use super::run::Hit;

#[derive(Clone, Copy, Default)]
pub(super) struct SiteState {
    /// One more than the index of its record, or zero.
    pub record: u32,
    /// Its index in the last run that reached it.
    pub position: u32,
    pub threshold: Threshold,
}

/// What it takes to beat a site's record, in a form that turns most runs away at a glance.
#[derive(Clone, Copy, Default)]
pub(super) struct Threshold {
    /// A run that is at least this heavy has to come nearer. At zero, every run is looked at.
    weight: u32,
    /// For each side, all ones if taking it would be new.
    missed: [u32; 2],
    /// A run is no nearer if its distance is at least this.
    distance: u64,
}

impl Threshold {
    pub fn of(Record { site, sides }: &Record, graph: &Graph) -> Self {
        let is_missed = sides.map(|entry| entry.distance != Distance::ZERO);
        let distance = u64::try_from(sides[0].distance.max(sides[1].distance).ceiling());
        match distance {
            // The distance of a flag is not known until it is scored.
            Ok(distance)
                if is_missed == [false; 2] || (is_missed != [true; 2] && !graph.is_flag(*site)) =>
            {
                Self {
                    weight: sides[0].weight.max(sides[1].weight),
                    missed: is_missed.map(|is| if is { u32::MAX } else { 0 }),
                    distance,
                }
            }
            _ => Self::default(),
        }
    }

    /// A count above one may make a stepping stone, so that is looked at too.
    #[inline(always)]
    pub fn rejects(&self, hit: &Hit, weight: u32) -> bool {
        let novelty = hit.taken[0] & (self.missed[0] | !1) | hit.taken[1] & (self.missed[1] | !1);
        (self.weight.wrapping_sub(1) < weight)
            & (novelty == 0)
            & (hit.distance.whole() >= self.distance.into())
    }
}

/// Tells of a run that it adds nothing, before its hits have been copied.
#[derive(Clone, Copy)]
pub struct Sieve<'a>(pub(super) &'a [SiteState]);

impl Sieve<'_> {
    /// Whether each hit is of no interest, in a run of this input and cost.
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

#[inline(always)]
pub(super) fn weight(input: &[u128], cost: u64) -> u32 {
    (1 + input.len() as u64 + WEIGHT_OF_COST * cost).min(u64::from(u32::MAX) - 1) as u32
}
