//! Bugs in sbst itself. One that a single target brings out must cost only that target.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;

use crate::error::Exit;
use crate::util::printable;

pub const HOW_TO_REPORT: &str = "this is a bug in sbst, and not in your code. Please report it to \
    sbst's maintainers with this message, `sbst --version`, `rustc --version` and the function";

/// A panic of sbst's own, which the run went on after.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InternalError {
    /// The function or the crate that it cost.
    pub target: Option<String>,
    pub message: String,
    pub help: &'static str,
}

/// A panic can happen in any stage and on any thread, so they are all listed here.
static CONTAINED: Mutex<Vec<InternalError>> = Mutex::new(Vec::new());
/// The message and the place of the first panic that has not yet been listed.
static LAST_PANIC: Mutex<Option<String>> = Mutex::new(None);

/// Runs a command, and turns a panic that no stage contained into an error.
pub fn watch<T>(command: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let said = panic.to_string().replace(":\n", ": ");
        LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(said);
        if std::env::var_os("RUST_BACKTRACE").is_some_and(|wanted| wanted != "0") {
            print(panic);
        }
    }));
    panic::catch_unwind(AssertUnwindSafe(command)).unwrap_or_else(|_| {
        Err(Exit::Error.because(format!("internal error: {}", last_panic()), HOW_TO_REPORT))
    })
}

/// Does one `stage` of the work on a target. There is no result if that panics, and the caller must
/// then do without the target.
pub fn contain<T>(stage: &str, target: impl Fn() -> String, work: impl FnOnce() -> T) -> Option<T> {
    let work = || {
        // The end-to-end tests need a panic to contain, and no known input gives one.
        if cfg!(debug_assertions)
            && let Ok(wanted) = std::env::var("SBST_PANIC_AT")
        {
            assert!(wanted != format!("{stage} {}", target()), "asked to");
        }
        work()
    };
    let done = panic::catch_unwind(AssertUnwindSafe(work)).ok();
    if done.is_none() {
        let (target, message) = (target(), format!("while {stage} it, sbst {}", last_panic()));
        let said = printable(&format!("`{target}`: {message}"));
        let error = InternalError { target: Some(target), message, help: HOW_TO_REPORT };
        let mut contained = CONTAINED.lock().unwrap_or_else(PoisonError::into_inner);
        if !contained.contains(&error) {
            anstream::eprintln!("internal error: {said}\n  help: {HOW_TO_REPORT}");
            contained.push(error);
        }
    }
    done
}

/// The panics that have been contained so far.
pub fn contained() -> Vec<InternalError> {
    CONTAINED.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

fn last_panic() -> String {
    let said = LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner).take();
    said.unwrap_or_else(|| "panicked".into())
}
