//! What is known of a likely bug when its confidence is decided.

use super::input::InputFacts;
use crate::model::{Failure, Function, Law, Owner, Type};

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
    /// The lines of the function's conditions and patterns.
    pub patterns: Vec<&'a str>,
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

impl Evidence<'_> {
    pub fn message(&self) -> &str {
        self.failure.message.as_deref().unwrap_or_default()
    }

    /// What the function would return if it refused its input.
    pub fn refusal(&self) -> Option<&'static str> {
        // An iterator's `None` is its end, and a formatter's error is that of its writer.
        let is_no_refusal = matches!(&self.function.owner, Owner::TraitImpl { of, .. }
            if self.function.name == "fmt"
                || of.standard().is_some_and(|it| it.ends_with("Iterator") || it == "PartialOrd"));
        match self.function.output.standard() {
            _ if is_no_refusal => None,
            Some(("Result", _)) => Some("an error"),
            Some(("Option", _)) => Some("`None`"),
            _ => None,
        }
    }

    pub fn is_at_an_unwrap(&self) -> bool {
        self.code.starts_with("expect") || self.code.starts_with("unwrap")
    }

    pub fn is_named(&self, words: &[&str]) -> bool {
        self.function.name.split('_').any(|word| words.contains(&word))
    }

    pub fn takes(&self, is_wanted: impl Fn(&Type) -> bool) -> bool {
        self.function.parameters.iter().any(|it| it.name != "self" && is_wanted(it.ty.peeled()))
    }
}

pub fn is_range(ty: &Type) -> bool {
    ty.standard().is_some_and(|(name, _)| name.starts_with("Range"))
}

pub fn is_method(function: &Function) -> bool {
    function.parameter_names().any(|name| name == "self")
}
