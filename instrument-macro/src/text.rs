//! Prints a condition the way it was written, for reports.

use proc_macro2::{Delimiter, LineColumn, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;

use crate::verbatim;

const LONGEST: usize = 80;

/// The tokens on one line, with a space wherever the source had any.
pub fn of(syntax: &impl ToTokens) -> String {
    let mut printer = Printer { text: String::new(), end: None };
    printer.stream(syntax.to_token_stream());
    if printer.text.chars().count() <= LONGEST {
        return printer.text;
    }
    printer.text.chars().take(LONGEST - 1).chain(['…']).collect()
}

struct Printer {
    text: String,
    end: Option<LineColumn>,
}

impl Printer {
    fn stream(&mut self, tokens: TokenStream) {
        for token in tokens {
            if self.text.len() > 4 * LONGEST {
                return;
            }
            let TokenTree::Group(group) = token else {
                // A chain of calls is often broken before its dots.
                if matches!(&token, TokenTree::Punct(p) if p.as_char() == '.' && p.spacing() == Spacing::Alone)
                {
                    self.end = None;
                }
                self.word(&token.to_string(), token.span());
                continue;
            };
            let group = verbatim::original(group.stream()).unwrap_or(group);
            let (open, close) = match group.delimiter() {
                Delimiter::Parenthesis => ("(", ")"),
                Delimiter::Bracket => ("[", "]"),
                Delimiter::Brace => ("{", "}"),
                Delimiter::None => {
                    self.stream(group.stream());
                    continue;
                }
            };
            // syn gives both delimiters the span of the whole group.
            self.word(open, group.span());
            self.end = None;
            self.stream(group.stream());
            self.text.push_str(close);
            self.end = Some(group.span().end());
        }
    }

    fn word(&mut self, word: &str, span: Span) {
        // The characters of an operator such as `==` may share one span.
        let apart = self.end.is_some_and(|end| end != span.start() && end != span.end());
        if apart {
            self.text.push(' ');
        }
        self.text.push_str(word);
        self.end = Some(span.end());
    }
}
