//! The comma-separated arguments: bounds, factories, preconditions and the mark of a property.

use proc_macro2::{Ident, Literal, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, ExprPath, Result, Token};

use crate::range::{EXAMPLE, Range};
use crate::size::check_size;

/// One argument of the attribute. A parameter's name is given without any `r#`.
pub enum Argument {
    /// `month = 1..=12` limits the values that are tried for a parameter. In `event.Key.0 = ..9`, the
    /// names after the parameter lead to a part of it.
    Bound(Ident, Vec<String>, Box<Range>),
    /// `owner = any_email` names the function that makes the values of a parameter.
    Factory(Ident, ExprPath),
    /// `requires(low <= high, …)` states preconditions.
    Requires(Vec<Expr>),
    /// `property` says that the function must return `true` or `Ok`, or else not panic.
    Property,
}

/// Parses what stands between the attribute's parentheses. An error points at the user's tokens.
pub fn parse(arguments: TokenStream) -> Result<Vec<Argument>> {
    check_size(arguments.clone())?;
    Ok(Punctuated::<_, Token![,]>::parse_terminated.parse2(arguments)?.into_iter().collect())
}

impl Parse for Argument {
    fn parse(input: ParseStream) -> Result<Self> {
        let expected =
            |what| move |e: Error| Error::new(e.span(), format!("expected {what}, {EXAMPLE}"));
        let name = Ident::parse_any(input).map_err(expected("a parameter's name"))?;
        if name == "requires" && input.peek(syn::token::Paren) {
            let inside;
            syn::parenthesized!(inside in input);
            let conditions = Punctuated::<_, Token![,]>::parse_terminated(&inside)?;
            return Ok(Self::Requires(conditions.into_iter().collect()));
        }
        if name == "property" && (input.is_empty() || input.peek(Token![,])) {
            return Ok(Self::Property);
        }
        let parts = parts(input)?;
        // At the end of the input, syn would point at the whole attribute.
        let at_name = |e: Error| if input.is_empty() { Error::new(name.span(), e) } else { e };
        input.parse::<Token![=]>().map_err(at_name).map_err(expected("`=` and a range"))?;
        Ok(match input.parse().map_err(at_name).map_err(expected("a range"))? {
            Expr::Path(path) if parts.is_empty() => Self::Factory(name.unraw(), path),
            range => Self::Bound(name.unraw(), parts, Box::new(range.try_into()?)),
        })
    }
}

/// The fields and variants that follow a parameter's name.
fn parts(input: ParseStream) -> Result<Vec<String>> {
    let mut parts = Vec::new();
    while input.parse::<Option<Token![::]>>()?.is_some()
        || input.parse::<Option<Token![.]>>()?.is_some()
    {
        // Two numbers in a row are one token.
        match input.peek(syn::Lit) {
            true => {
                parts.extend(input.parse::<Literal>()?.to_string().split('.').map(String::from))
            }
            false => parts.push(Ident::parse_any(input)?.unraw().to_string()),
        }
    }
    Ok(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(arguments: &str, expected: &str) {
        let describe = |argument: &Argument| match argument {
            Argument::Bound(name, parts, range) => {
                let name = parts.iter().fold(name.to_string(), |path, part| path + "/" + part);
                let ends = [&range.start, &range.end].map(|end| end.as_ref()?.value);
                format!("{name} in {ends:?}{}", if range.is_inclusive { " inclusive" } else { "" })
            }
            Argument::Factory(name, factory) => {
                format!("{name} from a path of {}", factory.path.segments.len())
            }
            Argument::Requires(conditions) => format!("{} conditions", conditions.len()),
            Argument::Property => "a property".into(),
        };
        let found = match parse(arguments.parse().unwrap()) {
            Ok(arguments) => arguments.iter().map(describe).collect::<Vec<_>>().join("; "),
            Err(error) => error.to_string(),
        };
        assert_eq!(found, expected);
    }

    #[test]
    fn each_kind_of_argument_is_recognised() {
        check("", "");
        check("property, property = a", "a property; property from a path of 1");
        check("owner = a::b, requires(x < y, ok()),", "owner from a path of 2; 2 conditions");
        check("requires = 'a'..='f'", "requires in [Some(Char('a')), Some(Char('f'))] inclusive");
    }

    #[test]
    fn an_end_is_a_signed_literal_or_is_left_out() {
        check("r#type = ..-1.5", "type in [None, Some(Float(-1.5))]");
        check("n = -0x10..", "n in [Some(Integer { is_negative: true, magnitude: 16 }), None]");
        check("n = b'a'..", "n in [Some(Integer { is_negative: false, magnitude: 97 }), None]");
    }

    #[test]
    fn a_bound_may_name_a_part_and_a_constant() {
        check(
            "event::Key.0.1.r#type = -LIMIT..=m::MAX - 1",
            "event/Key/0/1/type in [None, None] inclusive",
        );
    }

    #[test]
    fn a_mistake_says_what_was_expected() {
        check("n", "expected `=` and a range, as in `month = 1..=12`");
        check("n = 3", "expected a range, as in `month = 1..=12`");
        check(
            "n = -'a'..",
            "a bound must be a number, a character or a constant; leave an end out to mean the type's limit",
        );
    }
}
