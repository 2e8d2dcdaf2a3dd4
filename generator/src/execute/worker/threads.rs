//! The threads on which the user's code runs.

use std::thread::{Scope, ScopedJoinHandle};

use crate::os;

/// A test's thread has 2 MiB, but probes make frames larger.
pub const MAX_STACK: usize = 8 << 20;
/// Room for the counted stack, and for code without probes beyond it.
pub const THREAD_STACK: usize = 8 * MAX_STACK;

pub fn spawn<'s, R: Send + 's>(
    scope: &'s Scope<'s, '_>,
    action: impl FnOnce() -> R + Send + 's,
) -> ScopedJoinHandle<'s, R> {
    let thread = std::thread::Builder::new().stack_size(THREAD_STACK).spawn_scoped(scope, action);
    thread.unwrap_or_else(|_| os::exit_now(1))
}
