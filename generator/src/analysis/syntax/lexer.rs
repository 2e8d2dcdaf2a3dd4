//! Lexes a file, and answers small questions about its tokens.

use proc_macro2::{TokenStream, TokenTree};

/// A file's tokens, if it is made of Rust's tokens.
pub fn lex(text: &str) -> Option<TokenStream> {
    // A byte order mark and a shebang are not tokens. Spaces in their place keep the offsets.
    let code = text.trim_start_matches('\u{feff}');
    let is_shebang =
        code.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('['));
    let code = if is_shebang { code.find('\n').map_or("", |end| &code[end..]) } else { code };
    format!("{}{code}", " ".repeat(text.len() - code.len())).parse().ok()
}

pub fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(punct) => text.len() == 1 && text.starts_with(punct.as_char()),
        _ => false,
    }
}

pub fn is_any(token: &TokenTree, texts: &[&str]) -> bool {
    texts.iter().any(|text| is(token, text))
}

pub fn has_word(tokens: TokenStream, words: &[&str]) -> bool {
    let mut after_tick = false;
    tokens.into_iter().any(|token| {
        let is_lifetime = std::mem::replace(&mut after_tick, is(&token, "'"));
        match token {
            TokenTree::Group(group) => has_word(group.stream(), words),
            token => !is_lifetime && is_any(&token, words),
        }
    })
}

/// Whether a `cfg` names `test`, other than to add a module of tests.
pub fn depends_on_test(tokens: TokenStream) -> bool {
    let tokens: Vec<_> = tokens.into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| {
        let TokenTree::Group(group) = token else { return false };
        let mut before = tokens[..at].iter().rev().filter(|token| !is(token, "!"));
        let is_cfg =
            before.next().is_some_and(|name| is_any(name, &["cfg", "cfg_attr", "cfg_select"]));
        let mut after =
            tokens[at + 1..].iter().filter(|token| matches!(token, TokenTree::Ident(_)));
        let adds_tests = group.stream().to_string().replace(' ', "") == "cfg(test)"
            && after.next().is_some_and(|word| is(word, "mod"))
            && after.next().is_some_and(|name| name.to_string().ends_with("tests"));
        (is_cfg && has_word(group.stream(), &["test"]))
            || (!adds_tests && depends_on_test(group.stream()))
    })
}
