//! Code that a test should run though no branch stands for it. Only the generator's copy has these
//! probes.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprClosure, Pat};

use super::{prepend, syntax, Rewriter};
use crate::table::Kind;
use crate::text;

/// A longer pattern is a table, and nobody would review a test for each of its entries.
const MOST_ALTERNATIVES: usize = 16;

impl Rewriter<'_> {
    pub(super) fn closure(&mut self, closure: &mut ExprClosure) {
        let at = syntax::start(&closure.body);
        let probe =
            self.options.follows_calls(at).then(|| self.probe(Kind::Region, at, String::new()));
        self.in_own_flow(|this| this.visit_expr_mut(&mut closure.body));
        let Some(probe) = probe else { return };
        let site = &probe.site;
        let entered = quote_spanned!(probe.span=> #site.decide(true););
        match &mut *closure.body {
            Expr::Block(body) if body.label.is_none() => prepend(&mut body.block, entered),
            // The parentheses keep a body such as `match x {}.len()` one expression.
            body => *body = Expr::Verbatim(quote_spanned!(probe.span=> { #entered (#body) })),
        }
    }

    /// The arms to put just before one with this pattern. They record which alternative matches.
    pub(super) fn arms_of_alternatives(&mut self, pat: &Pat) -> TokenStream {
        let cases = match pat {
            Pat::Or(or) if (2..=MOST_ALTERNATIVES).contains(&or.cases.len()) => &or.cases,
            _ => return TokenStream::new(),
        };
        let mut arms = TokenStream::new();
        for case in cases {
            let at = syntax::start(case);
            if self.options.follows_calls(at) {
                let probe = self.probe(Kind::Region, at, text::of(case));
                let site = &probe.site;
                arms.extend(quote_spanned!(probe.span=> #case if !#site.decide(true) => loop {},));
            }
        }
        arms
    }
}
