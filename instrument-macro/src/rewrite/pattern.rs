//! The distance from a value to a pattern: the sum over its parts, and the least of alternatives.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned, ToTokens};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Lit, Pat, PatIdent, PatRange, PatStruct, RangeLimits, UnOp};

use super::{syntax, Probe};

/// An arm that measures `pat` and is never taken. `None` if all misses are equally far.
pub fn measuring_arm(pat: &Pat, probe: &Probe) -> Option<TokenStream> {
    if !probe.measures || !has_gradient(pat) {
        return None;
    }
    let mut measurer = Measurer { probe, names: 0 };
    let site = &probe.site;
    let mut parts = Vec::new();
    let skeleton = measurer.destructure(pat, true, &mut parts);
    let distance = measurer.sum(parts);
    Some(quote_spanned!(probe.span=> #skeleton if #site.measure(|| #distance) => loop {},))
}

/// Whether one miss can be nearer than another.
pub fn has_gradient(pat: &Pat) -> bool {
    match pat {
        Pat::Slice(_) => is_refutable(pat),
        Pat::Tuple(tuple) if tuple.elems.iter().filter(|one| is_refutable(one)).count() > 1 => true,
        Pat::Lit(literal) => !matches!(literal.lit, Lit::Bool(_)),
        Pat::Range(_) => true,
        _ => constant(pat).is_some() || children(pat).into_iter().any(has_gradient),
    }
}

fn is_refutable(pat: &Pat) -> bool {
    match pat {
        Pat::Ident(name) if name.subpat.is_none() => !is_binding(name),
        Pat::Slice(slice) => !matches!(slice.elems.first(), Some(only)
            if slice.elems.len() == 1 && is_rest(only)),
        Pat::Lit(_) | Pat::Range(_) | Pat::Path(_) | Pat::Struct(_) | Pat::TupleStruct(_) => true,
        _ => children(pat).into_iter().any(is_refutable),
    }
}

/// Whether a pattern matches only a number or a character.
pub fn is_number(pat: &Pat) -> bool {
    match pat {
        Pat::Lit(literal) => !matches!(literal.lit, Lit::Str(_) | Lit::ByteStr(_) | Lit::CStr(_)),
        Pat::Range(_) => true,
        Pat::Or(_) | Pat::Paren(_) | Pat::Ident(_) | Pat::Guard(_) => {
            children(pat).into_iter().any(is_number)
        }
        _ => false,
    }
}

fn children(pat: &Pat) -> Vec<&Pat> {
    match pat {
        Pat::Ident(name) => name.subpat.iter().map(|(_, inner)| &**inner).collect(),
        Pat::Guard(guarded) => vec![&guarded.pat],
        Pat::Or(or) => or.cases.iter().collect(),
        Pat::Paren(inner) => vec![&inner.pat],
        Pat::Reference(inner) => vec![&inner.pat],
        Pat::Slice(slice) => slice.elems.iter().collect(),
        Pat::Struct(record) => record.fields.iter().map(|field| &*field.pat).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().collect(),
        _ => Vec::new(),
    }
}

fn is_binding(name: &PatIdent) -> bool {
    syntax::is_local(&name.ident.clone().into())
}

fn is_rest(pat: &Pat) -> bool {
    matches!(pat, Pat::Rest(_))
        || (matches!(pat, Pat::Ident(_)) && children(pat).into_iter().any(is_rest))
}

/// The path of a pattern that is spelled like a constant.
fn constant(pat: &Pat) -> Option<TokenStream> {
    let is_constant = match pat {
        Pat::Ident(name) => {
            name.subpat.is_none() && syntax::is_screaming(&name.ident.clone().into())
        }
        Pat::Path(name) => syntax::is_screaming(&name.path),
        _ => false,
    };
    is_constant.then(|| pat.to_token_stream())
}

/// What a pattern may bind.
#[derive(Default)]
pub struct Bindings {
    pub any: bool,
    pub by_ref: bool,
}

impl VisitMut for Bindings {
    fn visit_pat_mut(&mut self, pat: &mut Pat) {
        match pat {
            Pat::Ident(name) if is_binding(name) => {
                self.any = true;
                self.by_ref |= name.by_ref.is_some();
            }
            Pat::Macro(_) | Pat::Verbatim(_) => *self = Self { any: true, by_ref: true },
            _ => {}
        }
        visit_mut::visit_pat_mut(self, pat);
    }
}

pub fn bindings(pat: &Pat) -> Bindings {
    let mut found = Bindings::default();
    found.visit_pat_mut(&mut pat.clone());
    found
}

struct Measurer<'a> {
    probe: &'a Probe,
    names: u32,
}

impl Measurer<'_> {
    fn name(&mut self) -> Ident {
        self.names += 1;
        format_ident!("__sbst_{}", self.names, span = self.probe.span)
    }

    fn sum(&self, parts: Vec<TokenStream>) -> TokenStream {
        let Probe { probes, span, .. } = self.probe;
        let sum =
            parts.into_iter().reduce(|a, b| quote_spanned!(*span=> #probes::Distance::and(#a, #b)));
        sum.unwrap_or_else(|| quote_spanned!(*span=> #probes::Distance::ZERO))
    }

    /// A pattern that borrows just the places that `pat` tests, since others may have been moved.
    /// Their distances are added to `parts`. Unless `top`, the whole is borrowed already.
    fn destructure(&mut self, pat: &Pat, top: bool, parts: &mut Vec<TokenStream>) -> TokenStream {
        let span = self.probe.span;
        match pat {
            _ if is_rest(pat) => quote_spanned!(span=> ..),
            _ if !is_refutable(pat) => quote_spanned!(span=> _),
            Pat::Tuple(tuple) => {
                let fields = tuple.elems.iter().map(|field| self.destructure(field, top, parts));
                quote_spanned!(span=> (#(#fields,)*))
            }
            // A struct pattern with a longer path is more likely a variant, whose miss counts too.
            Pat::Struct(record) if top && record.path.segments.len() == 1 => {
                self.record(record, true, parts)
            }
            _ => {
                let name = self.name();
                parts.push(self.distance(pat, &name));
                quote_spanned!(span=> ref #name)
            }
        }
    }

    fn record(
        &mut self,
        record: &PatStruct,
        top: bool,
        parts: &mut Vec<TokenStream>,
    ) -> TokenStream {
        let span = self.probe.span;
        let path = &record.path;
        let fields = record.fields.iter().map(|field| {
            let attributes = &field.attrs;
            let member = &field.member;
            let pat = self.destructure(&field.pat, top, parts);
            quote_spanned!(span=> #(#attributes)* #member: #pat,)
        });
        quote_spanned!(span=> #path { #(#fields)* .. })
    }

    /// The distance to `pat` from what `value` refers to.
    fn distance(&mut self, pat: &Pat, value: &Ident) -> TokenStream {
        let Probe { site, probes, span, .. } = self.probe;
        let operand = quote_spanned!(*span=> #probes::Operand::of(#value));
        let wanted = match pat {
            Pat::Lit(literal) => Some(self.literal(&literal.lit, false)),
            _ => constant(pat).map(|path| quote_spanned!(*span=> #probes::Operand::of(&#path))),
        };
        if let Some(wanted) = wanted {
            return quote_spanned!(*span=> #site.to_value(#operand, #wanted));
        }
        match pat {
            Pat::Range(PatRange { start, end, limits, .. }) => {
                let start = self.end(start.as_deref());
                let end = self.end(end.as_deref());
                let inclusive = matches!(limits, RangeLimits::Closed(_));
                quote_spanned!(*span=> #site.to_range(#operand, #start, #end, #inclusive))
            }
            Pat::Or(or) => {
                let cases = or.cases.iter().map(|case| self.distance(case, value));
                cases
                    .reduce(|a, b| quote_spanned!(*span=> #probes::Distance::or(#a, #b)))
                    .unwrap_or_default()
            }
            _ if !is_refutable(pat) => self.sum(Vec::new()),
            Pat::Paren(inner) => self.distance(&inner.pat, value),
            Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => self.distance(inner, value),
            _ => self.structure(pat, value),
        }
    }

    /// The distance to a pattern with parts: a variant, a struct, a tuple, a slice or a reference.
    fn structure(&mut self, pat: &Pat, value: &Ident) -> TokenStream {
        let Probe { site, probes, span, .. } = self.probe;
        let mut parts = Vec::new();
        let fields: Vec<_> =
            children(pat).into_iter().map(|c| self.destructure(c, false, &mut parts)).collect();
        let has_values = !parts.is_empty();
        let mut otherwise = match has_values {
            true => quote_spanned!(*span=> #site.to_variant()),
            false => quote_spanned!(*span=> #probes::Distance::K),
        };
        let skeleton = match pat {
            Pat::Tuple(_) => quote_spanned!(*span=> (#(#fields,)*)),
            Pat::Reference(inner) => {
                let mutability = inner.mutability;
                quote_spanned!(*span=> &#mutability #(#fields)*)
            }
            Pat::TupleStruct(tuple) if tuple.qself.is_none() => {
                let path = &tuple.path;
                quote_spanned!(*span=> #path(#(#fields),*))
            }
            Pat::Struct(record) if record.qself.is_none() => {
                parts.clear();
                self.record(record, false, &mut parts)
            }
            Pat::Slice(slice) => {
                let len = slice.elems.iter().filter(|element| !is_rest(element)).count();
                otherwise =
                    quote_spanned!(*span=> #site.to_length(#value.len(), #len, #has_values));
                quote_spanned!(*span=> [#(#fields),*])
            }
            Pat::Path(_) | Pat::Ident(_) => pat.to_token_stream(),
            _ => return self.sum(Vec::new()),
        };
        let sum = self.sum(parts);
        quote_spanned!(*span=> match *#value { #skeleton => #sum, _ => #otherwise })
    }

    fn end(&self, end: Option<&Expr>) -> TokenStream {
        let Probe { probes, span, .. } = self.probe;
        match end.map(syntax::bare) {
            None => quote_spanned!(*span=> #probes::Operand::Unknown),
            Some(Expr::Lit(literal)) => self.literal(&literal.lit, false),
            Some(Expr::Unary(minus)) if matches!(minus.op, UnOp::Neg(_)) => match &*minus.expr {
                Expr::Lit(literal) => self.literal(&literal.lit, true),
                _ => self.end(None),
            },
            Some(path) => quote_spanned!(*span=> #probes::Operand::of(&#path)),
        }
    }

    /// A literal as an `Operand`. A number gets the widest type, as no scrutinee gives it one here.
    fn literal(&self, literal: &Lit, negated: bool) -> TokenStream {
        let Probe { probes, span, .. } = self.probe;
        let sign = if negated { "-" } else { "" };
        let number = match literal {
            Lit::Int(n) => {
                let digits = format!("{sign}{}", n.base10_digits());
                let signed = digits.parse().map(Literal::i128_unsuffixed);
                let unsigned = digits.parse().map(Literal::u128_unsuffixed);
                (unsigned.map(|n| quote!(Unsigned(#n)))).or(signed.map(|n| quote!(Signed(#n)))).ok()
            }
            Lit::Float(x) => format!("{sign}{}", x.base10_digits())
                .parse()
                .ok()
                .filter(|x: &f64| x.is_finite())
                .map(|x| quote!(Float(#x))),
            _ => return quote_spanned!(*span=> #probes::Operand::of(&#literal)),
        };
        let number = number.unwrap_or_else(|| quote!(Unknown));
        quote_spanned!(*span=> #probes::Operand::#number)
    }
}
