//! Remembers where the last panic happened, instead of printing it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::abi::{Datum, Status};

/// The messages that tell failures apart at one place. In `items[at] + 1` the index and the sum have
/// the same place, and every panic of an `Index::index` has that of its caller.
const CHECKS: [&str; 5] =
    ["attempt to ", "internal error", "not yet implemented", "not implemented", "called `Result"];

static KEEP_MESSAGES: AtomicBool = AtomicBool::new(false);
static POISONED: AtomicBool = AtomicBool::new(false);
static PLACE: AtomicU64 = AtomicU64::new(0);
static DETAILS: Mutex<Vec<Datum>> = Mutex::new(Vec::new());

pub(super) fn install_hook() {
    std::panic::set_hook(Box::new(|panic| {
        let Some(location) = panic.location() else { return };
        let payload = panic.payload();
        let message = payload.downcast_ref::<&str>().copied();
        let message = message.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        let check = CHECKS.iter().position(|start| message.is_some_and(|it| it.starts_with(start)));
        let mut place = DefaultHasher::new();
        (location.line(), location.column(), location.file().rsplit('/').next(), check)
            .hash(&mut place);
        PLACE.store(place.finish(), Relaxed);
        let names_poison = |text: &str| text.contains("PoisonError") || text.contains("poisoned");
        POISONED.store(message.is_some_and(names_poison), Relaxed);
        if KEEP_MESSAGES.load(Relaxed) {
            let mut details = vec![
                Datum::Text(location.file().into()),
                Datum::Unsigned(location.line().into()),
                Datum::Unsigned(location.column().into()),
            ];
            details.extend(message.map(|text| Datum::Text(text.into())));
            *DETAILS.lock().unwrap_or_else(PoisonError::into_inner) = details;
        }
    }));
}

#[inline]
pub(super) fn keep_messages(keep: bool) {
    KEEP_MESSAGES.store(keep, Relaxed);
}

#[inline]
pub(super) fn forget() {
    PLACE.store(0, Relaxed);
}

/// How the last panic ended the call.
pub(super) fn status() -> Status {
    if POISONED.swap(false, Relaxed) { Status::Poisoned } else { Status::Panicked }
}

/// A hash of the panic's place. If messages are kept, also its file, line, column and any message.
pub(super) fn last() -> (u64, Vec<Datum>) {
    let mut details = DETAILS.lock().unwrap_or_else(PoisonError::into_inner);
    (PLACE.load(Relaxed), std::mem::take(&mut *details))
}
