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
    /// Whether calls get mutants.
    pub mutates_calls: bool,
    /// The crate's functions, and its dependencies' methods, that this one may call. A method of the standard library with
    /// such a name gets no siblings.
    pub known_calls: Vec<KnownCall>,
    /// What the user requires of the arguments.
    pub preconditions: Vec<Expr>,
}

/// How a method takes `self`.
#[derive(Clone, Copy, PartialEq)]
pub enum Receiver {
    Shared,
    Mutable,
    Owned,
}

/// What the generator knows of a function of the crate, or of a method of a dependency.
pub struct KnownCall {
    pub name: Ident,
    pub receiver: Option<Receiver>,
    /// How many parameters it has beside `self`.
    pub arguments: usize,
    /// The methods that have the same signature, and nearly the same name.
    pub siblings: Vec<Ident>,
    /// The positions of the parameters that have the same type as the next.
    pub alike: Vec<usize>,
}

/// `NAME RECEIVER ARGUMENTS (SIBLING, …) (POSITION, …)`, where the receiver is `shared`, `mutable`,
/// `owned` or `none`.
impl Parse for KnownCall {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            name: input.parse()?,
            receiver: match input.parse::<Ident>()?.to_string().as_str() {
                "shared" => Some(Receiver::Shared),
                "mutable" => Some(Receiver::Mutable),
                "owned" => Some(Receiver::Owned),
                _ => None,
            },
            arguments: input.parse::<LitInt>()?.base10_parse()?,
            siblings: list(input)?,
            alike: numbers(input)?,
        })
    }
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
/// `calls(KNOWN_CALL, …)`, `own(MACRO, …)` and `requires(CONDITION, …)`.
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
            } else if word == "calls" {
                options.mutates_calls = true;
                options.known_calls = list(input)?;
            } else if input.peek(syn::token::Paren) {
                options.flat_lines = numbers(input)?;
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

fn numbers(input: ParseStream) -> syn::Result<Vec<usize>> {
    list::<LitInt>(input)?.iter().map(LitInt::base10_parse).collect()
}
