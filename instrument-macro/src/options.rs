//! Who the probes are for, and which of them the generator has asked to weaken.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{parenthesized, Ident, LitInt, Token};

#[derive(Default)]
pub struct Options {
    /// Whether this is the generator's copy of a crate, and not a user's own build.
    pub for_generator: bool,
    /// Lines on which rustc rejected a probe. They record outcomes, but no distances.
    flat_lines: Vec<usize>,
    /// The same, for every line.
    flat: bool,
    /// Whether to record nothing but the call.
    pub entry_only: bool,
}

impl Options {
    pub fn generator() -> Self {
        Self { for_generator: true, ..Self::default() }
    }

    /// Whether a probe here may look at operands.
    pub fn measures(&self, span: Span) -> bool {
        !self.flat && !self.flat_lines.contains(&span.start().line)
    }

    /// The path of the runtime. The generator's spelling works in every edition and module.
    pub fn runtime(&self, span: Span) -> TokenStream {
        if self.for_generator {
            quote_spanned!(span=> crate::__sbst)
        } else {
            quote_spanned!(span=> ::sbst)
        }
    }
}

/// The generator's arguments: nothing, `flat(LINE, …)`, `flat` or `entry_only`.
impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self::generator();
        match input.parse::<Option<Ident>>()? {
            None => {}
            Some(word) if word == "entry_only" => options.entry_only = true,
            Some(_) if input.is_empty() => options.flat = true,
            Some(_) => {
                let lines;
                parenthesized!(lines in input);
                for line in Punctuated::<LitInt, Token![,]>::parse_terminated(&lines)? {
                    options.flat_lines.push(line.base10_parse()?);
                }
            }
        }
        Ok(options)
    }
}
