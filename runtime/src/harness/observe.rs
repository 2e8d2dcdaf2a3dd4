//! Describes results, so that the generator can write assertions about them.

use std::fmt::{Debug, Display, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::abi::{Datum, FIRST_CHARACTERS, FIRST_ITEMS, LONGEST_LIST, LONGEST_TEXT};

/// How much of a value is described.
struct Limits {
    list: usize,
    text: usize,
    entries: usize,
    formatted: usize,
}

/// These limits match what a test asserts, so that a mutant that changes an observation is killed.
const ASSERTED: Limits =
    Limits { list: LONGEST_LIST, text: LONGEST_TEXT, entries: FIRST_ITEMS, formatted: 2048 };
const IN_FULL: Limits = Limits { list: 4096, text: 1 << 16, entries: 4096, formatted: 1 << 16 };
static IS_IN_FULL: AtomicBool = AtomicBool::new(false);
/// Past this length, a value's getters and fields read better than its `Debug` text.
const LONGEST_DEBUG: usize = 200;

/// Describes more than a test would assert from now on, since two versions may differ anywhere.
pub fn describe_in_full() {
    IS_IN_FULL.store(true, Ordering::Relaxed);
}

fn limits() -> Limits {
    if IS_IN_FULL.load(Ordering::Relaxed) { IN_FULL } else { ASSERTED }
}

/// Describes a list as its length and its items. Of a long list, only the first few items.
pub fn list<I: ExactSizeIterator>(items: I, describe: impl FnMut(I::Item) -> Datum) -> Datum {
    let len = items.len();
    first_items(len, &mut items.map(describe))
}

/// The harness describes thousands of lists, and this part is compiled only once for them all.
fn first_items(len: usize, items: &mut dyn Iterator<Item = Datum>) -> Datum {
    let items = items.take(if len > limits().list { FIRST_ITEMS } else { len });
    Datum::List(vec![Datum::Unsigned(len as u128), Datum::List(items.collect())])
}

/// Describes a hash map or set as its length and a few entries, chosen regardless of hash order.
pub fn entries<I: ExactSizeIterator>(items: I, describe: impl FnMut(I::Item) -> Datum) -> Datum {
    let len = items.len();
    let mut entries: Vec<_> = items.filter(|_| len <= limits().list).map(describe).collect();
    entries.sort_by_cached_key(|entry| {
        let mut bytes = Vec::new();
        entry.encode(&mut bytes);
        bytes
    });
    entries.truncate(limits().entries);
    Datum::List(vec![Datum::Unsigned(len as u128), Datum::List(entries)])
}

/// Describes a string as its length and its text. Of a long string, only the start.
pub fn text(text: &str) -> Datum {
    let shown = match text.len() > limits().text {
        true => text.chars().take(FIRST_CHARACTERS).collect(),
        false => text.into(),
    };
    Datum::List(vec![Datum::Unsigned(text.len() as u128), Datum::Text(shown)])
}

/// Drops formatted text that is long or seems to hold an address. For values that can also be
/// checked in other ways.
pub fn brief(formatted: Datum) -> Datum {
    match formatted {
        Datum::Text(text) if text.len() > LONGEST_DEBUG || text.contains(": 0x") => Datum::Unknown,
        brief => brief,
    }
}

/// The fields of a tuple or a struct, or a variant's number and then its fields.
pub fn parts<const N: usize>(parts: [Datum; N]) -> Datum {
    Datum::List(parts.into())
}

/// A value whose traits only the compiler knows. `(&Opaque(&v)).sbst_debug()` finds the method of
/// [`ByDebug`] if the type has `Debug`, and after one more borrow that of [`Neither`].
pub struct Opaque<'a, T: ?Sized>(pub &'a T);

/// See [`Opaque`].
pub trait ByDebug {
    /// The `Debug` text.
    fn sbst_debug(&self) -> Datum;
}

/// See [`Opaque`].
pub trait ByDisplay {
    /// The `Display` text.
    fn sbst_display(&self) -> Datum;
}

/// See [`Opaque`].
pub trait Neither {
    /// The fallback for a type that lacks the formatting trait.
    fn sbst_debug(&self) -> Datum {
        Datum::Unknown
    }

    /// The fallback for a type that lacks the formatting trait.
    fn sbst_display(&self) -> Datum {
        Datum::Unknown
    }
}

impl<T: Debug + ?Sized> ByDebug for Opaque<'_, T> {
    fn sbst_debug(&self) -> Datum {
        formatted(format_args!("{:?}", self.0))
    }
}

impl<T: Display + ?Sized> ByDisplay for Opaque<'_, T> {
    fn sbst_display(&self) -> Datum {
        formatted(format_args!("{}", self.0))
    }
}

impl<T: ?Sized> Neither for &Opaque<'_, T> {}

/// The whole text, or nothing if it is too long or formatting fails.
fn formatted(arguments: std::fmt::Arguments) -> Datum {
    struct Bounded(String);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > limits().formatted { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    let mut text = Bounded(String::new());
    let write = std::panic::AssertUnwindSafe(|| text.write_fmt(arguments));
    match std::panic::catch_unwind(write) {
        Ok(Ok(())) => Datum::Text(text.0),
        _ => Datum::Unknown,
    }
}

/// Describes the result of a getter, or gives `Unknown` if the getter panics.
pub fn attempt(describe: &dyn Fn() -> Datum) -> Datum {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(describe)).unwrap_or(Datum::Unknown)
}
