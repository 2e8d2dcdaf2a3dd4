//! Respells the syntax of edition 2015 that syn rejects, with the same meaning.

use proc_macro2::{Ident, Punct, Spacing, TokenStream, TokenTree};

use crate::functions::{is_punct, is_word, with_stream};
use crate::verbatim;

pub fn modernise(tokens: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut output: Vec<TokenTree> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        let before = &tokens[..at];
        let next = tokens.get(at + 1);
        let respelled = match token {
            TokenTree::Group(group) if !verbatim::is_macro_body(before) => {
                with_stream(group, modernise(group.stream())).into()
            }
            TokenTree::Ident(word) if is_plain_name(word, next) => {
                Ident::new_raw(&word.to_string(), word.span()).into()
            }
            TokenTree::Ident(word) if is_bare_closure_trait(word, before) => {
                output.push(Ident::new("dyn", word.span()).into());
                token.clone()
            }
            TokenTree::Punct(dot) if is_punct(token, '.') && ends_with_two_dots(before) => {
                let mut equals = Punct::new('=', Spacing::Alone);
                equals.set_span(dot.span());
                equals.into()
            }
            other => other.clone(),
        };
        output.push(respelled);
    }
    output.into_iter().collect()
}

fn is_plain_name(word: &Ident, next: Option<&TokenTree>) -> bool {
    let names_a_trait =
        matches!(next, Some(TokenTree::Ident(next)) if next != "as" && next != "in");
    word == "async" || word == "await" || word == "try" || (word == "dyn" && !names_a_trait)
}

fn is_bare_closure_trait(word: &Ident, before: &[TokenTree]) -> bool {
    let starts_a_type = |t: &TokenTree| is_punct(t, '<') || is_punct(t, '&') || is_word(t, "mut");
    ["Fn", "FnMut", "FnOnce"].iter().any(|name| word == name)
        && before.last().is_some_and(starts_a_type)
}

fn ends_with_two_dots(before: &[TokenTree]) -> bool {
    let joint_dot = |token: &TokenTree| matches!(token, TokenTree::Punct(p) if p.as_char() == '.' && p.spacing() == Spacing::Joint);
    matches!(before, [.., first, second] if joint_dot(first) && joint_dot(second))
}
