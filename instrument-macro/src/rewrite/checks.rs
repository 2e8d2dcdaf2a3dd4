//! The implicit checks other than those of operators: an index, an `unwrap`, and methods such as
//! `abs`. Each gets a site that is no branch, and whose distance leads to the failure.
//!
//! Only the generator's copy of a crate has these probes.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprIndex, ExprMethodCall};

use super::predicate::variable_of;
use super::{syntax, Probe, Rewriter};
use crate::table::Kind;

/// The methods that fail if their argument is zero.
const DIVIDING: [&str; 9] = [
    "chunks",
    "chunks_exact",
    "chunks_mut",
    "div_ceil",
    "div_euclid",
    "next_multiple_of",
    "rem_euclid",
    "step_by",
    "windows",
];

/// The check in a method call, as its syntax shows it before it is rewritten.
pub(super) enum MethodCheck {
    Unwrap,
    /// The receiver is a variable, which must stay where it is, or else a temporary.
    Negation {
        is_variable: bool,
    },
    Division,
}

impl Rewriter<'_> {
    /// `is_written` says that the item is assigned to, or borrowed mutably. The collection may then be
    /// borrowed already while its index is worked out.
    pub(super) fn index(
        &mut self,
        ExprIndex { expr, index, .. }: &mut ExprIndex,
        is_written: bool,
    ) {
        let at = syntax::start(index);
        let is_a_table = matches!(syntax::bare(expr), Expr::Path(name) if syntax::is_screaming(&name.path))
            && !is_constant(index);
        let is_whole = matches!(syntax::bare(index), Expr::Range(all) if all.start.is_none() && all.end.is_none());
        let is_checked = (variable_of(expr).is_some() || is_a_table)
            && !is_written
            && !is_whole
            && !matches!(syntax::bare(index), Expr::Reference(_))
            && self.options.follows_calls(at);
        let is_range = matches!(syntax::bare(index), Expr::Range(_));
        self.is_written = is_written;
        self.visit_expr_mut(expr);
        self.visit_expr_mut(index);
        if !is_checked {
            return;
        }
        let Probe { site, probes, span, .. } = self.probe(Kind::Check, at, String::new());
        let boundary = is_range.then(|| {
            let site = self.probe(Kind::Check, at, String::new()).site;
            quote_spanned!(span=> #site.check(|| #site.boundary(#probes::Operand::of(__sbst_on), __sbst_at));)
        });
        **index = looking_at(
            index,
            span,
            quote_spanned! {span=>
                match (&#expr, &__sbst_value) {
                    (__sbst_on, __sbst_at) => {
                        #site.check(|| {
                            use #probes::collection::{Known as _, Unknown as _};
                            #site.bounds((&#probes::collection::Receiver(__sbst_on)).sbst_len(), __sbst_at)
                        });
                        #boundary
                    }
                }
            },
        );
        if let Some(reading) = (!is_range).then(|| self.reading_of(expr)).flatten() {
            **index = reading.at(index);
        }
    }

    pub(super) fn method_check(&self, call: &ExprMethodCall) -> Option<MethodCheck> {
        let is_call = matches!(syntax::bare(&call.receiver), Expr::Call(_) | Expr::MethodCall(_));
        let is_variable = variable_of(&call.receiver).is_some();
        let check = match (call.method.to_string().as_str(), call.args.len()) {
            ("unwrap", 0) | ("expect", 1) if is_call => MethodCheck::Unwrap,
            ("abs", 0) if is_variable || !syntax::is_place(&call.receiver) => {
                MethodCheck::Negation { is_variable }
            }
            (name, 1) if DIVIDING.contains(&name) && !is_constant(&call.args[0]) => {
                MethodCheck::Division
            }
            _ => return None,
        };
        self.options.follows_calls(call.method.span()).then_some(check)
    }

    /// Probes a method call whose receiver and arguments have been rewritten.
    pub(super) fn check_method(&mut self, expr: &mut Expr, check: MethodCheck) {
        let Expr::MethodCall(call) = expr else { return };
        let Probe { site, span, .. } = self.probe(Kind::Check, call.method.span(), String::new());
        let receiver = &call.receiver;
        match check {
            MethodCheck::Unwrap => {
                let value =
                    Expr::Verbatim(quote_spanned!(span=> #site.forget_distance().pass(#receiver)));
                let probe = quote_spanned!(span=> #site.unwrapped(&__sbst_value));
                *call.receiver = looking_at(&value, span, probe);
            }
            MethodCheck::Negation { is_variable: true } => {
                *expr = Expr::Verbatim(quote_spanned! {span=>
                    (match #site.operand_of('n', &#receiver) { () => #call })
                });
            }
            MethodCheck::Negation { is_variable: false } => {
                let probe = quote_spanned!(span=> #site.operand_of('n', &__sbst_value));
                *call.receiver = looking_at(receiver, span, probe);
            }
            MethodCheck::Division => {
                let probe = quote_spanned!(span=> #site.operand_of('/', &__sbst_value));
                call.args[0] = looking_at(&call.args[0], span, probe);
            }
        }
    }
}

/// The value of an expression, after a `probe` has seen it as `__sbst_value`.
fn looking_at(value: &Expr, span: proc_macro2::Span, probe: TokenStream) -> Expr {
    Expr::Verbatim(
        quote_spanned!(span=> (match (#value) { __sbst_value => { #probe; __sbst_value } })),
    )
}

/// An item of a constant at a constant place may be promoted to `'static`, which a call would prevent.
fn is_constant(expr: &Expr) -> bool {
    match syntax::bare(expr) {
        Expr::Range(range) => range.start.iter().chain(&range.end).all(|end| is_constant(end)),
        other => syntax::looks_constant(other),
    }
}
