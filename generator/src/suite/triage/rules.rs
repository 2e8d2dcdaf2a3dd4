//! The reasons to doubt a likely bug, or to believe it. The first that applies decides.

use super::input::InputFacts;
use super::words::{self, ADMISSIONS, BEYOND_BOUNDS, CHECKED, ENDINGS, OPERATORS, WAITS};
use crate::model::Confidence::{self, High, Low};
use crate::model::{Basis, Failure, FailureKind, Function, Law, Owner, Parameter, Type};

pub struct Evidence<'a> {
    pub failure: &'a Failure,
    /// The function that was called.
    pub function: &'a Function,
    /// The documentation of the type that it belongs to, in lower case.
    pub docs_of_the_type: &'a str,
    /// The crate's function that has the place of the failure.
    pub failing: Option<&'a Function>,
    /// The source from that place onwards.
    pub code: &'a str,
    /// Whether another crate can make the call, or else no function can be called so.
    pub is_api: bool,
    pub law: Option<&'a Law>,
    pub input: InputFacts,
    /// The functions that the input calls before the last.
    pub earlier: Vec<&'a Function>,
    /// Whether the law, if it is a convention, holds for nearly all ordinary inputs.
    pub is_usual: bool,
    /// Whether the call returns if one of its numbers is one less, and if it is one more.
    pub is_isolated: bool,
}

type Verdict = (Confidence, String);

fn low(reason: &str) -> Option<Verdict> {
    Some((Low, reason.into()))
}

fn high(reason: &str) -> Option<Verdict> {
    Some((High, reason.into()))
}

impl Evidence<'_> {
    pub fn verdict(&self) -> Verdict {
        let rules = [
            Self::by_the_user,
            Self::by_the_input,
            Self::by_the_law,
            Self::by_the_documentation,
            Self::by_the_resources,
            Self::by_the_earlier_calls,
            Self::by_the_signature,
            Self::by_the_arithmetic,
            Self::by_the_check,
        ];
        let otherwise = || (High, "it should not panic, as nothing forbids this input".into());
        rules.iter().find_map(|rule| rule(self)).unwrap_or_else(otherwise)
    }

    fn message(&self) -> &str {
        self.failure.message.as_deref().unwrap_or_default()
    }

    /// What the function would return if it refused its input.
    fn refusal(&self) -> Option<&'static str> {
        match self.function.output.standard() {
            Some(("Result", _)) => Some("an error"),
            Some(("Option", _)) => Some("`None`"),
            _ => None,
        }
    }

    fn is_at_an_unwrap(&self) -> bool {
        self.code.starts_with("expect") || self.code.starts_with("unwrap")
    }

    fn is_named(&self, words: &[&str]) -> bool {
        self.function.name.split('_').any(|word| words.contains(&word))
    }

    fn takes(&self, is_wanted: impl Fn(&Type) -> bool) -> bool {
        self.function.parameters.iter().any(|it| it.name != "self" && is_wanted(it.ty.peeled()))
    }

    fn by_the_user(&self) -> Option<Verdict> {
        match self.law?.basis {
            Basis::Property => high("it is marked as a property, so it should hold for any input"),
            Basis::Invariant => high("--invariant says that it holds after each call"),
            _ => None,
        }
    }

    fn by_the_input(&self) -> Option<Verdict> {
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

    fn by_the_law(&self) -> Option<Verdict> {
        let admits = |docs: &str| ADMISSIONS.iter().any(|heading| docs.contains(heading));
        match self.law.filter(|_| self.failure.kind == FailureKind::Law)?.basis {
            _ if admits(&self.function.docs) || admits(self.docs_of_the_type) => {
                low("the documentation lists limitations, of which this may be one")
            }
            Basis::Convention if words::differs_by_rounding(self.message()) => {
                low("the two sides differ only by the rounding of floats")
            }
            Basis::Convention
                if self.function.name == "fmt"
                    && words::differs_by_abbreviation(self.message()) =>
            {
                low("the text may round a number, to be short")
            }
            // A second law starts from the texts that parse, whose fields do agree.
            Basis::Convention if self.input.sets_fields && self.function.name == "fmt" => {
                low("the fields of a value are written out, and may have to agree")
            }
            Basis::Required(name) => high(&format!("the documentation of `{name}` requires it")),
            _ if self.is_usual => high("it holds for nearly all other inputs, so it looks meant"),
            _ => low("only names suggest the law, and it does not hold for nearly all inputs"),
        }
    }

    fn by_the_documentation(&self) -> Option<Verdict> {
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

    fn by_the_resources(&self) -> Option<Verdict> {
        let is_long = self.law.is_some_and(|law| law.basis == Basis::Nesting);
        let is_absurd = self.input.has_large_number || is_long;
        let is_too_much = self.message().starts_with("capacity overflow");
        match self.failure.kind {
            FailureKind::Exit => low("it ends the process, which may be its job"),
            FailureKind::Hang if self.is_named(&WAITS) || self.input.shares_state => {
                low("it may be waiting for another thread")
            }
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

    /// An error is for the arguments of a call, and hardly for a misuse that came before it.
    fn by_the_earlier_calls(&self) -> Option<Verdict> {
        let is_huge =
            self.input.has_huge_size || (self.input.has_huge_count && self.is_at_an_unwrap());
        let is_given_one = self.takes(|ty| matches!(ty, Type::Int(_)));
        let is_a_product = self.input.has_huge_size && self.message().contains("multiply");
        if (is_a_product || (is_huge && !is_given_one)) && !self.is_named(&CHECKED) {
            return low("the input has an absurd size in it");
        }
        BEYOND_BOUNDS.iter().find(|words| self.message().contains(*words))?;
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

    fn by_the_signature(&self) -> Option<Verdict> {
        // An iterator's `None` is its end, and a formatter's error is that of its writer.
        let cannot_refuse = match &self.function.owner {
            Owner::TraitImpl { of, .. } => {
                self.function.name == "fmt"
                    || of
                        .standard()
                        .is_some_and(|it| it.ends_with("Iterator") || it == "PartialOrd")
            }
            _ => false,
        };
        let refusal = self.refusal().filter(|_| !cannot_refuse)?;
        high(&format!("it can return {refusal}, so it should not panic"))
    }

    fn by_the_arithmetic(&self) -> Option<Verdict> {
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

    fn by_the_check(&self) -> Option<Verdict> {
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

fn takes_a_literal(function: &Function) -> bool {
    function.parameters.iter().any(|it| matches!(it.ty, Type::Reference { is_static: true, .. }))
}

fn is_a_time(ty: &Type) -> bool {
    matches!(ty.standard(), Some(("Duration" | "Instant", _)))
}

fn is_range(ty: &Type) -> bool {
    ty.standard().is_some_and(|(name, _)| name.starts_with("Range"))
}

fn is_method(function: &Function) -> bool {
    function.parameter_names().any(|name| name == "self")
}
