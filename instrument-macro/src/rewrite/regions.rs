//! Code that a test should run though no branch stands for it. Only the generator's copy has these
//! probes.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::visit_mut::{self, VisitMut};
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
        let all = alternatives(pat);
        let cases = match pat {
            _ if all.len() <= MOST_ALTERNATIVES => all,
            Pat::Or(or) if or.cases.len() <= MOST_ALTERNATIVES => {
                or.cases.iter().map(|case| (case.clone(), case.clone())).collect()
            }
            _ => Vec::new(),
        };
        let mut arms = TokenStream::new();
        for (case, alternative) in cases {
            let at = syntax::start(&alternative);
            if self.options.follows_calls(at) {
                let probe = self.probe(Kind::Region, at, text::of(&alternative));
                let site = &probe.site;
                arms.extend(quote_spanned!(probe.span=> #case if !#site.decide(true) => loop {},));
            }
        }
        arms
    }
}

/// Each alternative of a `|` at any depth, after the pattern that matches only by way of it.
fn alternatives(pat: &Pat) -> Vec<(Pat, Pat)> {
    if let Pat::Or(or) = pat {
        let each = |case: &Pat| match alternatives(case) {
            inner if inner.is_empty() => vec![(case.clone(), case.clone())],
            inner => inner,
        };
        return or.cases.iter().flat_map(each).collect();
    }
    let mut choices = Vec::new();
    each_choice(&mut pat.clone(), |choice| choices.push(alternatives(choice)));
    let mut all = Vec::new();
    for (nth, choice) in choices.into_iter().enumerate() {
        for (narrowed, alternative) in choice {
            let (mut whole, mut places) = (pat.clone(), 0..);
            each_choice(&mut whole, |choice| {
                if places.next() == Some(nth) {
                    choice.clone_from(&narrowed);
                }
            });
            all.push((whole, alternative));
        }
    }
    all
}

/// Visits the patterns with a `|` that are inside no other such.
fn each_choice(pat: &mut Pat, action: impl FnMut(&mut Pat)) {
    struct Choices<F>(F);
    impl<F: FnMut(&mut Pat)> VisitMut for Choices<F> {
        fn visit_pat_mut(&mut self, pat: &mut Pat) {
            match pat {
                Pat::Or(_) => self.0(pat),
                _ => visit_mut::visit_pat_mut(self, pat),
            }
        }
    }
    Choices(action).visit_pat_mut(pat);
}

#[test]
fn each_alternative_is_reached_with_the_other_choices_left_open() {
    let pat = syn::parse::Parser::parse_str(Pat::parse_multi, "(1 | 2, Some(3 | 4)) | (5, _)");
    let cases = alternatives(&pat.unwrap()).into_iter();
    let cases = cases.map(|(case, _)| quote::quote!(#case).to_string().replace(' ', ""));
    assert_eq!(
        Vec::from_iter(cases),
        ["(1,Some(3|4))", "(2,Some(3|4))", "(1|2,Some(3))", "(1|2,Some(4))", "(5,_)"]
    );
}
