//! The rules for an input that the caller may have had to avoid.

use super::{Verdict, low};
use crate::model::{FailureKind, Function, Parameter, Type};
use crate::suite::triage::evidence::{Evidence, is_method, is_range};
use crate::suite::triage::input::InputFacts;
use crate::suite::triage::words::{self, BEYOND_BOUNDS, CHECKED, ENDINGS};

impl Evidence<'_> {
    pub(super) fn by_the_input(&self) -> Option<Verdict> {
        match &self.input {
            _ if !self.is_api => low("the function is private, and its callers may avoid this"),
            InputFacts { unchecked: Some(name), .. } => {
                low(&format!("`{name}` leaves its checks to the caller"))
            }
            InputFacts { bypasses_a_constructor: true, .. } => {
                low("a value is written out that its constructor might refuse")
            }
            InputFacts { has_closure: true, .. } => low("it may depend on what a closure returns"),
            InputFacts { has_nan_or_infinity: true, .. }
                if self.refusal().is_none() || self.failure.kind == FailureKind::Law =>
            {
                low("the input has a NaN or an infinity")
            }
            _ => None,
        }
    }

    pub(super) fn by_the_documentation(&self) -> Option<Verdict> {
        let docs = &self.function.docs;
        let is_overflow = self.message().ends_with("with overflow");
        if self.message().starts_with("not yet impl") || self.message().starts_with("not impl") {
            low("the code says that it is not implemented")
        } else if (words::admits_a_panic(docs) || self.docs_of_the_type.contains("# panic"))
            && self.failure.kind == FailureKind::Panic
        {
            low("the documentation speaks of a panic")
        } else if self.message().contains("radix") && self.is_named(&["radix"]) {
            low("it panics for a radix that is out of range, as std's functions do")
        } else if self.is_at_an_unwrap() && self.failing.is_some_and(takes_a_literal) {
            low("it takes a literal, for which a panic is a usual answer")
        } else if self.refusal().is_some() {
            None
        } else if words::has_a_precondition(docs) {
            low("the documentation has a precondition, which the input may break")
        } else if is_overflow && docs.contains("overflow") {
            low("the documentation speaks of overflow")
        } else if self.failing.is_some_and(|callee| callee.documented_panics.is_some()) {
            low("it passes on a documented panic")
        } else {
            None
        }
    }

    pub(super) fn by_the_size(&self) -> Option<Verdict> {
        let is_a_date = self.message().ends_with("duration to instant");
        let is_huge = self.input.has_huge_size
            || (self.input.has_huge_count && (self.is_at_an_unwrap() || is_a_date));
        let is_given_one = self.takes(|ty| matches!(ty, Type::Int(_)));
        let is_a_product = self.input.has_huge_size && self.message().contains("multiply");
        let is_absurd = (is_a_product || (is_huge && !is_given_one)) && !self.is_named(&CHECKED);
        low("the input has an absurd size in it").filter(|_| is_absurd)
    }

    /// Parsers hand on a list and a position in it as one value, which callers do not write.
    pub(super) fn by_the_position(&self) -> Option<Verdict> {
        let is_a_cursor =
            |ty: &Type| matches!(ty, Type::Tuple(it) if matches!(it[..], [_, Type::Int(_)]));
        let is_misplaced = self.message().contains("shift") || self.is_beyond_bounds();
        low("the number in the pair may be a position, which has to be in range")
            .filter(|_| is_misplaced && self.takes(is_a_cursor))
    }

    fn is_beyond_bounds(&self) -> bool {
        BEYOND_BOUNDS.iter().any(|words| self.message().contains(words))
    }

    /// An error is for the arguments of a call, and hardly for a misuse that came before it.
    pub(super) fn by_the_earlier_calls(&self) -> Option<Verdict> {
        if !self.is_beyond_bounds() {
            return None;
        }
        let is_made_from_a_range =
            |it: &&&Function| !is_method(it) && it.parameters.iter().any(|it| is_range(&it.ty));
        let demanding = self.earlier.iter().find(|it| words::has_a_precondition(&it.docs));
        if self.is_named(&ENDINGS) && self.message().starts_with("attempt") {
            low("it may have to follow a call that begins what it ends")
        } else if let Some(Parameter { name, .. }) = self.given_before() {
            low(&format!("`{name}` may have to be the same as in an earlier call"))
        } else if let Some(Function { name, .. }) = self.earlier.iter().find(is_made_from_a_range) {
            low(&format!("the caller may have to keep the range of `{name}` in bounds"))
        } else if let Some(Function { name, .. }) = demanding.filter(|_| self.refusal().is_none()) {
            low(&format!("`{name}` has a precondition, which the input may break"))
        } else {
            None
        }
    }

    /// A buffer that the function was lent before, or a slice that a value was made from.
    fn given_before(&self) -> Option<&Parameter> {
        self.function.parameters.iter().filter(|it| it.name != "self").find(|parameter| {
            let is_lent = matches!(parameter.ty, Type::Reference { mutable: true, .. });
            let is_slice = matches!(parameter.ty.peeled(), Type::Slice(_));
            self.earlier.iter().any(|it| {
                it.parameter_names().any(|name| name == parameter.name)
                    && if is_method(it) { is_lent } else { is_slice }
            })
        })
    }
}

fn takes_a_literal(function: &Function) -> bool {
    function.parameters.iter().any(|it| matches!(it.ty, Type::Reference { is_static: true, .. }))
}
