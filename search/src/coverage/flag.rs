//! The distance of a flag: a condition that only tests a `bool` which was computed earlier.

use super::fitness::Distance;
use super::graph::{Cause, Graph, SiteId};
use super::run::Hit;

/// The distance for each decision that was never reached. It exceeds that of any decision that was.
const LEVEL: u128 = 1 << 100;
/// The distance for each turn of a loop that went the wrong way. The number of such turns matters
/// more than how wrong they were.
const WRONG_TURN: u128 = 1 << 66;

impl Graph {
    /// The distance to the outcome that a flag missed: the least, over the ways to that outcome, of
    /// the summed distances of a way's causes.
    pub(crate) fn flag_distance<'r>(
        &self,
        flag: &Hit,
        hit: impl Fn(SiteId) -> Option<&'r Hit>,
    ) -> Option<Distance> {
        let missed = flag.taken.iter().position(|&count| count == 0)?;
        let sum = |way: &Vec<Cause>| {
            way.iter().fold(Distance::K, |sum, &cause| sum.plus(self.cause_distance(cause, &hit)))
        };
        self.causes(flag.site)[missed].iter().map(sum).min()
    }

    fn cause_distance<'r>(
        &self,
        cause: Cause,
        hit: &impl Fn(SiteId) -> Option<&'r Hit>,
    ) -> Distance {
        let branch = cause.branch();
        let whole = |n| Distance::new(n, 0);
        match (
            cause,
            hit(branch.site()).map(|hit| (hit.taken[usize::from(branch.side())], hit.distance)),
        ) {
            (Cause::Take(_), Some((0, distance))) => distance,
            (Cause::Take(_), None) => {
                let parents = self.parents(branch.site()).iter().take(1);
                parents.fold(whole(LEVEL), |sum, &parent| {
                    sum.plus(self.cause_distance(Cause::Take(parent), hit))
                })
            }
            (Cause::Avoid(_), Some((turns @ 1.., distance))) => {
                whole(u128::from(turns) * WRONG_TURN).plus(distance.min(whole(WRONG_TURN - 1)))
            }
            _ => Distance::ZERO,
        }
    }
}
