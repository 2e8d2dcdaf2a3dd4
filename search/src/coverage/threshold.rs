//! A quick test that a hit cannot improve the archive, as most cannot.

use super::archive::{Record, WEIGHT_OF_COST};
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
    /// A run that is at least this heavy has to come nearer. With zero, no hit is rejected.
    weight: u32,
    /// For each side, all bits are set if no run has covered it.
    missed: [u32; 2],
    /// A hit is no nearer if its distance is at least this.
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

    /// Whether the hit cannot improve the record. A count above one is never rejected, because it
    /// may earn a stepping stone.
    #[inline(always)]
    pub fn rejects(&self, hit: &Hit, weight: u32) -> bool {
        let novelty = hit.taken[0] & (self.missed[0] | !1) | hit.taken[1] & (self.missed[1] | !1);
        (self.weight.wrapping_sub(1) < weight)
            & (novelty == 0)
            & (hit.distance.whole() >= self.distance.into())
    }
}

/// An input's size plus its cost. Of two equally near inputs, the archive keeps the lighter.
#[inline(always)]
pub(super) fn weight(input: &[u128], cost: u64) -> u32 {
    (1 + input.len() as u64 + WEIGHT_OF_COST * cost).min(u64::from(u32::MAX) - 1) as u32
}
