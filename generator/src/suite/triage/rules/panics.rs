//! The rules for a panic that nothing in the input or the documentation excuses.

use super::{Verdict, high, low};
use crate::model::Type;
use crate::suite::triage::evidence::{Evidence, is_method, is_range};
use crate::suite::triage::words::OPERATORS;

impl Evidence<'_> {
    pub(super) fn by_the_signature(&self) -> Option<Verdict> {
        high(&format!("it can return {}, so it should not panic", self.refusal()?))
    }

    pub(super) fn by_the_arithmetic(&self) -> Option<Verdict> {
        // Arithmetic on a dependency's numbers has messages of its own.
        let is_foreign = self.failing.is_none() && self.is_named(&OPERATORS);
        let message =
            Some(self.message()).filter(|it| is_foreign || it.starts_with("attempt to "))?;
        // A generic parameter may be a number too.
        let takes_a_number = self.takes(|ty| ty.any(|part| matches!(part, Type::Int(_))))
            || (self.input.has_number && self.earlier.is_empty() && !is_method(self.function));
        if self.is_named(&OPERATORS) {
            low("it is arithmetic, which panics as std's operators do")
        } else if message.contains("shift") && self.input.has_number {
            low("it shifts by too much for these numbers, as std's operators can")
        } else if self.is_isolated && message.ends_with("with overflow") {
            high("it should return, as it does for the numbers on both sides of this one")
        } else if self.input.has_large_number || self.input.has_wide_number {
            low("the numbers are too large for the result, as they can be for std's operators")
        } else if takes_a_number || (self.input.has_number && message.contains("zero")) {
            low("the arithmetic has no result for these numbers, as with std's operators")
        } else {
            None
        }
    }

    pub(super) fn by_the_check(&self) -> Option<Verdict> {
        let is_text = self.message().contains("char boundary");
        let is_list = |ty: &Type| {
            matches!(ty, Type::Slice(_)) || ty.standard().is_some_and(|(it, _)| it == "Vec")
        };
        let takes_a_position = self.takes(|ty| matches!(ty, Type::Int(_)) || is_range(ty));
        if self.message().contains("entered unreachable code") {
            high("the code says that this cannot happen")
        } else if self.is_at_an_unwrap() {
            low("the function cannot refuse its input, so the `unwrap` may be its way to")
        } else if self.input.has_large_number || (takes_a_position && !is_text) {
            low("the caller may have to keep the numbers in range")
        } else if self.takes(is_list) && !is_text {
            low("the caller may have to give a list of the right length")
        } else if self.failure.place.is_none() || !self.failure.has_own_place() && !is_text {
            low("it passes on a panic of the standard library")
        } else {
            None
        }
    }
}
