//! The mutant of a hand-written `eq` or `hash` that takes every field into account.
//!
//! Such a function is mostly written to ignore something, such as case. The macro knows no fields,
//! so the `Debug` text stands for them.

use std::fmt::Debug;

use super::Site;
use super::by_type::erased_id;
use crate::mutant::Change;

/// Whether two values have the same type, apart from lifetimes.
pub fn have_one_type<A: ?Sized, B: ?Sized>(_: &A, _: &B) -> bool {
    erased_id::<&A>() == erased_id::<&B>()
}

/// A value. `(&Whole(value)).sbst_text(site)` gives its text while the mutant is on, if it has one.
pub struct Whole<'v, T: ?Sized>(pub &'v T);

/// See [`Whole`].
pub trait Shown {
    /// The `Debug` text.
    fn sbst_text(&self, site: &'static Site) -> Option<String>;
}

/// See [`Whole`].
pub trait Unshown {
    /// No text, and so no mutant.
    fn sbst_text(&self, _: &'static Site) -> Option<String> {
        None
    }
}

impl<T: Debug + ?Sized> Shown for Whole<'_, T> {
    fn sbst_text(&self, site: &'static Site) -> Option<String> {
        site.applies(Change::Derived, 0.0).then(|| format!("{:?}", self.0))
    }
}

impl<T: ?Sized> Unshown for &Whole<'_, T> {}
