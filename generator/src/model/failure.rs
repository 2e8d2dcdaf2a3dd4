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
}

impl FailureKind {
    /// Whether the failure is of the state that some calls lead to, and not of a call.
    pub fn is_of_a_state(self) -> bool {
        matches!(self, Self::DeadEnd | Self::Invariant)
    }

    /// The way in which a test of this failure fails.
    pub fn as_a_test(self) -> Self {
        if self.is_of_a_state() { Self::Panic } else { self }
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
            | FailureKind::Invariant => None,
        };
        Self { kind, message: message.map(String::from), place: None }
    }

    pub fn of_invariant(name: &str) -> Self {
        Self { message: Some(format!("it breaks `{name}`")), ..Self::of(FailureKind::Invariant) }
    }

    /// A place in the standard library says nothing of whose fault it is.
    pub fn has_own_place(&self) -> bool {
        self.place.as_ref().is_some_and(|place| !place.file.contains("/library/"))
    }
}
