//! What a test keeps in a thread-local. A worker makes many calls on one thread, so here it lasts for one.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_USED: AtomicBool = AtomicBool::new(false);
thread_local!(static VALUE: Cell<Option<Rc<dyn Any>>> = const { Cell::new(None) });

/// The value that `make` gave when this call first asked for it.
pub fn for_this_call<T: Any>(make: fn() -> T) -> Rc<T> {
    IS_USED.store(true, Relaxed);
    let value = VALUE.take().and_then(|it| it.downcast().ok()).unwrap_or_else(|| Rc::new(make()));
    VALUE.set(Some(value.clone()));
    value
}

#[inline(always)]
pub(super) fn end() {
    if IS_USED.load(Relaxed) {
        forget();
    }
}

#[inline(never)]
fn forget() {
    // A test never drops it, so nothing that happens now is the call's doing.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(VALUE.take())));
}
