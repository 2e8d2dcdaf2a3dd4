//! The probes for the mutants of calls. Only the generator's copy has them.

use std::mem::{ManuallyDrop, transmute_copy};
use std::time::Duration;

use super::by_type::erased_id;
use super::{Operand, Site};
use crate::harness::switch;
use crate::mutant::Change;

impl Site {
    /// Which of a call's `count` siblings is switched on, counted from one. The call itself is zero.
    #[inline(always)]
    pub fn sibling(&'static self, count: usize) -> usize {
        if switch::is_set() { self.pick_sibling(count) } else { 0 }
    }

    /// As `sibling`, for those that make sense only if the receiver is a text.
    #[inline]
    pub fn sibling_of_text<T: ?Sized>(&'static self, count: usize, receiver: &T) -> usize {
        let is_text = || matches!(Operand::of(receiver), Operand::Text(_));
        if switch::is_set() && is_text() { self.pick_sibling(count) } else { 0 }
    }

    #[cold]
    fn pick_sibling(&self, count: usize) -> usize {
        let on = Change::SIBLINGS[..count].iter().position(|&change| self.applies(change, 0.0));
        on.map_or(0, |at| at + 1)
    }

    /// Whether a mutant leaves out a statement.
    #[inline(always)]
    pub fn is_dropped(&'static self) -> bool {
        switch::is_set() && self.applies(Change::Drop, 0.0)
    }

    /// An argument that is fixed in the source, or the number beside it that a mutant gives.
    #[inline]
    pub fn fixed<T>(&'static self, value: T) -> T {
        if switch::is_set() && self.picks_a_neighbour(&value) { self.altered() } else { value }
    }
}

/// The result of a sibling, as the type of the real one. For any receiver that is no text the two
/// may differ, and then this compiles but is never called.
pub fn same<A, B>(value: A) -> B {
    assert!(erased_id::<A>() == erased_id::<B>(), "a sibling gives the same type");
    // SAFETY: the types are the same but for lifetimes, and the callers pass a `String` or a
    // number, which have none. The original is not dropped.
    unsafe { transmute_copy(&ManuallyDrop::new(value)) }
}

/// How many characters a text has.
pub fn characters<T: ?Sized>(text: &T) -> usize {
    if let Operand::Text(text) = Operand::of(text) { text.chars().count() } else { 0 }
}

/// A duration, for a crate that may have no `std` to name it by.
pub fn whole_seconds(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// Whether two texts, lists or characters are equal.
pub fn are_the_same<A: ?Sized, B: ?Sized>(a: &A, b: &B) -> bool {
    Operand::of(a).difference(Operand::of(b)).is_some_and(|gap| gap.to_f64() == 0.0)
}

/// The iterator of a call, or that of a sibling.
pub enum Either<A, B> {
    /// The first of the two.
    This(A),
    /// The second.
    Other(B),
}

macro_rules! of_either {
    ($either:expr, $items:ident => $action:expr) => {
        match $either {
            Either::This($items) => $action,
            Either::Other($items) => $action,
        }
    };
}

/// A range does each of these in one step, and a program may count on that.
impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Either<A, B> {
    type Item = A::Item;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        of_either!(self, items => items.next())
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        of_either!(self, items => items.size_hint())
    }

    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        of_either!(self, items => items.nth(n))
    }

    fn count(self) -> usize {
        of_either!(self, items => items.count())
    }
}
