//! What is compiled in the place of a secret.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Lit;

const PLAIN: &str = "placeholder";

/// How much of a secret's form its placeholder has.
#[derive(Clone, Copy)]
pub enum Placeholder {
    /// The placeholder has nothing of the secret, not even its length.
    Plain,
    /// The placeholder has the secret's length and punctuation, for a crate that checks them as it
    /// compiles.
    Shaped,
    /// No text at all, which is what a secret that is not there usually comes to.
    Empty,
}

impl Placeholder {
    pub fn text(self, secret: &str) -> String {
        String::from_utf8_lossy(&self.bytes(secret.as_bytes())).into()
    }

    pub fn bytes(self, secret: &[u8]) -> Vec<u8> {
        let shaped = |&byte: &u8| match byte {
            b'0'..=b'9' => b'1',
            _ if byte.is_ascii_whitespace() || b"=:.,-".contains(&byte) => byte,
            _ => b'a',
        };
        match self {
            Self::Plain => PLAIN.into(),
            Self::Empty => Vec::new(),
            Self::Shaped => secret.iter().map(shaped).collect(),
        }
    }

    /// A Rust file without its data: its strings, and the numbers of its constants and statics.
    pub fn source(self, text: &str) -> String {
        let mut edits = Vec::new();
        let Ok(tokens) = text.parse() else { return self.text(text) };
        // A file for `include!` may be just one expression.
        self.find_data(tokens, syn::parse_file(text).is_err(), &mut edits);
        let mut masked = text.to_owned();
        edits.into_iter().rev().for_each(|(range, new)| masked.replace_range(range, &new));
        masked
    }

    fn find_data(self, tokens: TokenStream, in_a_value: bool, edits: &mut Vec<Edit>) {
        // The text of the tokens of the current item so far.
        let mut item: Vec<String> = Vec::new();
        for token in tokens {
            let has = |word: &str| item.iter().any(|before| before == word);
            // A `usize` or a number after a `;` may be the length of an array.
            let is_value = (in_a_value && !has(";"))
                || ((has("const") || has("static")) && has("=") && !has("usize"));
            let last = item.last().map_or("", String::as_str);
            match &token {
                TokenTree::Group(_) if last == "#" || item.ends_with(&["#".into(), "!".into()]) => {
                }
                TokenTree::Group(group) => self.find_data(group.stream(), is_value, edits),
                TokenTree::Literal(literal) if last != "extern" => {
                    let new = self.literal(Lit::new(literal.clone()), is_value && last != ".");
                    edits.extend(new.map(|new| (literal.span().byte_range(), new)));
                }
                _ => {}
            }
            match token {
                TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => item.clear(),
                TokenTree::Punct(end) if end.as_char() == ';' && !in_a_value => item.clear(),
                TokenTree::Group(_) => item.push(String::new()),
                other => item.push(other.to_string()),
            }
        }
    }

    fn literal(self, literal: Lit, is_value: bool) -> Option<String> {
        // A format string needs its `{…}`, and nothing else.
        let holes = |text: &str| -> String {
            let holes = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            let is_a_hole = |inside: &&str| !inside.contains(['"', ' ']);
            holes.filter(is_a_hole).map(|inside| format!("{{{inside}}}")).collect()
        };
        Some(match literal {
            Lit::Str(text) => format!("{:?}", self.text(&text.value()) + &holes(&text.value())),
            Lit::ByteStr(bytes) => format!("b\"{}\"", self.bytes(&bytes.value()).escape_ascii()),
            Lit::CStr(text) => {
                format!("c\"{}\"", self.bytes(text.value().as_bytes()).escape_ascii())
            }
            Lit::Int(number) if is_value => format!("1{}", number.suffix()),
            Lit::Float(number) if is_value => format!("1.0{}", number.suffix()),
            Lit::Byte(_) if is_value => "b'a'".into(),
            Lit::Char(_) if is_value => "'a'".into(),
            _ => return None,
        })
    }
}

type Edit = (std::ops::Range<usize>, String);

#[test]
fn a_source_file_keeps_its_code_and_loses_its_data() {
    let source = r#"#[cfg(feature = "a")] pub const KEY: [u8; 2] = [7, b'k']; const N: usize = 4;
        static PIN: (u32, [u8; 3]) = (4711u32, [9; 3]); extern "C" fn f() -> u8 { g(b"key", 2); h!("pw {x}") }"#;
    let masked = r#"#[cfg(feature = "a")] pub const KEY: [u8; 2] = [1, b'a']; const N: usize = 4;
        static PIN: (u32, [u8; 3]) = (1u32, [1; 3]); extern "C" fn f() -> u8 { g(b"placeholder", 2); h!("placeholder{x}") }"#;
    assert_eq!(Placeholder::Plain.source(source), masked);
    assert_eq!(Placeholder::Plain.source("[4, 7]"), "[1, 1]");
    assert_eq!(Placeholder::Shaped.text("KEY=sk-99/é"), "aaa=aa-11aaa");
}
