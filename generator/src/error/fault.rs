//! Bugs in sbst itself. One that a single target brings out must cost only that target.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use super::exit::Exit;
use crate::model::{HOW_TO_REPORT, InternalError};
use crate::util::printable;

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

/// The panics that one stage has gone on after. The stage returns them with its result.
#[derive(Default)]
pub struct Faults(RefCell<Vec<InternalError>>);

impl Faults {
    /// Does one `stage` of the work on a target. If that panics there is no result, and the caller
    /// must do without the target.
    pub fn contain<T>(
        &self,
        stage: &str,
        target: impl Fn() -> String,
        work: impl FnOnce() -> T,
    ) -> Option<T> {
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
            self.add(target(), format!("while {stage} it, sbst {}", last_panic()));
        }
        done
    }

    fn add(&self, target: String, message: String) {
        let said = printable(&format!("`{target}`: {message}"));
        let error = InternalError { target: Some(target), message, help: HOW_TO_REPORT };
        if !self.0.borrow().contains(&error) {
            anstream::eprintln!("internal error: {said}\n  help: {HOW_TO_REPORT}");
            self.0.borrow_mut().push(error);
        }
    }

    pub fn into_errors(self) -> Vec<InternalError> {
        self.0.into_inner()
    }
}

fn last_panic() -> String {
    let said = LAST_PANIC.lock().unwrap_or_else(PoisonError::into_inner).take();
    said.unwrap_or_else(|| "panicked".into())
}
