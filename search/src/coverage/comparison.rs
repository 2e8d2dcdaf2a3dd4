//! The comparisons that one run made, with their operands.

use std::cmp::Ordering;
use std::ops::Range;

use super::graph::SiteId;
use crate::input::{Constant, Constants};

/// Every comparison of a run, in order.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub(crate) comparisons: Vec<Comparison>,
    items: Vec<u128>,
}

#[derive(Clone, Debug)]
pub(crate) struct Comparison {
    pub site: SiteId,
    pub split: Split,
    pub operands: Operands,
    is_repeat: bool,
}

/// The kind of a comparison. An operator and its negation are of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// `==` or `!=`.
    Equal,
    /// `<` or `>=`.
    Less,
    /// `>` or `<=`.
    Greater,
}

#[derive(Clone, Debug)]
pub(crate) enum Operands {
    /// Two integers in two's complement, as they are in an input.
    Integers(i128, i128),
    Floats(f64, f64),
    /// Two ranges of the log's `items`.
    Sequences(Range<usize>, Range<usize>),
}

/// Identifies a comparison across the runs of similar inputs: its site, and the number of earlier
/// comparisons at that site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub SiteId, pub usize);

impl Split {
    /// The result of `==`, `<` or `>` when the left operand has this order to the right one.
    pub(crate) fn answer(self, order: Ordering) -> bool {
        order == [Ordering::Equal, Ordering::Less, Ordering::Greater][self as usize]
    }
}

impl Log {
    /// Forgets the last run.
    pub fn clear(&mut self) {
        self.comparisons.clear();
        self.items.clear();
    }

    /// Adds a comparison of integers, characters or `bool`s.
    pub fn integers(&mut self, site: SiteId, split: Split, left: i128, right: i128) {
        self.comparisons.push(Comparison {
            site,
            split,
            operands: Operands::Integers(left, right),
            is_repeat: false,
        });
    }

    /// Adds a comparison of floats.
    pub fn floats(&mut self, site: SiteId, split: Split, left: f64, right: f64) {
        self.comparisons.push(Comparison {
            site,
            split,
            operands: Operands::Floats(left, right),
            is_repeat: false,
        });
    }

    /// Adds a comparison of strings or slices, or a search for `right` in `left`.
    pub fn sequences<I: Iterator<Item = u128>>(&mut self, site: SiteId, left: I, right: I) {
        let [left, right] = [left, right].map(|items| {
            let start = self.items.len();
            self.items.extend(items);
            start..self.items.len()
        });
        let operands = Operands::Sequences(left, right);
        self.comparisons.push(Comparison { site, split: Split::Equal, operands, is_repeat: false });
    }

    /// Adds a copy of the last comparison for `site`, a condition that makes no comparison itself.
    pub fn repeat(&mut self, site: SiteId) {
        let last = self.comparisons.last().cloned();
        self.comparisons.extend(last.map(|last| Comparison { site, is_repeat: true, ..last }));
    }

    pub(crate) fn items(&self, range: &Range<usize>) -> &[u128] {
        &self.items[range.clone()]
    }

    /// The index of the comparison that the one at `at` repeats, or else `at`. A condition that is
    /// a call repeats the last comparison inside that call.
    pub(crate) fn original(&self, at: usize) -> usize {
        (0..=at).rfind(|&at| !self.comparisons[at].is_repeat).unwrap_or(at)
    }

    pub(crate) fn key(&self, at: usize) -> Key {
        let site = self.comparisons[at].site;
        Key(site, self.comparisons[..at].iter().filter(|one| one.site == site).count())
    }

    pub(crate) fn find(&self, Key(site, occurrence): Key) -> Option<&Comparison> {
        self.comparisons.iter().filter(|one| one.site == site).nth(occurrence)
    }
}

impl Comparison {
    /// The result by [`Split::answer`], which is known only for numbers.
    pub fn answer(&self) -> Option<bool> {
        Some(self.split.answer(self.operands.difference()?.partial_cmp(&0.0)?))
    }
}

impl Operands {
    /// Left minus right. Integers are subtracted before they become a float, so that a small
    /// difference of wide integers is exact.
    pub fn difference(&self) -> Option<f64> {
        match *self {
            Self::Integers(left, right) => Some(left.wrapping_sub(right) as f64),
            Self::Floats(left, right) => Some(left - right).filter(|gap| gap.is_finite()),
            Self::Sequences(..) => None,
        }
    }

    /// How much larger the difference is than it was `before`.
    pub fn change(&self, before: &Self) -> Option<f64> {
        match (self, before) {
            (&Self::Integers(a, b), &Self::Integers(c, d)) => {
                Some(a.wrapping_sub(b).wrapping_sub(c.wrapping_sub(d)) as f64)
            }
            _ => Some(self.difference()? - before.difference()?),
        }
    }
}

impl Constants {
    /// Adds the operands of a comparison, as values for later inputs.
    pub(crate) fn collect_operands(&mut self, log: &Log, operands: &Operands) {
        let sequence = |range| {
            Constant::Sequence(log.items(range).iter().map(|&word| (word as i128).into()).collect())
        };
        let constants = match *operands {
            Operands::Integers(left, right) => {
                vec![Constant::Integer(left.into()), Constant::Integer(right.into())]
            }
            Operands::Floats(left, right) => vec![Constant::Float(left), Constant::Float(right)],
            // The left sequence is usually the input itself, which is no use as a constant.
            Operands::Sequences(_, ref right) => vec![sequence(right)],
        };
        constants.into_iter().for_each(|constant| self.insert(constant));
    }
}
