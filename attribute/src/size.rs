//! Refuses code that is too deep to be parsed, as a parser takes some stack for each level.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::{Error, Result};

const DEEPEST: usize = 64;
/// Each operator may be a level too.
const MOST_TOKENS: usize = 2000;

/// Fails if the tokens of a bound or a precondition are too many, or nest too deeply.
pub fn check_size(tokens: TokenStream) -> Result<()> {
    let refuse = |limit: String| {
        Err(Error::new(
            Span::call_site(),
            format!("this has more than {limit}; move it into a function"),
        ))
    };
    let mut open = vec![tokens.into_iter()];
    let mut count = 0;
    while let Some(innermost) = open.last_mut() {
        match innermost.next() {
            Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
            Some(_) => count += 1,
            None => drop(open.pop()),
        }
        if open.len() > DEEPEST + 1 {
            return refuse(format!("{DEEPEST} levels of brackets"));
        } else if count > MOST_TOKENS {
            return refuse(format!("{MOST_TOKENS} tokens"));
        }
    }
    Ok(())
}
