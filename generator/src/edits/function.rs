//! One function of a file, and how it is parsed.

use std::ops::Range;

use syn::ImplItemFn;

use super::LocationId;

pub struct Function<'a> {
    pub file: usize,
    /// The text of the whole file.
    pub text: &'a str,
    pub extent: Range<usize>,
    /// Its first location.
    pub first: LocationId,
}

/// Code with the same offsets that syn reads, though it is from a macro's rule or from the 2015 edition.
pub fn parsable(code: &str) -> String {
    code.replace('$', "_").replace("r#try!", "r#trY!").replace("try!", "trY!")
}

pub fn parse(code: &str) -> Option<ImplItemFn> {
    syn::parse_str(&parsable(code)).ok()
}
