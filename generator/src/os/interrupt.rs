//! Ctrl-C. Once the search has begun, the first one only asks it to stop. Any other ends the run.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// What a shell reports for a process that SIGINT ended.
const INTERRUPTED: i32 = 130;

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static IS_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Makes the first Ctrl-C a request to stop, because from now on there is work that is worth
/// saving.
pub fn defer() {
    if !IS_DEFERRED.swap(true, Relaxed) {
        // Without a handler, Ctrl-C still ends the run, and that loses nothing of the user's.
        let _ = ctrlc::set_handler(|| {
            if IS_REQUESTED.swap(true, Relaxed) {
                super::family::process::exit_now(INTERRUPTED);
            }
            anstream::eprintln!(
                "\nstopping, to verify and write what was found; Ctrl-C again leaves at once"
            );
        });
    }
}

pub fn is_requested() -> bool {
    IS_REQUESTED.load(Relaxed)
}
