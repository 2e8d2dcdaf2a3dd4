//! The rules for a call that uses up its time, its stack or the memory, or that ends the process.

use super::{Verdict, high, low};
use crate::model::{Basis, FailureKind, Type};
use crate::suite::triage::evidence::Evidence;
use crate::suite::triage::words::{self, WAITS};

impl Evidence<'_> {
    pub(super) fn by_the_resources(&self) -> Option<Verdict> {
        let is_long = self.law.is_some_and(|law| law.basis == Basis::Nesting);
        let is_absurd = self.input.has_large_number || is_long;
        let is_too_much = self.message().starts_with("capacity overflow");
        let may_wait = self.is_named(&WAITS)
            || self.input.shares_state
            || words::speaks_of_waiting(&self.function.docs);
        match self.failure.kind {
            FailureKind::Exit => low("it ends the process, which may be its job"),
            FailureKind::Hang if may_wait => low("it may be waiting for another thread"),
            FailureKind::Hang if self.takes(is_a_time) => low("it may be waiting for its time"),
            FailureKind::Hang if is_absurd => low("the input asks for very much work"),
            FailureKind::Hang => high("it should return, as the input is small"),
            FailureKind::StackOverflow if self.input.has_large_number => {
                low("the input asks for a very deep recursion")
            }
            FailureKind::StackOverflow => {
                high("it should return or refuse, as no caller can catch a stack overflow")
            }
            kind if kind == FailureKind::OutOfMemory || is_too_much => match is_absurd {
                true => low("the input asks for an absurd size"),
                false => high("a small input should not need so much memory"),
            },
            FailureKind::Crash => high("safe code should never crash the process"),
            FailureKind::Abort => low("it aborts, which may be meant"),
            _ => None,
        }
    }
}

fn is_a_time(ty: &Type) -> bool {
    matches!(ty.standard(), Some(("Duration" | "Instant", _)))
}
