//! How near a collection or a range is to holding a value, or to being empty.
//!
//! These types have parameters, so no `TypeId` tells them. But a method's receiver always has a
//! known type, so `(&Look(&receiver)).sbst_has(…)` can find the method of [`Known`] for a standard
//! collection, and after one more borrow that of [`Unknown`].

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ops::{Range, RangeInclusive};

use super::predicate::{Verdict, closing};
use super::{Distance, Operand, Site, Split};

/// A larger collection is not searched. To look at only a part would depend on hash order.
const MOST_KEYS: usize = 256;

/// See the module.
pub struct Look<'a, T: ?Sized>(pub &'a T);

/// A standard collection.
pub trait Collection {
    /// Whether `get` takes a position, and not a key.
    const IS_INDEXED: bool = false;
    /// Whether it holds `key`.
    fn has(&self, site: &'static Site, key: Operand) -> Verdict;
    /// How many items it has.
    fn count(&self) -> Option<usize>;
}

/// See the module.
pub trait Known {
    /// For `contains`, `contains_key` and `binary_search`.
    fn sbst_has(&self, site: &'static Site, key: Operand) -> Verdict;
    /// For `get` and `remove`.
    fn sbst_get(&self, site: &'static Site, key: Operand) -> Verdict;
    /// For `is_empty`.
    fn sbst_is_empty(&self) -> Verdict;
}

/// See the module.
pub trait Unknown {
    /// Nothing.
    fn sbst_has(&self, _: &'static Site, _: Operand) -> Verdict {
        None
    }
    /// Nothing.
    fn sbst_get(&self, _: &'static Site, _: Operand) -> Verdict {
        None
    }
    /// Nothing.
    fn sbst_is_empty(&self) -> Verdict {
        None
    }
}

impl<T: ?Sized> Unknown for &Look<'_, T> {}

impl<T: Collection + ?Sized> Known for Look<'_, T> {
    fn sbst_has(&self, site: &'static Site, key: Operand) -> Verdict {
        self.0.has(site, key)
    }

    fn sbst_get(&self, site: &'static Site, key: Operand) -> Verdict {
        if !T::IS_INDEXED {
            return self.0.has(site, key);
        }
        within(site, key, Operand::Unknown, Operand::Unsigned(self.0.count()? as u128), false)
    }

    fn sbst_is_empty(&self) -> Verdict {
        closing(Distance::exact(self.0.count()? as u128))
    }
}

fn nearest<'a, T: 'a>(
    site: &'static Site,
    keys: impl ExactSizeIterator<Item = &'a T>,
    wanted: Operand,
) -> Verdict {
    match keys.len() {
        // Any key is nearer than none.
        0 => return closing(Distance::exact(u128::MAX)),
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
    closing(gap)
}

/// Inside a range, the distance is that to its nearer end.
fn within(
    site: &'static Site,
    value: Operand,
    start: Operand,
    end: Operand,
    inclusive: bool,
) -> Verdict {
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

            fn has(&self, site: &'static Site, key: Operand) -> Verdict {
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

            fn has(&self, site: &'static Site, key: Operand) -> Verdict {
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
    fn has(&self, site: &'static Site, key: Operand) -> Verdict {
        within(site, key, Operand::of(&self.start), Operand::of(&self.end), false)
    }

    fn count(&self) -> Option<usize> {
        None
    }
}

impl<T> Collection for RangeInclusive<T> {
    fn has(&self, site: &'static Site, key: Operand) -> Verdict {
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

            fn has(&self, site: &'static Site, key: Operand) -> Verdict {
                T::has(self, site, key)
            }

            fn count(&self) -> Option<usize> {
                T::count(self)
            }
        }
    )*};
}

pointers!(&T, &mut T, Box<T>, std::rc::Rc<T>, std::sync::Arc<T>);
