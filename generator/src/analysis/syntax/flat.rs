//! Code as a flat list of tokens. Offsets count bytes.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use syn::Lit;

use super::lexer::lex;

pub struct Token {
    /// The token's text, made the same for each spelling of a literal.
    pub meaning: String,
    pub extent: Range<usize>,
}

pub fn tokens(code: &str) -> Option<Vec<Token>> {
    fn flatten(stream: TokenStream, code: &str, all: &mut Vec<Token>) {
        let plain = |extent: Range<usize>| Token { meaning: code[extent.clone()].into(), extent };
        for tree in stream {
            match tree {
                // A doc comment is several tokens, each with the span of the whole.
                _ if ["//", "/*"]
                    .iter()
                    .any(|start| code[tree.span().byte_range()].starts_with(start)) => {}
                TokenTree::Group(group) => {
                    all.push(plain(group.span_open().byte_range()));
                    flatten(group.stream(), code, all);
                    all.push(plain(group.span_close().byte_range()));
                }
                TokenTree::Literal(literal) => {
                    let extent = literal.span().byte_range();
                    all.push(match Lit::new(literal) {
                        Lit::Int(n) => Token { meaning: n.base10_digits().into(), extent },
                        Lit::Str(text) => Token { meaning: format!("{:?}", text.value()), extent },
                        _ => plain(extent),
                    });
                }
                other => all.push(plain(other.span().byte_range())),
            }
        }
    }
    let mut all = Vec::new();
    flatten(lex(code)?, code, &mut all);
    Some(all)
}
