//! Comparisons. The probe looks at both operands, and the user's own operator gives the answer.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr};

use super::condition::Exits;
use super::{syntax, Probe, Rewriter};
use crate::table::Kind;
use crate::text;

impl Rewriter<'_> {
    pub(super) fn comparison(&mut self, expr: &mut Expr) -> Exits {
        let text = text::of(expr);
        let Expr::Binary(binary) = expr else { unreachable!("a comparison is binary") };
        let (left, right, op) = (&mut *binary.left, &mut *binary.right, binary.op);
        // A borrowed operand would see what the other one writes, and a packed field cannot be
        // borrowed at all.
        let hold_left =
            is_field(left) || (syntax::is_addressable(left) && syntax::may_write(right));
        let hold_right = is_field(right);
        self.visit_expr_mut(left);
        self.visit_expr_mut(right);

        let probe = self.probe(Kind::Condition, syntax::start(&op), text);
        let (site, span) = (&probe.site, probe.span);
        *expr = Expr::Verbatim(if probe.measures {
            let (left, right) = (probe.operand(left, hold_left), probe.operand(right, hold_right));
            let probes = &probe.probes;
            let (measure, split) = match op {
                BinOp::Eq(_) | BinOp::Ne(_) => {
                    (quote_spanned!(span=> equality), TokenStream::new())
                }
                BinOp::Lt(_) | BinOp::Ge(_) => {
                    (quote_spanned!(span=> ordering), quote_spanned!(span=> #probes::Split::Less,))
                }
                _ => (
                    quote_spanned!(span=> ordering),
                    quote_spanned!(span=> #probes::Split::Greater,),
                ),
            };
            let op = respanned(&op, &probe);
            quote_spanned! {span=>
                (match (#left, #right) {
                    (__sbst_l, __sbst_r) => #site.#measure(#split __sbst_l, __sbst_r, *__sbst_l #op *__sbst_r),
                })
            }
        } else {
            quote_spanned!(span=> #site.decide(#expr))
        });
        probe.exits()
    }
}

impl Probe {
    /// A reference to an operand, which is read at once if it is `held` and a primitive.
    pub(super) fn operand(&self, expr: &Expr, held: bool) -> TokenStream {
        let probes = &self.probes;
        if !held {
            return quote_spanned!(self.span=> &(#expr));
        }
        quote_spanned! {self.span=>
            #probes::Held::get(&match &raw const #expr {
                __sbst_place => unsafe { #probes::Held::new(__sbst_place) },
            })
        }
    }
}

pub(super) fn is_field(expr: &Expr) -> bool {
    match syntax::bare(expr) {
        Expr::Field(_) => syntax::is_addressable(expr),
        // An array in a packed struct is no better aligned than a field.
        Expr::Index(index) => is_field(&index.expr),
        _ => false,
    }
}

fn respanned(op: &BinOp, probe: &Probe) -> TokenStream {
    let respan = |mut token: proc_macro2::TokenTree| {
        token.set_span(probe.span);
        token
    };
    quote::ToTokens::to_token_stream(op).into_iter().map(respan).collect()
}
