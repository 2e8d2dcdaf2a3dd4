//! The mutants that use a whole argument, where its type allows.
//!
//! A hand-written `eq` or `hash` mostly ignores something, such as case, and its mutant does not. The
//! macro knows no fields, so the `Debug` text stands for them.

use std::fmt::Debug;

use super::Site;
use super::by_type::erased_id;
use crate::mutant::Change;

/// Whether two values have the same type, apart from lifetimes.
pub fn have_one_type<A: ?Sized, B: ?Sized>(_: &A, _: &B) -> bool {
    erased_id::<&A>() == erased_id::<&B>()
}

/// A value. A method call on `&Whole(value)` finds the trait below that fits its type, and gives a
/// text while the mutant is on.
pub struct Whole<'v, T: ?Sized>(pub &'v T);

/// See [`Whole`].
pub trait Shown {
    /// The `Debug` text.
    fn sbst_text(&self, site: &'static Site) -> Option<String>;
}

/// See [`Whole`].
pub trait Text {
    /// The text that the value is.
    fn sbst_unchanged(&self, site: &'static Site) -> Option<String>;
}

/// See [`Whole`].
pub trait Other {
    /// No text, and so no mutant.
    fn sbst_text(&self, _: &'static Site) -> Option<String> {
        None
    }

    /// No text, and so no mutant.
    fn sbst_unchanged(&self, _: &'static Site) -> Option<String> {
        None
    }
}

impl<T: AsRef<str> + ?Sized> Text for Whole<'_, T> {
    fn sbst_unchanged(&self, site: &'static Site) -> Option<String> {
        site.applies(Change::Unchanged, 0.0).then(|| self.0.as_ref().into())
    }
}

impl<T: Debug + ?Sized> Shown for Whole<'_, T> {
    fn sbst_text(&self, site: &'static Site) -> Option<String> {
        site.applies(Change::Derived, 0.0).then(|| format!("{:?}", self.0))
    }
}

impl<T: ?Sized> Other for &Whole<'_, T> {}
