//! Finds the rules of exported macros that do nothing but call one of the crate's functions.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::source::Sources;
use super::syntax::{is, is_any, lex};

pub struct MacroRule {
    pub name: String,
    /// The name of the function.
    pub callee: String,
    /// What goes between the macro's brackets.
    pub input: Vec<Part>,
    /// Each of the function's arguments.
    pub arguments: Vec<Part>,
}

#[derive(PartialEq)]
pub enum Part {
    Code(String),
    /// An expression or a literal that the macro takes, by its name.
    Fragment(String),
}

impl MacroRule {
    pub fn all_in(sources: &Sources) -> Vec<Self> {
        let files = sources.files.values().filter(|file| file.text.contains("macro_export"));
        let mut found = Vec::new();
        for tokens in files.filter_map(|file| lex(&file.text).map(Vec::from_iter)) {
            let mut is_exported = false;
            for (at, token) in tokens.iter().enumerate() {
                let TokenTree::Group(group) = token else { continue };
                if let [.., keyword, _, TokenTree::Ident(name)] = &tokens[..at]
                    && is(keyword, "macro_rules")
                    && std::mem::take(&mut is_exported)
                {
                    let rules = Vec::from_iter(group.stream());
                    found.extend(
                        rules
                            .split(|it| is(it, ";"))
                            .filter_map(|it| Self::read(&name.to_string(), it)),
                    );
                }
                is_exported |= group.stream().to_string() == "macro_export";
            }
        }
        found
    }

    fn read(name: &str, rule: &[TokenTree]) -> Option<Self> {
        let [TokenTree::Group(matcher), _, _, TokenTree::Group(body)] = rule else { return None };
        let mut body = Vec::from_iter(body.stream());
        while let [TokenTree::Group(block)] = &body[..] {
            body = Vec::from_iter(block.stream());
        }
        let [dollar, root, path @ .., TokenTree::Ident(callee), TokenTree::Group(arguments)] =
            &body[..]
        else {
            return None;
        };
        let is_a_path = path.iter().all(|it| is(it, ":") || matches!(it, TokenTree::Ident(_)));
        (is(dollar, "$") && is(root, "crate") && is_a_path).then_some(())?;
        let argument = |tokens: &[TokenTree]| match tokens {
            [dollar, TokenTree::Ident(name)] if is(dollar, "$") => {
                Some(Part::Fragment(name.to_string()))
            }
            _ => {
                let code = TokenStream::from_iter(tokens.iter().cloned())
                    .to_string()
                    .replace("$ crate", "crate");
                (!code.contains('$')).then_some(Part::Code(code))
            }
        };
        let arguments = Vec::from_iter(arguments.stream());
        let arguments = arguments.split(|it| is(it, ",")).filter(|it| !it.is_empty()).map(argument);
        Some(Self {
            name: name.into(),
            callee: callee.to_string(),
            input: input(&Vec::from_iter(matcher.stream()))?,
            arguments: arguments.collect::<Option<_>>()?,
        })
    }
}

/// There is none for a matcher with a repetition, or with a fragment that is no value.
fn input(mut matcher: &[TokenTree]) -> Option<Vec<Part>> {
    let mut parts = Vec::new();
    while let Some((first, rest)) = matcher.split_first() {
        matcher = rest;
        match (first, rest) {
            (_, [TokenTree::Ident(name), _, kind, rest @ ..])
                if is(first, "$") && is_any(kind, &["expr", "literal"]) =>
            {
                parts.push(Part::Fragment(name.to_string()));
                matcher = rest;
            }
            (TokenTree::Group(group), _) => {
                let [open, close] = match group.delimiter() {
                    Delimiter::Brace => ["{", "}"],
                    Delimiter::Bracket => ["[", "]"],
                    _ => ["(", ")"],
                };
                parts.push(Part::Code(open.into()));
                parts.extend(input(&Vec::from_iter(group.stream()))?);
                parts.push(Part::Code(close.into()));
            }
            _ if is(first, "$") => return None,
            (TokenTree::Punct(sign), _) if sign.spacing() == proc_macro2::Spacing::Joint => {
                parts.push(Part::Code(sign.to_string()))
            }
            _ if is(first, ",") => parts.push(Part::Code(", ".into())),
            _ => parts.push(Part::Code(format!("{first} "))),
        }
    }
    Some(parts)
}
