//! Carries the arguments of macro calls through syn untouched.
//!
//! A group that is taken apart and put together again loses the spacing that `stringify!` prints,
//! and the invisible parentheses around a `$x:expr`. So before parsing, each macro's group is
//! nested whole inside a new one, and after printing it is taken out again.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};

use crate::functions::{is_punct, is_word, with_stream};

const MARKER: &str = "__sbst_verbatim";
/// Words after which `!(…)` is a negation.
const KEYWORDS: [&str; 8] = ["if", "while", "match", "return", "break", "in", "mut", "yield"];

/// Whether a group that follows these tokens is a macro's arguments or its rules.
pub fn is_macro_body(before: &[TokenTree]) -> bool {
    match before {
        [.., rules, bang, _] if is_word(rules, "macro_rules") && is_punct(bang, '!') => true,
        [.., tick, _, bang] if is_punct(tick, '\'') && is_punct(bang, '!') => false,
        [.., TokenTree::Ident(name), bang] => {
            is_punct(bang, '!') && !KEYWORDS.iter().any(|keyword| name == keyword)
        }
        _ => false,
    }
}

pub fn shield(tokens: TokenStream) -> TokenStream {
    let mut output: Vec<TokenTree> = Vec::new();
    for token in tokens {
        output.push(match token {
            TokenTree::Group(group) if is_macro_body(&output) => {
                let marker = TokenTree::from(Ident::new(MARKER, Span::call_site()));
                with_stream(&group, [marker, group.clone().into()].into_iter().collect()).into()
            }
            TokenTree::Group(group) => with_stream(&group, shield(group.stream())).into(),
            other => other,
        });
    }
    output.into_iter().collect()
}

/// The group that `shield` nested in these tokens.
pub fn original(tokens: TokenStream) -> Option<Group> {
    let mut tokens = tokens.into_iter();
    match (tokens.next()?, tokens.next()?) {
        (marker, TokenTree::Group(group)) if is_word(&marker, MARKER) => Some(group),
        _ => None,
    }
}

/// Undoes `shield`.
pub fn restore(tokens: TokenStream) -> TokenStream {
    let restore_one = |token| match token {
        TokenTree::Group(group) => original(group.stream())
            .unwrap_or_else(|| with_stream(&group, restore(group.stream())))
            .into(),
        other => other,
    };
    tokens.into_iter().map(restore_one).collect()
}
