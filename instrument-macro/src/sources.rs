//! This crate's own text, which the generator builds for each toolchain.

use proc_macro2::TokenStream;
use quote::quote;

macro_rules! files {
    ($($path:literal),* $(,)?) => { [$(($path, include_str!($path))),*] };
}

pub fn list() -> TokenStream {
    let files = files![
        "bounds.rs",
        "expand.rs",
        "flow.rs",
        "functions.rs",
        "legacy.rs",
        "lib.rs",
        "options.rs",
        "rewrite/comparison.rs",
        "rewrite/condition.rs",
        "rewrite/control.rs",
        "rewrite/flags.rs",
        "rewrite/macros.rs",
        "rewrite/matching.rs",
        "rewrite/mod.rs",
        "rewrite/mutation.rs",
        "rewrite/pattern.rs",
        "rewrite/predicate.rs",
        "rewrite/syntax.rs",
        "rewrite/unspecified.rs",
        "sources.rs",
        "table.rs",
        "text.rs",
        "verbatim.rs",
    ];
    let pairs = files.iter().map(|(path, text)| quote!((#path, #text)));
    quote!(&[#(#pairs),*])
}
