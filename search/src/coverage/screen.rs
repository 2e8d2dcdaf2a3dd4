//! A screen: a quick way to pass over the many inputs that add nothing to the archive.
//!
//! An executor that screens keeps no trace. It only compares each hit with the [`Best`] of its site,
//! so it does not see all that the scorer does: a lighter input, a flag that is nearer, or a count
//! below the highest one.

use super::fitness::Distance;
use super::graph::SiteId;

/// The best that any run has done at a site.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Best {
    /// The site.
    pub site: SiteId,
    /// A run does better if the site comes out false, or true, more often than this.
    pub counts: [u32; 2],
    /// A run does better if it measures a lower distance.
    pub distance: Distance,
}

/// The inputs to screen, and what to compare them with.
pub struct Screen<'a> {
    /// The words of all the inputs.
    pub words: &'a [u128],
    /// How many words each input has.
    pub lens: &'a [u32],
    /// The best at each site that was reached. `None` if it is as in the executor's last screen.
    pub bests: Option<&'a [Best]>,
    /// The cost at which the executor may cut a run short.
    pub patience: u64,
}

/// The first inputs of a screen, up to one that did better at some site or did not end plainly.
#[derive(Clone, Copy, Debug, Default)]
pub struct Screened {
    /// How many they are.
    pub len: usize,
    /// How many words they have.
    pub words: usize,
    /// The sum of their costs.
    pub cost: u64,
}
