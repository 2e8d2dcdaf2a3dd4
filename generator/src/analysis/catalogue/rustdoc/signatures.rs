//! What rustdoc reads of a crate: everything but the bodies of most functions.
//!
//! After an edit of a body, its earlier JSON still holds, once the items' lines have been moved.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use serde::{Deserialize, Serialize};

use crate::analysis::syntax::{is, is_any, lex};
use crate::project::Invocation;
use crate::util;

/// The macros of the standard library that a body may call without defining anything.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne cfg concat dbg debug_assert debug_assert_eq \
    debug_assert_ne eprint eprintln format format_args matches panic print println stringify todo \
    unimplemented unreachable vec write writeln";
/// The words after which `!` is a negation.
const BEFORE_A_NEGATION: [&str; 6] = ["if", "while", "return", "match", "in", "break"];

/// The tokens that rustdoc reads, apart from their lines.
#[derive(Default)]
pub struct Signatures {
    /// The tokens, with a line break wherever the source has one or more.
    text: String,
    /// Whether a value may depend on a line's number, or on a body's text.
    sees_the_rest: bool,
    pub lines: Lines,
}

/// For each file, the numbers of the lines that have those tokens.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Lines(BTreeMap<PathBuf, Vec<usize>>);

impl Signatures {
    pub fn of(invocation: &Invocation) -> Self {
        let mut signatures = Self::default();
        for file in invocation.files() {
            match invocation.text_of(&file).and_then(|text| lex(&text)) {
                Some(tokens) => signatures.add_file(file, tokens),
                None => {
                    let hash = std::fs::read(&file).ok().map(util::stable_hash);
                    let _ = writeln!(signatures.text, "{file:?} {hash:?}");
                }
            }
        }
        signatures
    }

    /// A hash that changes with all that rustdoc reads, unless that is the whole text.
    pub fn hash(&self) -> Option<u64> {
        (!self.sees_the_rest).then(|| util::stable_hash(&self.text))
    }

    fn add_file(&mut self, file: PathBuf, tokens: TokenStream) {
        let _ = writeln!(self.text, "{file:?}");
        let mut lines = Vec::new();
        self.add(tokens, false, &mut lines);
        self.lines.0.insert(file, lines);
    }

    /// A macro may make anything of the tokens that it is given, so `is_whole` keeps their bodies.
    fn add(&mut self, tokens: TokenStream, is_whole: bool, lines: &mut Vec<usize>) {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let mut awaits_a_body = false;
        for (at, token) in tokens.iter().enumerate() {
            let (before, next) = (&tokens[..at], tokens.get(at + 1));
            let TokenTree::Group(group) = token else {
                if is(token, "fn") && matches!(next, Some(TokenTree::Ident(_))) {
                    // The body of `const unsafe extern "C" fn` may decide a length.
                    awaits_a_body = !before.iter().rev().take(4).any(|it| is(it, "const"));
                }
                awaits_a_body &= !is(token, ";");
                self.add_token(&token.to_string(), token.span(), lines);
                continue;
            };
            let called = macro_before(before);
            self.sees_the_rest |= called.is_some_and(|name| sees_the_rest(name, group));
            let is_body = group.delimiter() == Delimiter::Brace
                && !next.is_some_and(|it| is_any(it, &[">", ","]))
                && std::mem::take(&mut awaits_a_body);
            self.add_token(&format!("{:?}", group.delimiter()), group.span_open(), lines);
            if is_whole || !is_body || may_define_an_item(group.stream()) {
                let is_a_definition = before.iter().rev().nth(1).is_some_and(|it| is(it, "!"));
                let is_whole = is_whole || is_body || called.is_some() || is_a_definition;
                self.add(group.stream(), is_whole, lines);
            }
            self.add_token(")", group.span_close(), lines);
        }
    }

    fn add_token(&mut self, text: &str, span: Span, lines: &mut Vec<usize>) {
        let line = span.start().line;
        // The tokens of a doc comment do not come in the order of their lines.
        let is_new_line = lines.last().is_none_or(|last| *last < line);
        lines.extend(is_new_line.then_some(line));
        let _ = write!(self.text, "{}{text}", if is_new_line { '\n' } else { ' ' });
    }
}

impl Lines {
    /// Where a line is `now`, in a crate with the same signatures.
    pub fn moved(&self, now: &Self, file: &PathBuf, line: usize) -> Option<usize> {
        let at = self.0.get(file)?.binary_search(&line).ok()?;
        now.0.get(file)?.get(at).copied()
    }
}

/// The name of the macro whose arguments come after these tokens.
fn macro_before(tokens: &[TokenTree]) -> Option<&TokenTree> {
    let [.., name @ TokenTree::Ident(_), bang] = tokens else { return None };
    (is(bang, "!") && !is_any(name, &BEFORE_A_NEGATION)).then_some(name)
}

fn sees_the_rest(name: &TokenTree, arguments: &Group) -> bool {
    is_any(name, &["line", "column"])
        || (is_any(name, &["include_str", "include_bytes"])
            && arguments.to_string().contains(".rs\""))
}

/// Of the items in a body, rustdoc lists the `impl`s and the exported macros.
fn may_define_an_item(body: TokenStream) -> bool {
    let tokens: Vec<_> = body.into_iter().collect();
    tokens.iter().enumerate().any(|(at, token)| match token {
        TokenTree::Group(group) => {
            let is_plain =
                |name: &TokenTree| PLAIN_MACROS.split_whitespace().any(|it| is(name, it));
            !macro_before(&tokens[..at]).is_none_or(is_plain) || may_define_an_item(group.stream())
        }
        token => is_any(token, &["impl", "#"]),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signatures(text: &str) -> Signatures {
        let mut signatures = Signatures::default();
        signatures.add_file("lib.rs".into(), lex(text).unwrap());
        signatures
    }

    fn sees(template: &str) -> bool {
        let [one, two] = ["1", "2"].map(|it| signatures(&template.replace('$', it)).hash());
        one.is_none() || one != two
    }

    #[test]
    fn a_body_counts_only_if_it_can_change_the_api() {
        for unseen in [
            "fn f() -> u8 { $ }",
            "impl T { pub fn f<A>(a: A) where A: B, { if !(a.b()) { assert!($ > 0) } } }",
            "trait T { fn f(); fn g() -> u8 { $ } }",
        ] {
            assert!(!sees(unseen), "{unseen}");
        }
        for seen in [
            "fn f() -> [u8; $] { todo!() }",
            "fn f() -> Array<{ $ }> { todo!() }",
            "const unsafe fn f() -> usize { $ }",
            "fn f() { impl T for [u8; $] {} }",
            "fn f() { implement!($); }",
            "make! { fn f() { $ } }",
            "macro_rules! make { () => { fn f() { $ } } }",
            "trait T { fn f(); const N: u8 = { $ }; }",
            "const AT: u32 = line!(); fn f() -> u8 { $ }",
            "#[doc = include_str!(\"lib.rs\")] fn f() -> u8 { $ }",
        ] {
            assert!(sees(seen), "{seen}");
        }
    }

    #[test]
    fn an_item_moves_with_the_lines_above_it() {
        let old = signatures("fn f() {\n}\nfn g() {}");
        let new = signatures("// A note.\nfn f() {\n    g();\n}\n\nfn g() {}");
        assert_eq!(old.hash(), new.hash());
        let moved = [1, 2, 3].map(|line| old.lines.moved(&new.lines, &"lib.rs".into(), line));
        assert_eq!(moved, [Some(2), Some(4), Some(6)]);
    }
}
