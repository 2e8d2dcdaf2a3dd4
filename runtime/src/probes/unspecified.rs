//! Notices what the standard library leaves unspecified, so that no test depends on it: the order
//! of a hash table, the values of `DefaultHasher`, and the text of `type_name`.
//!
//! The macro recognises these calls by name alone, so a probe must accept a value of any type, and
//! passes it through unchanged unless it is one of the standard library's.

use std::any::TypeId;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::by_type::erased_id;
use super::{at_run_time, recorder};
use crate::abi::{LONGEST_HASH_ORDER, SideEffect};

/// Whether the run is observed for a test. The search itself has no use for these side effects.
static IS_WATCHED: AtomicBool = AtomicBool::new(false);
/// Zero for this toolchain's own answers.
static PERTURBATION: AtomicU64 = AtomicU64::new(0);

pub(crate) fn watch(is_watched: bool, perturbation: u64) {
    IS_WATCHED.store(is_watched, Relaxed);
    PERTURBATION.store(perturbation, Relaxed);
}

/// Notes a side effect, and returns the current perturbation.
#[inline]
fn note_effect(effect: SideEffect) -> u64 {
    if let Some(trace) = recorder::buffer().filter(|_| IS_WATCHED.load(Relaxed)) {
        trace.touch(effect);
    }
    PERTURBATION.load(Relaxed)
}

trait Unordered {
    /// How many items the value yields in the order of a hash table.
    fn unordered_len(&self) -> usize;
}

macro_rules! unordered {
    ($($default:ident)?; $([$($generics:tt)*] $ty:ty,)*) => {
        impl<T> Unordered for T {
            #[inline(always)]
            $($default)? fn unordered_len(&self) -> usize {
                0
            }
        }
        $(impl<$($generics)*> Unordered for $ty {
            #[inline(always)]
            fn unordered_len(&self) -> usize {
                self.len()
            }
        })*
    };
}

#[cfg(not(sbst_unstable))]
unordered!(;);
#[cfg(sbst_unstable)]
const _: () = {
    use std::collections::{HashMap, HashSet, hash_map as map, hash_set as set};
    unordered! {
        default;
        [K, V, S] HashMap<K, V, S>,
        [K, V, S] &HashMap<K, V, S>,
        [K, V] map::Iter<'_, K, V>,
        [K, V] map::IterMut<'_, K, V>,
        [K, V] map::IntoIter<K, V>,
        [K, V] map::Keys<'_, K, V>,
        [K, V] map::IntoKeys<K, V>,
        [K, V] map::Values<'_, K, V>,
        [K, V] map::ValuesMut<'_, K, V>,
        [K, V] map::IntoValues<K, V>,
        [K, V] map::Drain<'_, K, V>,
        [K, S] HashSet<K, S>,
        [K, S] &HashSet<K, S>,
        [K] set::Iter<'_, K>,
        [K] set::IntoIter<K>,
        [K] set::Drain<'_, K>,
    }
};

#[inline(always)]
fn note_order<T>(items: &T) {
    let len = items.unordered_len();
    if len > 1 {
        note_effect(if len > LONGEST_HASH_ORDER {
            SideEffect::LongHashOrder
        } else {
            SideEffect::HashOrder
        });
    }
}

#[inline(always)]
fn is<T: ?Sized, U: 'static>() -> bool {
    let id = erased_id::<T>();
    [TypeId::of::<U>(), TypeId::of::<&U>(), TypeId::of::<&mut U>()].contains(&id)
}

#[inline(always)]
fn is_std_hasher<T: ?Sized>() -> bool {
    is::<T, DefaultHasher>() || is::<T, BuildHasherDefault<DefaultHasher>>()
}

/// If the value is a `U`, replaces it under a perturbation by what another toolchain might give.
#[inline(always)]
fn replace<T, U: Copy + 'static>(value: *mut T, other: fn(U, u64) -> U) {
    if erased_id::<T>() == TypeId::of::<U>() {
        let perturbation = note_effect(SideEffect::Toolchain);
        if perturbation != 0 {
            // SAFETY: `T` is `U` but for lifetimes, the callers point to a local of their own, and
            // what `other` returns borrows nothing.
            unsafe { *value.cast::<U>() = other(*value.cast::<U>(), perturbation) };
        }
    }
}

const_if_unstable! {
    /// Passes on items that are about to be iterated over.
    #[inline(always)]
    pub fn in_order[T](items: T) -> T {
        let borrowed = &items;
        at_run_time((), move || note_order(borrowed));
        items
    }

    /// Whether a value is the standard hasher, or what builds it with fixed keys.
    #[inline(always)]
    pub fn is_default_hasher[T: ?Sized](_hasher: &T) -> bool {
        at_run_time(false, is_std_hasher::<T>)
    }

    /// Passes on a hash.
    #[inline(always)]
    pub fn hash[T](is_default: bool, hash: T) -> T {
        let mut hash = hash;
        let place = &raw mut hash;
        if is_default {
            at_run_time((), move || replace(place, other_hash));
        }
        hash
    }

    /// Passes on the name of a type.
    #[inline(always)]
    pub fn name[T](name: T) -> T {
        let mut name = name;
        let place = &raw mut name;
        at_run_time((), move || replace::<T, &str>(place, |_, _| "elsewhere::Renamed"));
        name
    }
}

/// Scrambles a hash. Equal hashes stay equal, and unequal ones unequal.
fn other_hash(hash: u64, perturbation: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (hash ^ perturbation.wrapping_mul(ODD)).wrapping_mul(ODD);
    mixed ^ mixed >> 32
}
