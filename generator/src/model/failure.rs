//! The ways in which a call can fail to return.

use serde::Serialize;

use super::place::PanicPlace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "&str")]
pub enum FailureKind {
    Panic,
    Hang,
    StackOverflow,
    Exit,
    Abort,
    Crash,
    OutOfMemory,
    /// No call changes the state.
    DeadEnd,
    /// An invariant of the user's does not hold in the state.
    Invariant,
    /// The calls return, but what they give breaks a law.
    Law,
}

impl FailureKind {
    /// Whether the failure is of the state that some calls lead to, and not of a call.
    pub fn is_of_a_state(self) -> bool {
        matches!(self, Self::DeadEnd | Self::Invariant)
    }

    /// The way in which a test of this failure fails.
    pub fn as_a_test(self) -> Self {
        if self.is_of_a_state() || self == Self::Law { Self::Panic } else { self }
    }
}

impl From<FailureKind> for &str {
    fn from(kind: FailureKind) -> Self {
        match kind {
            FailureKind::Panic => "panic",
            FailureKind::Hang => "hang",
            FailureKind::StackOverflow => "stack-overflow",
            FailureKind::Exit => "exit",
            FailureKind::Abort => "abort",
            FailureKind::Crash => "crash",
            FailureKind::OutOfMemory => "out-of-memory",
            FailureKind::DeadEnd => "dead-end",
            FailureKind::Invariant => "invariant",
            FailureKind::Law => "law",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// The failure in words. A panic whose payload is not a string has none.
    pub message: Option<String>,
    pub place: Option<PanicPlace>,
}

impl Failure {
    pub fn of(kind: FailureKind) -> Self {
        let message = match kind {
            FailureKind::Hang => Some("it does not return within 2 s"),
            FailureKind::StackOverflow => Some("it overflows the stack"),
            FailureKind::Abort => Some("it aborts the process"),
            FailureKind::OutOfMemory => Some("it runs out of memory"),
            FailureKind::DeadEnd => Some("no call changes this state"),
            FailureKind::Panic
            | FailureKind::Exit
            | FailureKind::Crash
            | FailureKind::Invariant
            | FailureKind::Law => None,
        };
        Self { kind, message: message.map(String::from), place: None }
    }

    pub fn of_invariant(name: &str) -> Self {
        Self { message: Some(format!("it breaks `{name}`")), ..Self::of(FailureKind::Invariant) }
    }

    /// The start of the message, without the parts that depend on the input.
    pub fn gist(&self) -> String {
        let message = self.message.as_deref().unwrap_or_default();
        let start = message.split(['\n', ';', ':', '\'', '"']).next().unwrap_or_default();
        start.replace(char::is_numeric, "")
    }

    /// A place in the standard library says nothing of whose fault it is.
    pub fn has_own_place(&self) -> bool {
        self.place.as_ref().is_some_and(|place| !is_of_std(&place.file))
    }
}

/// The standard library's files are named by its commit, by the toolchain's copy of them, or from
/// the root of its repository.
fn is_of_std(file: &str) -> bool {
    let crates = ["library/alloc/src/", "library/core/src/", "library/std/src/"];
    file.starts_with("/rustc/")
        || file.replace('\\', "/").contains("/rustlib/src/rust/library/")
        || crates.iter().any(|start| file.starts_with(start))
}

#[test]
fn a_folder_called_library_is_not_the_standard_one() {
    assert!(is_of_std("/rustc/5980/library/core/src/num/mod.rs"));
    assert!(is_of_std("library/alloc/src/raw_vec/mod.rs"));
    assert!(!is_of_std("src/library/loans.rs") && !is_of_std("/home/me/library/src/lib.rs"));
}
