//! Checks the attribute's arguments, such as `month = 1..=12`. Only the generator acts on them.

use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Expr, FnArg, GenericArgument, Lit, Pat, PathArguments, RangeLimits};
use syn::{Result, Token, Type, UnOp};

use crate::functions::map_bodies;

const EXAMPLE: &str = "as in `month = 1..=12`";

/// One end of a range.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum End {
    Negative(std::cmp::Reverse<u128>),
    Natural(u128),
    Float(f64),
    Char(char),
}

impl End {
    fn kind(self) -> &'static str {
        match self {
            Self::Negative(_) | Self::Natural(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Char(_) => "a character",
        }
    }
}

pub fn check(arguments: TokenStream, item: TokenStream) -> Result<()> {
    if arguments.is_empty() {
        return Ok(());
    }
    let parameters = parameters(item);
    let mut seen: Vec<Ident> = Vec::new();
    let parse =
        |input: ParseStream| Punctuated::<_, Token![,]>::parse_terminated_with(input, bound);
    for (name, range) in parse.parse2(arguments)?.into_iter().flatten() {
        if seen.contains(&name) {
            return Err(Error::new(name.span(), format!("`{name}` is bounded twice")));
        }
        let mut types = parameters.iter().filter(|(known, _)| *known == name).peekable();
        if types.peek().is_none() {
            return Err(unknown_parameter(&name, &parameters));
        }
        // The generator looks a factory up. A constant is more likely a range that was meant.
        let is_factory =
            matches!(&range, Expr::Path(path) if !crate::rewrite::is_screaming(&path.path));
        let ends = if is_factory { Vec::new() } else { ends(&range)? };
        types.filter(|_| !is_factory).try_for_each(|(_, ty)| check_type(&name, ty, &ends))?;
        seen.push(name);
    }
    Ok(())
}

/// A parameter and what is said of it. There is none for a precondition.
fn bound(input: ParseStream) -> Result<Option<(Ident, Expr)>> {
    let expected =
        |what| move |e: Error| Error::new(e.span(), format!("expected {what}, {EXAMPLE}"));
    let name = Ident::parse_any(input).map_err(expected("a parameter's name"))?;
    if name == "requires" && input.peek(syn::token::Paren) {
        let conditions;
        syn::parenthesized!(conditions in input);
        return Punctuated::<Expr, Token![,]>::parse_terminated(&conditions).map(|_| None);
    }
    let at_name = |e: Error| if input.is_empty() { Error::new(name.span(), e) } else { e };
    input.parse::<Token![=]>().map_err(at_name).map_err(expected("`=` and a range"))?;
    let range = input.parse().map_err(at_name).map_err(expected("a range"))?;
    Ok(Some((name.unraw(), range)))
}

fn parameters(item: TokenStream) -> Vec<(Ident, Type)> {
    let mut found = Vec::new();
    map_bodies(item, true, &mut |function| {
        let list = function.parameters.map(|group| group.stream()).unwrap_or_default();
        let parsed = Punctuated::<FnArg, Token![,]>::parse_terminated.parse2(list);
        for parameter in parsed.unwrap_or_default() {
            if let FnArg::Typed(typed) = parameter {
                if let Pat::Ident(name) = *typed.pat {
                    found.push((name.ident.unraw(), *typed.ty));
                }
            }
        }
        function.body
    });
    found
}

fn unknown_parameter(name: &Ident, parameters: &[(Ident, Type)]) -> Error {
    let mut names: Vec<String> = parameters.iter().map(|(name, _)| format!("`{name}`")).collect();
    names.sort();
    names.dedup();
    let known = match names.is_empty() {
        true => String::new(),
        false => format!("; there is {}", names.join(", ")),
    };
    Error::new(name.span(), format!("no parameter is called `{name}`{known}"))
}

fn ends(range: &Expr) -> Result<Vec<(End, &Expr)>> {
    let Expr::Range(parts) = range else {
        return Err(Error::new_spanned(range, format!("expected a range, {EXAMPLE}")));
    };
    let written = parts.start.iter().chain(&parts.end);
    let ends = written.map(|expr| Ok((end(expr, false)?, &**expr))).collect::<Result<Vec<_>>>()?;
    if let [(start, _), (end, written)] = ends[..] {
        if start.kind() != end.kind() {
            let message = format!("expected {}, like the start of the range", start.kind());
            return Err(Error::new_spanned(written, message));
        }
        if start > end || (start == end && matches!(parts.limits, RangeLimits::HalfOpen(_))) {
            return Err(Error::new_spanned(range, "this range is empty"));
        }
    }
    Ok(ends)
}

fn end(expr: &Expr, negated: bool) -> Result<End> {
    let literal = match expr {
        Expr::Group(group) => return end(&group.expr, negated),
        Expr::Unary(minus) if matches!(minus.op, UnOp::Neg(_)) => {
            return end(&minus.expr, !negated)
        }
        Expr::Lit(literal) => Some(&literal.lit),
        _ => None,
    };
    Ok(match literal {
        Some(Lit::Int(n)) => match n.base10_parse()? {
            n if negated && n > 0 => End::Negative(std::cmp::Reverse(n)),
            n => End::Natural(n),
        },
        Some(Lit::Float(x)) => {
            End::Float(x.base10_parse::<f64>()? * if negated { -1. } else { 1. })
        }
        Some(Lit::Byte(byte)) if !negated => End::Natural(byte.value().into()),
        Some(Lit::Char(c)) if !negated => End::Char(c.value()),
        _ => {
            let message = "a bound must be a literal number or character; \
                           leave an end out to mean the type's limit";
            return Err(Error::new_spanned(expr, message));
        }
    })
}

/// Checks what the spelling of a type shows. An alias passes, and the generator checks it later.
fn check_type(name: &Ident, ty: &Type, ends: &[(End, &Expr)]) -> Result<()> {
    let Some(element) = element_name(ty) else { return Ok(()) };
    let limits = integer_limits(&element);
    let wanted = match element.as_str() {
        "f32" | "f64" => End::Float(0.0),
        "char" => End::Char(' '),
        "bool" | "str" | "String" => {
            let message = format!("only numbers and characters can be bounded, not `{element}`");
            return Err(Error::new(name.span(), message));
        }
        _ if limits.is_some() => End::Natural(0),
        _ => return Ok(()),
    };
    for (end, written) in ends {
        let message = if end.kind() != wanted.kind() {
            format!("expected {}, because `{name}` holds `{element}`", wanted.kind())
        } else if limits.as_ref().is_some_and(|limits| !limits.contains(end)) {
            format!("this does not fit `{element}`")
        } else {
            continue;
        };
        return Err(Error::new_spanned(written, message));
    }
    Ok(())
}

/// The name of the type inside any references, slices, arrays, `Vec`s and `Option`s.
fn element_name(ty: &Type) -> Option<String> {
    match ty {
        Type::Reference(inner) => element_name(&inner.elem),
        Type::Slice(inner) => element_name(&inner.elem),
        Type::Array(inner) => element_name(&inner.elem),
        Type::Group(inner) => element_name(&inner.elem),
        Type::Path(path) => {
            let last = path.path.segments.last()?;
            let PathArguments::AngleBracketed(generics) = &last.arguments else {
                return Some(last.ident.to_string());
            };
            match generics.args.first()? {
                GenericArgument::Type(inner) if last.ident == "Vec" || last.ident == "Option" => {
                    element_name(inner)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

fn integer_limits(name: &str) -> Option<std::ops::RangeInclusive<End>> {
    let (sign, width) = name.split_at_checked(1)?;
    let bits: u32 = if width == "size" { 64 } else { width.parse().ok()? };
    let max = u128::MAX.checked_shr(128u32.checked_sub(bits)?)?;
    match sign {
        "u" => Some(End::Natural(0)..=End::Natural(max)),
        "i" => Some(End::Negative(std::cmp::Reverse(max / 2 + 1))..=End::Natural(max / 2)),
        _ => None,
    }
}
