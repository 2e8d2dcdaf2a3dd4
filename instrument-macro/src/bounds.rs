//! Checks the attribute's arguments, such as `month = 1..=12`, against the parameters of the item.
//! Only the generator acts on them.

use std::cmp::Reverse;

use proc_macro2::{Ident, TokenStream};
use sbst_attribute::{not_a_range, Argument, Range, Value};
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, FnArg, GenericArgument, Pat, PathArguments, Result, Token, Type};

use crate::functions::map_bodies;
use crate::rewrite::is_screaming;

/// One end of a range, in a form whose derived order is the order of the values.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum End {
    Negative(Reverse<u128>),
    Natural(u128),
    Float(f64),
    Char(char),
}

impl From<Value> for End {
    fn from(value: Value) -> Self {
        match value {
            Value::Integer { is_negative: true, magnitude: n @ 1.. } => Self::Negative(Reverse(n)),
            Value::Integer { magnitude, .. } => Self::Natural(magnitude),
            Value::Float(x) => Self::Float(x),
            Value::Char(c) => Self::Char(c),
        }
    }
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
    let mut seen: Vec<(Ident, Vec<String>)> = Vec::new();
    for argument in sbst_attribute::parse(arguments)? {
        let (name, parts, range) = match argument {
            Argument::Bound(name, parts, range) => (name, parts, Some(range)),
            // A constant is more likely to be a mistaken range than a factory.
            Argument::Factory(_, path) if is_screaming(&path.path) => {
                return Err(not_a_range(&Expr::Path(path)));
            }
            // Only the generator can look a factory up.
            Argument::Factory(name, _) => (name, Vec::new(), None),
            Argument::Requires(_) | Argument::Property => continue,
        };
        if seen.contains(&(name.clone(), parts.clone())) {
            return Err(Error::new(name.span(), format!("`{name}` is bounded twice")));
        }
        let mut types = parameters.iter().filter(|(known, _)| *known == name).peekable();
        if types.peek().is_none() {
            return Err(unknown_parameter(&name, &parameters));
        }
        if let Some(range) = range {
            let ends = checked_ends(&range)?;
            // Only the generator knows the type of a part.
            types
                .filter(|_| parts.is_empty())
                .try_for_each(|(_, ty)| check_type(&name, ty, &ends))?;
        }
        seen.push((name, parts));
    }
    Ok(())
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

/// The ends that are literals. Fails if they are of two kinds, or if the range is empty.
fn checked_ends(range: &Range) -> Result<Vec<(End, &Expr)>> {
    let ends = range.start.iter().chain(&range.end);
    let ends: Vec<_> = ends.filter_map(|end| Some((End::from(end.value?), &end.written))).collect();
    if let [(start, _), (end, written)] = ends[..] {
        if start.kind() != end.kind() {
            let message = format!("expected {}, like the start of the range", start.kind());
            return Err(Error::new_spanned(written, message));
        }
        if start > end || (start == end && !range.is_inclusive) {
            return Err(Error::new_spanned(&range.written, "this range is empty"));
        }
    }
    Ok(ends)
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
        "i" => Some(End::Negative(Reverse(max / 2 + 1))..=End::Natural(max / 2)),
        _ => None,
    }
}
