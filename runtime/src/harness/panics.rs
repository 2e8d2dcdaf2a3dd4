//! Remembers where the last panic happened, instead of printing it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::abi::{Datum, NEVER_WOKEN, NO_ANSWER, NOT_WAITING, Status};

/// The messages that tell failures apart at one place. In `items[at] + 1` the index and the sum have
/// the same place, and every panic of an `Index::index` has that of its caller.
const CHECKS: [&str; 5] =
    ["attempt to ", "internal error", "not yet implemented", "not implemented", "called `Result"];

/// Code may also take the hook and keep it inside its own, so the hook is set again after so many
/// calls. To do that for each would slow the shortest ones down.
const CALLS_PER_HOOK: u64 = 256;

/// How tokio panics outside the runtime that a call needs.
const WITHOUT_A_RUNTIME: [&str; 5] = [
    "there is no reactor running",
    "A Tokio 1.x context was found, but",
    "`spawn_local` called from outside",
    "can call blocking only when running on the multi-threaded runtime",
    "there is no signal driver running",
];

static KEEP_MESSAGES: AtomicBool = AtomicBool::new(false);
static IS_INSTALLING: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicU64 = AtomicU64::new(0);
static POISONED: AtomicBool = AtomicBool::new(false);
static UNANSWERED: AtomicBool = AtomicBool::new(false);
static PLACE: AtomicU64 = AtomicU64::new(0);
static DETAILS: Mutex<Vec<Datum>> = Mutex::new(Vec::new());

/// Puts the hook back as soon as the user's code sets another, which drops it.
struct Keeper;

impl Drop for Keeper {
    fn drop(&mut self) {
        // `set_hook` drops the old hook once it has released its lock, but refuses a thread that panics.
        if !IS_INSTALLING.load(Relaxed) && !std::thread::panicking() {
            install_hook();
        }
    }
}

#[cold]
pub(super) fn install_hook() {
    let keeper = Keeper;
    IS_INSTALLING.store(true, Relaxed);
    std::panic::set_hook(Box::new(move |panic| {
        let _ = &keeper;
        let Some(location) = panic.location() else { return };
        let payload = panic.payload();
        let message = payload.downcast_ref::<&str>().copied();
        let message = message.or_else(|| payload.downcast_ref::<String>().map(String::as_str));
        let says = |starts: &[&str]| {
            starts.iter().any(|start| message.is_some_and(|it| it.starts_with(start)))
        };
        if says(&["procedural macro API is used outside"]) {
            super::perturbation::note_effect(crate::abi::SideEffect::Compiler);
        } else if says(&WITHOUT_A_RUNTIME) {
            super::perturbation::note_effect(crate::abi::SideEffect::Runtime);
        }
        if says(&[NO_ANSWER, NEVER_WOKEN, NOT_WAITING]) {
            UNANSWERED.store(true, Relaxed);
        }
        let check = CHECKS.iter().position(|start| message.is_some_and(|it| it.starts_with(start)));
        let mut place = DefaultHasher::new();
        (location.line(), location.column(), location.file().rsplit(['/', '\\']).next(), check)
            .hash(&mut place);
        if let Some(field) = message.and_then(differing_field) {
            field.hash(&mut place);
        }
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
    IS_INSTALLING.store(false, Relaxed);
}

/// For an `assert_eq!`, the field at which its sides begin to differ. One law can be broken by
/// several bugs, and this mostly tells them apart.
fn differing_field(message: &str) -> Option<&str> {
    let (left, right) = message.split_once("\n  left: ")?.1.split_once("\n right: ")?;
    let (at, _) = left.char_indices().zip(right.chars()).find(|((_, a), b)| a != b)?.0;
    let (before, _) = left[..at].rsplit_once(": ").filter(|(before, _)| !before.contains('"'))?;
    before.rsplit(' ').next()
}

#[inline]
pub(super) fn keep_messages(keep: bool) {
    KEEP_MESSAGES.store(keep, Relaxed);
}

#[inline]
pub(super) fn forget() {
    PLACE.store(0, Relaxed);
    UNANSWERED.store(false, Relaxed);
    let calls = CALLS.load(Relaxed) + 1;
    CALLS.store(calls, Relaxed);
    if calls.is_multiple_of(CALLS_PER_HOOK) {
        install_hook();
    }
}

/// How the last panic ended the call.
pub(super) fn status() -> Status {
    match (UNANSWERED.load(Relaxed), POISONED.swap(false, Relaxed)) {
        (true, _) => Status::Rejected,
        (_, true) => Status::Poisoned,
        _ => Status::Panicked,
    }
}

/// A hash of the panic's place. If messages are kept, also its file, line, column and any message.
pub(super) fn last() -> (u64, Vec<Datum>) {
    let mut details = DETAILS.lock().unwrap_or_else(PoisonError::into_inner);
    (PLACE.load(Relaxed), std::mem::take(&mut *details))
}

#[test]
fn a_failed_comparison_is_known_by_its_first_differing_field() {
    let field = |left, right| {
        differing_field(&format!("failed\n  left: {left}\n right: {right}")).map(String::from)
    };
    assert_eq!(field("T { a: 1, b: 20 }", "T { a: 1, b: 2 }").as_deref(), Some("b"));
    assert_eq!(field("T { a: 1, b: 20 }", "T { a: 3, b: 2 }").as_deref(), Some("a"));
    assert_eq!([field("None", "Some(T { a: 1 })"), field("\"x: 1\"", "\"x: 2\"")], [None, None]);
}
