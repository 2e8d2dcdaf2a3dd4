//! Calls whose result the standard library may leave unspecified. Only the generator's copy marks
//! them, so that it writes no test that depends on such a result.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned, ToTokens};
use syn::{Expr, ExprMethodCall};

use super::predicate::variable_of;
use super::{syntax, Rewriter};

/// What a call may depend on, to judge by its name.
pub enum Unspecified {
    /// The order of the items that the call returns.
    Order,
    /// The order of the items in the call's last argument.
    OrderOfArgument,
    /// The algorithm of this hasher. `None` if the hasher is spelled as a `DefaultHasher`.
    Hash(Option<TokenStream>),
    TypeName,
}

/// Whether the order of the receiver's items cannot show in the program's result.
/// `result_ignores_order` says the same about the items that the call itself returns.
pub fn receiver_may_be_in_any_order(call: &ExprMethodCall, result_ignores_order: bool) -> bool {
    match call.method.to_string().as_str() {
        "sum" | "product" | "count" | "len" | "min" | "max" | "any" | "all" => true,
        "map" | "filter" | "filter_map" | "flat_map" | "flatten" | "copied" | "cloned" => {
            result_ignores_order
        }
        "collect" => {
            let is_unordered = |name: &str| name.starts_with("Hash") || name.starts_with("BTree");
            syntax::has_token(call.turbofish.to_token_stream(), &is_unordered)
        }
        _ => false,
    }
}

/// Identifies the hasher of a call. A probe can look at a variable's type before the call, but any
/// other expression is known only by its spelling.
fn hash_of(hasher: &Expr) -> Option<Unspecified> {
    let hasher = match syntax::bare(hasher) {
        Expr::Reference(borrow) => &borrow.expr,
        other => other,
    };
    if variable_of(hasher).is_some() {
        return Some(Unspecified::Hash(Some(quote!(#hasher))));
    }
    let is_default = syntax::has_token(quote!(#hasher), &|token| token == "DefaultHasher");
    is_default.then_some(Unspecified::Hash(None))
}

impl Rewriter<'_> {
    pub(super) fn unspecified_method(&self, call: &ExprMethodCall) -> Option<Unspecified> {
        match (call.method.to_string().as_str(), call.args.len()) {
            _ if !self.options.follows_calls(call.method.span()) => None,
            (
                "iter" | "iter_mut" | "into_iter" | "keys" | "into_keys" | "values" | "values_mut"
                | "into_values" | "drain",
                0,
            ) if !self.ignores_order => Some(Unspecified::Order),
            ("extend" | "zip" | "chain", 1) => Some(Unspecified::OrderOfArgument),
            ("finish", 0) | ("hash_one", 1) => hash_of(&call.receiver),
            _ => None,
        }
    }

    pub(super) fn unspecified_call(&self, expr: &Expr) -> Option<Unspecified> {
        let Expr::Call(call) = expr else { return None };
        let Expr::Path(function) = &*call.func else { return None };
        let last = function.path.segments.last()?;
        match (last.ident.to_string().as_str(), call.args.len()) {
            _ if !self.options.follows_calls(last.ident.span()) => None,
            ("type_name", 0) if !last.arguments.is_none() => Some(Unspecified::TypeName),
            ("type_name_of_val", 1) => Some(Unspecified::TypeName),
            ("from_iter", 1) => Some(Unspecified::OrderOfArgument),
            ("finish", 1) | ("hash_one", 2) => hash_of(&call.args[0]),
            _ => None,
        }
    }

    /// Passes the result of a call, or its argument, through the runtime.
    pub(super) fn mark_unspecified(&self, call: &mut Expr, unspecified: Option<Unspecified>) {
        let Some(unspecified) = unspecified else { return };
        let span = Span::mixed_site().located_at(syntax::start(call));
        let runtime = self.options.runtime(span);
        let probes = quote_spanned!(span=> #runtime::probes::unspecified);
        let (function, before) = match &unspecified {
            Unspecified::Order | Unspecified::OrderOfArgument => (quote!(in_order), quote!()),
            Unspecified::Hash(None) => (quote!(hash), quote!(true,)),
            Unspecified::Hash(Some(hasher)) => {
                (quote!(hash), quote_spanned!(span=> #probes::is_default_hasher(&#hasher),))
            }
            Unspecified::TypeName => (quote!(name), quote!()),
        };
        let value = match (unspecified, call) {
            (Unspecified::OrderOfArgument, Expr::MethodCall(call)) => &mut call.args[0],
            (Unspecified::OrderOfArgument, Expr::Call(call)) => &mut call.args[0],
            (_, call) => call,
        };
        *value = Expr::Verbatim(quote_spanned!(span=> #probes::#function(#before #value)));
    }
}
