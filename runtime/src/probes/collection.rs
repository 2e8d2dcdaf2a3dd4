//! How near a collection or a range is to holding a value, or to being empty.
//!
//! Collections are generic, so no one `TypeId` identifies them. This module uses autoref
//! specialisation instead: `(&Receiver(&receiver)).sbst_has(…)` finds the method of [`Known`] for
//! a standard collection, and falls back to the method of [`Unknown`] for any other type.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ops::{Range, RangeInclusive};

use super::predicate::{Prediction, holds_at_zero};
use super::{Distance, Operand, Site, Split};

/// A larger collection is not searched. To look at only a part would depend on hash order.
const MOST_KEYS: usize = 256;

/// Wraps the receiver of a method call, so that its type selects [`Known`] or [`Unknown`].
pub struct Receiver<'a, T: ?Sized>(pub &'a T);

/// A standard collection.
pub trait Collection {
    /// Whether `get` takes a position, and not a key.
    const IS_INDEXED: bool = false;
    /// Whether the collection holds `key`.
    fn has(&self, site: &'static Site, key: Operand) -> Prediction;
    /// The number of items, or `None` for a range.
    fn count(&self) -> Option<usize>;
}

/// The predictions for a standard collection.
pub trait Known {
    /// For `contains`, `contains_key` and `binary_search`.
    fn sbst_has(&self, site: &'static Site, key: Operand) -> Prediction;
    /// For `get` and `remove`.
    fn sbst_get(&self, site: &'static Site, key: Operand) -> Prediction;
    /// For `is_empty`.
    fn sbst_is_empty(&self) -> Prediction;
    /// The length that an index has to be within.
    fn sbst_len(&self) -> Option<usize>;
}

/// The fallback for any other type.
pub trait Unknown {
    /// No prediction.
    fn sbst_has(&self, _: &'static Site, _: Operand) -> Prediction {
        None
    }
    /// No prediction.
    fn sbst_get(&self, _: &'static Site, _: Operand) -> Prediction {
        None
    }
    /// No prediction.
    fn sbst_is_empty(&self) -> Prediction {
        None
    }
    /// No length.
    fn sbst_len(&self) -> Option<usize> {
        None
    }
}

impl<T: ?Sized> Unknown for &Receiver<'_, T> {}

impl<T: Collection + ?Sized> Known for Receiver<'_, T> {
    fn sbst_has(&self, site: &'static Site, key: Operand) -> Prediction {
        self.0.has(site, key)
    }

    fn sbst_get(&self, site: &'static Site, key: Operand) -> Prediction {
        if !T::IS_INDEXED {
            return self.0.has(site, key);
        }
        let len = self.0.count()? as u128;
        match key {
            Operand::Unsigned(index) => below(site, index, len),
            _ => within(site, key, Operand::Unknown, Operand::Unsigned(len), false),
        }
    }

    fn sbst_is_empty(&self) -> Prediction {
        holds_at_zero(Distance::exact(self.0.count()? as u128))
    }

    fn sbst_len(&self) -> Option<usize> {
        self.0.count().filter(|_| T::IS_INDEXED)
    }
}

fn nearest<'a, T: 'a>(
    site: &'static Site,
    keys: impl ExactSizeIterator<Item = &'a T>,
    wanted: Operand,
) -> Prediction {
    match keys.len() {
        // Any key is nearer than none.
        0 => return holds_at_zero(Distance::exact(u128::MAX)),
        1..=MOST_KEYS => {}
        _ => return None,
    }
    let gaps = keys.map(Operand::of).filter_map(|key| Some((key.difference(wanted)?, key)));
    // Ties are broken by value, so that hash order has no say.
    let (gap, key) = gaps.min_by(|(a, first), (b, second)| {
        a.cmp(b).then_with(|| match (first, second) {
            (Operand::Text(first), Operand::Text(second)) => first.cmp(second),
            _ => first.order(*second).unwrap_or(std::cmp::Ordering::Equal),
        })
    })?;
    site.compared(Split::Equal, wanted, key);
    holds_at_zero(gap)
}

/// As [`within`] for an index, which parsers ask about at each character.
fn below(site: &'static Site, index: u128, len: u128) -> Prediction {
    site.compared_to_ends(
        Operand::Unsigned(index),
        Operand::Unknown,
        Operand::Unsigned(len),
        false,
    );
    Some((index < len, Distance::exact(index.abs_diff(len)).and(Distance::K)))
}

/// Whether `value` is in a range, and its distance to the nearer end.
fn within(
    site: &'static Site,
    value: Operand,
    start: Operand,
    end: Operand,
    inclusive: bool,
) -> Prediction {
    let to_end = value.order(end)?;
    let is_low = value.order(start).is_some_and(|order| order.is_lt());
    let gap = [start, end].into_iter().filter_map(|end| value.difference(end)).min()?;
    site.compared_to_ends(value, start, end, inclusive);
    Some((!is_low && (to_end.is_lt() || (inclusive && to_end.is_eq())), gap.and(Distance::K)))
}

macro_rules! collections {
    ($([$($generics:tt)*] $collection:ty, $keys:ident, $is_indexed:literal;)*) => {$(
        impl<$($generics)*> Collection for $collection {
            const IS_INDEXED: bool = $is_indexed;

            fn has(&self, site: &'static Site, key: Operand) -> Prediction {
                nearest(site, self.$keys(), key)
            }

            fn count(&self) -> Option<usize> {
                Some(self.len())
            }
        }
    )*};
}

collections! {
    [T] [T], iter, true;
    [T, const N: usize] [T; N], iter, true;
    [T] Vec<T>, iter, true;
    [T] VecDeque<T>, iter, true;
    [T] BTreeSet<T>, iter, false;
    [T, S] HashSet<T, S>, iter, false;
    [K, V] BTreeMap<K, V>, keys, false;
    [K, V, S] HashMap<K, V, S>, keys, false;
}

macro_rules! texts {
    ($($text:ty),*) => {$(
        impl Collection for $text {
            const IS_INDEXED: bool = true;

            fn has(&self, site: &'static Site, key: Operand) -> Prediction {
                site.infix(Operand::Text(self), key)
            }

            fn count(&self) -> Option<usize> {
                Some(self.len())
            }
        }
    )*};
}

texts!(str, String, std::borrow::Cow<'_, str>);

impl<T> Collection for Range<T> {
    fn has(&self, site: &'static Site, key: Operand) -> Prediction {
        within(site, key, Operand::of(&self.start), Operand::of(&self.end), false)
    }

    fn count(&self) -> Option<usize> {
        None
    }
}

impl<T> Collection for RangeInclusive<T> {
    fn has(&self, site: &'static Site, key: Operand) -> Prediction {
        within(site, key, Operand::of(self.start()), Operand::of(self.end()), true)
    }

    fn count(&self) -> Option<usize> {
        None
    }
}

macro_rules! pointers {
    ($($pointer:ty),*) => {$(
        impl<T: Collection + ?Sized> Collection for $pointer {
            const IS_INDEXED: bool = T::IS_INDEXED;

            fn has(&self, site: &'static Site, key: Operand) -> Prediction {
                T::has(self, site, key)
            }

            fn count(&self) -> Option<usize> {
                T::count(self)
            }
        }
    )*};
}

pointers!(
    &T,
    &mut T,
    Box<T>,
    std::rc::Rc<T>,
    std::sync::Arc<T>,
    std::cell::Ref<'_, T>,
    std::cell::RefMut<'_, T>,
    std::sync::MutexGuard<'_, T>,
    std::sync::RwLockReadGuard<'_, T>,
    std::sync::RwLockWriteGuard<'_, T>
);

/// The call that is being predicted would fill it too.
impl<T: Collection, F: FnOnce() -> T> Collection for std::sync::LazyLock<T, F> {
    const IS_INDEXED: bool = T::IS_INDEXED;

    fn has(&self, site: &'static Site, key: Operand) -> Prediction {
        T::has(self, site, key)
    }

    fn count(&self) -> Option<usize> {
        T::count(self)
    }
}
