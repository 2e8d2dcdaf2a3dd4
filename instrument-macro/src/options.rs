//! Who the probes are for, and which probes the generator has asked to weaken.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{parenthesized, Expr, Ident, LitInt, Token};

#[derive(Default)]
pub struct Options {
    /// Whether this is the generator's copy of a crate, and not a user's own build.
    pub for_generator: bool,
    /// Lines on which rustc rejected a probe. Their probes record outcomes, but no distances.
    flat_lines: Vec<usize>,
    /// Whether every line records only outcomes.
    flat: bool,
    /// Whether to record nothing but the call.
    pub entry_only: bool,
    /// The crate's own macros, which may have a standard macro's name and another meaning.
    pub own_macros: Vec<Ident>,
    /// What the user requires of the arguments.
    pub preconditions: Vec<Expr>,
}

impl Options {
    pub fn generator() -> Self {
        Self { for_generator: true, ..Self::default() }
    }

    /// Whether a probe here may look at operands.
    pub fn measures(&self, span: Span) -> bool {
        !self.flat && !self.flat_lines.contains(&span.start().line)
    }

    /// Whether a probe here may look into a call, which needs the generator's runtime.
    pub fn follows_calls(&self, span: Span) -> bool {
        self.for_generator && self.measures(span)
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

/// The generator's arguments: nothing, or any of `flat(LINE, …)`, `flat`, `entry_only`,
/// `own(MACRO, …)` and `requires(CONDITION, …)`.
impl Parse for Options {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut options = Self::generator();
        while let Some(word) = input.parse::<Option<Ident>>()? {
            if word == "entry_only" {
                options.entry_only = true;
            } else if word == "requires" {
                options.preconditions = list(input)?;
            } else if word == "own" {
                options.own_macros = list(input)?;
            } else if input.peek(syn::token::Paren) {
                let lines = list::<LitInt>(input)?;
                options.flat_lines =
                    lines.iter().map(LitInt::base10_parse).collect::<Result<_, _>>()?;
            } else {
                options.flat = true;
            }
        }
        Ok(options)
    }
}

fn list<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    let inside;
    parenthesized!(inside in input);
    Ok(Punctuated::<T, Token![,]>::parse_terminated(&inside)?.into_iter().collect())
}
