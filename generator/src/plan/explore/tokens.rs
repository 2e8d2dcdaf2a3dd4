//! Source text as tokens, with each operator in one piece.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

const OPERATORS: &str = "== != <= >= && || => -> :: .. ..= << >> += -= *= /= %= ^= &= |= <<= >>=";

#[derive(Clone, PartialEq)]
pub enum Token {
    Word(String),
    Operator(String),
    Literal(String),
    Group(Delimiter, Vec<Token>),
}

impl Token {
    /// The text of a word or an operator. Anything else has none.
    pub fn text(&self) -> &str {
        match self {
            Self::Word(text) | Self::Operator(text) => text,
            _ => "",
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.text() == text
    }

    pub fn inside(&self, wanted: Delimiter) -> Option<&[Token]> {
        match self {
            Self::Group(delimiter, tokens) if *delimiter == wanted => Some(tokens),
            _ => None,
        }
    }

    pub fn is_block(&self) -> bool {
        self.inside(Delimiter::Brace).is_some()
    }
}

pub fn tokenise(text: &str) -> Option<Vec<Token>> {
    text.parse().ok().map(convert)
}

fn convert(stream: TokenStream) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut is_joint = false;
    for tree in stream {
        let was_joint = std::mem::take(&mut is_joint);
        let token = match tree {
            TokenTree::Ident(word) => Token::Word(word.to_string().replace("r#", "")),
            TokenTree::Literal(literal) => Token::Literal(literal.to_string()),
            TokenTree::Group(group) => Token::Group(group.delimiter(), convert(group.stream())),
            TokenTree::Punct(punct) => {
                is_joint = punct.spacing() == Spacing::Joint;
                let longer = format!("{}{punct}", tokens.last().map_or("", Token::text));
                if was_joint && OPERATORS.split(' ').any(|known| known == longer) {
                    tokens.pop();
                    Token::Operator(longer)
                } else {
                    Token::Operator(punct.to_string())
                }
            }
        };
        tokens.push(token);
    }
    tokens
}

/// Visits each token at any depth, as the tokens before it and those from it onwards.
pub fn visit<'t>(tokens: &'t [Token], each: &mut impl FnMut(&'t [Token], &'t [Token])) {
    for (at, token) in tokens.iter().enumerate() {
        each(&tokens[..at], &tokens[at..]);
        if let Token::Group(_, inner) = token {
            visit(inner, each);
        }
    }
}

/// Whether any token passes a test, which sees it as [`visit`] does.
pub fn any(tokens: &[Token], test: impl Fn(&[Token], &[Token]) -> bool) -> bool {
    let mut is_found = false;
    visit(tokens, &mut |before, rest| is_found |= test(before, rest));
    is_found
}

/// The identifiers, and the names that format strings capture.
pub fn words(tokens: &[Token]) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    visit(tokens, &mut |_, rest| match &rest[0] {
        Token::Word(word) => drop(words.insert(word.clone())),
        Token::Literal(text) => {
            let holes = text.split('{').skip(1).filter_map(|hole| hole.split('}').next());
            let names = holes.flat_map(|hole| hole.split(|c: char| !is_in_word(c)));
            words.extend(names.filter(|name| !name.is_empty()).map(String::from));
        }
        _ => {}
    });
    words
}

/// The names in some tokens, without the ones that only name a field, which may share its name with
/// a method.
pub fn item_names(tokens: &[Token]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    visit(tokens, &mut |before, rest| {
        let next = rest.get(1);
        let is_call =
            next.is_some_and(|next| next.is("::") || next.inside(Delimiter::Parenthesis).is_some());
        let is_label = next.is_some_and(|next| next.is(":"));
        if !matches!(rest[0], Token::Group(..)) && !is_label && (is_call || !ends_with(before, "."))
        {
            names.extend(words(&rest[..1]));
        }
    });
    names
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The tokens before the first `end`.
pub fn until<'t>(tokens: &'t [Token], end: &str) -> &'t [Token] {
    tokens.split(|token| token.is(end)).next().unwrap_or_default()
}

pub fn ends_with(tokens: &[Token], text: &str) -> bool {
    tokens.last().is_some_and(|last| last.is(text))
}
