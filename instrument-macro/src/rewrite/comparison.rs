//! Comparisons. The probe looks at both operands, and the user's own operator gives the answer.

use proc_macro2::{TokenStream, TokenTree};
use quote::{quote_spanned, ToTokens};
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr};

use super::condition::Exits;
use super::{syntax, Probe, Rewriter};
use crate::table::Kind;
use crate::text;

impl Rewriter<'_> {
    pub(super) fn comparison(&mut self, expr: &mut Expr) -> Exits {
        let text = text::of(expr);
        let original = expr.to_token_stream();
        let Expr::Binary(binary) = expr else { unreachable!("a comparison is binary") };
        let left = &mut *binary.left;
        let right = &mut *binary.right;
        let op = binary.op;
        // `Held` copies an operand where a borrow is wrong: a borrowed operand would see what the
        // other one writes, and a packed field cannot be borrowed at all.
        let hold_left = is_field(left) || (syntax::is_addressable(left) && may_change(right, left));
        let hold_right = is_field(right);
        self.visit_expr_mut(left);
        self.visit_expr_mut(right);

        let probe = self.probe(Kind::Condition, syntax::start(&op), text);
        let site = &probe.site;
        let span = probe.span;
        *expr = Expr::Verbatim(if probe.measures {
            let left = probe.operand(left, hold_left);
            let right = probe.operand(right, hold_right);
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
            // `Held` is sound only in a comparison that compiles as it was written, so the compiler
            // gets that to check too. The generator has had the whole crate checked already.
            let check = ((hold_left || hold_right) && !self.options.for_generator).then(|| {
                quote_spanned!(span=> match () {
                    #[allow(unreachable_code, clippy::all, clippy::pedantic)]
                    () if false => { let _: bool = #original; loop {} }
                    () => {}
                },)
            });
            let checked = check.as_ref().map(|_| quote_spanned!(span=> (),));
            quote_spanned! {span=>
                (match (#check #left, #right) {
                    (#checked __sbst_l, __sbst_r) => #site.#measure(#split __sbst_l, __sbst_r, *__sbst_l #op *__sbst_r),
                })
            }
        } else {
            quote_spanned!(span=> #site.decide(#expr))
        });
        probe.exits()
    }
}

impl Probe {
    /// A reference to an operand. With `held`, a primitive operand is copied at once instead.
    pub(super) fn operand(&self, expr: &Expr, held: bool) -> TokenStream {
        let probes = &self.probes;
        if !held {
            return quote_spanned!(self.span=> &(#expr));
        }
        quote_spanned! {self.span=>
            #probes::Held::get(&match &raw const #expr {
                __sbst_place => unsafe { #probes::Held::new(__sbst_place, |__sbst_kind| __sbst_kind.as_pointer()) },
            })
        }
    }
}

/// Whether evaluating `operand` may change a `place`. Without a pointer or a macro, the operand
/// would have to name the place's variable.
fn may_change(operand: &Expr, place: &Expr) -> bool {
    let can_reach = |variable: String| {
        syntax::has_token(operand.to_token_stream(), &|token| token == variable || token == "!")
    };
    let mut root = syntax::bare(place);
    while let Expr::Index(index) = root {
        root = syntax::bare(&index.expr);
    }
    syntax::may_write(operand)
        && (!matches!(root, Expr::Path(_)) || can_reach(root.to_token_stream().to_string()))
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
    let respan = |mut token: TokenTree| {
        token.set_span(probe.span);
        token
    };
    op.to_token_stream().into_iter().map(respan).collect()
}
