//! Finds the functions in an item, by their tokens.
//!
//! Only bodies are ever parsed. Signatures and other items pass through untouched, so syntax that
//! syn does not know costs nothing there.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

pub struct Function {
    pub name: Ident,
    pub is_const: bool,
    /// The parenthesised parameters.
    pub parameters: Option<Group>,
    /// The return type, or nothing if none is written.
    pub output: TokenStream,
    pub body: Group,
}

/// Replaces the body of each function. With `deep`, also inside nested items and bodies.
pub fn map_bodies(
    tokens: TokenStream,
    deep: bool,
    change: &mut dyn FnMut(Function) -> Group,
) -> TokenStream {
    let mut tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut at = 0;
    while at < tokens.len() {
        if let Some((mut function, body_at)) = function_at(&tokens, at) {
            if deep {
                function.body = map_group(&function.body, deep, change);
            }
            tokens[body_at] = change(function).into();
            at = body_at;
        } else if let TokenTree::Group(group) = &tokens[at] {
            // An invisible group is a whole item that a `macro_rules!` macro passed on.
            let enter = deep || group.delimiter() == Delimiter::None;
            if enter && !crate::verbatim::is_macro_body(&tokens[..at]) {
                tokens[at] = map_group(group, deep, change).into();
            }
        }
        at += 1;
    }
    tokens.into_iter().collect()
}

fn map_group(group: &Group, deep: bool, change: &mut dyn FnMut(Function) -> Group) -> Group {
    let mut found = false;
    let mut note = |function| {
        found = true;
        change(function)
    };
    let stream = map_bodies(group.stream(), deep, &mut note);
    // Rebuilding an invisible group would lose the precedence of what is in it.
    if found {
        with_stream(group, stream)
    } else {
        group.clone()
    }
}

/// A group like `model` with other contents. The span carries the edition of a block.
pub fn with_stream(model: &Group, stream: TokenStream) -> Group {
    let mut group = Group::new(model.delimiter(), stream);
    group.set_span(model.span());
    group
}

/// The function whose `fn` is at `at`, and the index of its body.
fn function_at(tokens: &[TokenTree], at: usize) -> Option<(Function, usize)> {
    if !is_word(&tokens[at], "fn") {
        return None;
    }
    let TokenTree::Ident(name) = unwrapped(tokens.get(at + 1)?) else { return None };
    let mut parameters = None;
    let mut angles = 0;
    let mut signature_end = at;
    for index in at + 2..tokens.len() {
        let token = &tokens[index];
        match token {
            TokenTree::Punct(punct) => match punct.as_char() {
                ';' => return None,
                '<' => angles += 1,
                '>' if !is_punct(&tokens[index - 1], '-') => angles -= 1,
                _ => {}
            },
            TokenTree::Group(_)
                if angles == 0 && !crate::verbatim::is_macro_body(&tokens[..index]) =>
            {
                let TokenTree::Group(group) = unwrapped(token) else { continue };
                if group.delimiter() == Delimiter::Brace {
                    let is_const = qualifiers(&tokens[..at]).any(|word| is_word(word, "const"));
                    let output = output_in(&tokens[signature_end..index]);
                    return Some((
                        Function { name, is_const, parameters, output, body: group },
                        index,
                    ));
                } else if group.delimiter() == Delimiter::Parenthesis && parameters.is_none() {
                    (parameters, signature_end) = (Some(group), index + 1);
                }
            }
            _ => {}
        }
    }
    None
}

/// The type after the arrow, in what follows a function's parameters.
fn output_in(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().take_while(|token| !is_word(token, "where")).skip(2).cloned().collect()
}

fn qualifiers(before: &[TokenTree]) -> impl Iterator<Item = &TokenTree> {
    before.iter().rev().take_while(|t| matches!(t, TokenTree::Ident(_) | TokenTree::Literal(_)))
}

/// The token inside an invisible group of one, such as a `$body:block`.
fn unwrapped(token: &TokenTree) -> TokenTree {
    if let TokenTree::Group(group) = token {
        let mut inner = group.stream().into_iter();
        if let (Delimiter::None, Some(only), None) = (group.delimiter(), inner.next(), inner.next())
        {
            return unwrapped(&only);
        }
    }
    token.clone()
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}
