//! The procedural macros behind the `sbst` crate. Depend on that crate, not on this one.
//!
//! The macros turn a function into the same function with probes, and a table of its branches and
//! their control dependences. They see tokens only: never cargo, files or the search.

mod bounds;
mod expand;
mod flow;
mod functions;
mod legacy;
mod options;
mod rewrite;
#[cfg(feature = "__embed")]
mod sources;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod verbatim;

use proc_macro::TokenStream;

/// Checks the arguments, and returns the item untouched.
#[proc_macro_attribute]
pub fn instrument(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut output = TokenStream::from(expand::errors(arguments.into(), item.clone().into()));
    output.extend([item]);
    output
}

/// Checks the arguments, and gives probes to every function in the item.
#[proc_macro_attribute]
pub fn instrument_with_probes(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::for_library(arguments.into(), item.into()).into()
}

/// Gives probes to one function in the generator's copy of a crate.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn probe(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand::for_generator(arguments.into(), item.into()).into()
}

/// Gives probes to the expansion of a `macro_rules!` macro in the generator's copy of a crate.
#[doc(hidden)]
#[proc_macro]
pub fn probe_fragment(input: TokenStream) -> TokenStream {
    expand::fragment(input.into()).into()
}

/// Expands to the source files that the generator builds, as pairs of a path and a text.
#[cfg(feature = "__embed")]
#[doc(hidden)]
#[proc_macro]
pub fn sources(_: TokenStream) -> TokenStream {
    sources::list().into()
}

/// Expands to this crate's compiled library, with the version of the compiler that can load it.
#[cfg(feature = "__embed")]
#[doc(hidden)]
#[proc_macro]
pub fn own_library(_: TokenStream) -> TokenStream {
    sources::own_library().into()
}
