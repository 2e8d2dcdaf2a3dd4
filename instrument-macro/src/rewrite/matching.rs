//! `match`, `matches!`, and the `let`s that can fail.
//!
//! A scrutinee must not be moved or evaluated again. So a pattern is measured by an extra arm that
//! comes first, borrows what the pattern tests, and has a guard that is always false.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::VisitMut;
use syn::{Arm, BinOp, Expr, ExprBinary, ExprMatch, Local, Pat, PatGuard, PatOr, Token};

use super::comparison::is_field;
use super::condition::Exits;
use super::{macros, pattern, prepend, syntax, Probe, Rewriter};
use crate::flow::{join, Paths};
use crate::table::Kind;
use crate::text;

const MOST_ALTERNATIVES: usize = 8;

/// The statements that record the outcome of a `let`.
pub(super) struct Hooks {
    pub on_match: TokenStream,
    pub on_miss: TokenStream,
}

/// The arguments of `matches!`.
struct MatchesArguments {
    scrutinee: Expr,
    pat: Pat,
    guard: Option<Expr>,
}

impl Parse for MatchesArguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let scrutinee = input.parse()?;
        input.parse::<Token![,]>()?;
        let pat = Pat::parse_multi_with_leading_vert(input)?;
        let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { scrutinee, pat, guard })
    }
}

impl Rewriter<'_> {
    pub(super) fn match_arms(&mut self, choice: &mut ExprMatch) {
        let text = format!("match {}", text::of(&choice.expr));
        self.visit_expr_mut(&mut choice.expr);
        if choice.arms.len() < 2 {
            return choice.arms.iter_mut().for_each(|arm| self.visit_expr_mut(&mut arm.body));
        }
        let fork = self.flow.fork();
        let head = self.probe(Kind::Match, choice.match_token.span, text);
        let site = &head.site;
        let mut extra_arms = quote_spanned!(head.span=> _ if !#site.decide(true) => loop {},);
        let mut ends = Paths::new();
        head.unpack(&mut choice.expr, choice.arms.iter().map(|arm| &arm.pat));
        // A mutant can pass over an arm only if another one takes whatever is left.
        let has_wildcard = choice
            .arms
            .last()
            .is_some_and(|last| matches!(last.pat, Pat::Wild(_)) && last.attrs.is_empty());
        for arm in &mut choice.arms {
            self.flow.current = head.exits().when_true;
            self.under_cfgs(&arm.attrs.clone(), |this| {
                extra_arms.extend(this.arm(arm, has_wildcard))
            });
            ends = join(ends, self.flow.take());
        }
        self.flow.merge(fork, ends);
        // syn has no verbatim arm, so the extra arms are put in front of the first pattern.
        let first = &mut choice.arms[0];
        let attributes = std::mem::take(&mut first.attrs);
        let pat = &first.pat;
        first.pat = Pat::Verbatim(quote!(#extra_arms #(#attributes)* #pat));
    }

    /// Probes one arm, and returns the extra arm that measures its pattern.
    fn arm(&mut self, arm: &mut Arm, has_wildcard: bool) -> TokenStream {
        let (pat, guard) = match &mut arm.pat {
            Pat::Guard(PatGuard { pat, guard, .. }) => (&**pat, Some(&mut **guard)),
            pat => (&*pat, None),
        };
        let alternatives = match pat {
            Pat::Or(or) if guard.is_some() && arm.attrs.is_empty() => self.alternatives(or),
            _ => TokenStream::new(),
        };
        let probe = self.probe(Kind::Arm, syntax::start(pat), text::of(pat));
        let site = &probe.site;
        let cfgs = arm.attrs.iter().filter(|one| syntax::cfg_predicate(one).is_some());
        let extra_arm = pattern::measuring_arm(pat, &probe).map(|a| quote!(#(#cfgs)* #a));
        let taken = quote_spanned!(probe.span=> #site.decide(true));
        let regions = match guard.is_none() && arm.attrs.is_empty() {
            true => self.arms_of_alternatives(pat),
            false => TokenStream::new(),
        };

        self.flow.current = probe.exits().when_true;
        if let Some(guard) = guard {
            self.flow.current = self.guard(guard, taken, &probe).when_true;
            self.visit_expr_mut(&mut arm.body);
        } else {
            if has_wildcard
                && self.options.follows_calls(probe.span)
                && !matches!(pat, Pat::Wild(_))
            {
                arm.pat = Pat::Verbatim(quote_spanned!(probe.span=> #pat if !#site.skips()));
            }
            if !regions.is_empty() {
                let pat = &arm.pat;
                arm.pat = Pat::Verbatim(quote!(#regions #pat));
            }
            self.visit_expr_mut(&mut arm.body);
            if let Expr::Block(block) = &mut *arm.body {
                // Another pair of braces would make the user's look needless.
                prepend(&mut block.block, quote_spanned!(probe.span=> #taken;));
                return extra_arm.unwrap_or_default();
            }
            let body = std::mem::replace(&mut *arm.body, Expr::PLACEHOLDER);
            let statement = syn::Stmt::Expr(body, None);
            *arm.body = Expr::Verbatim(quote_spanned!(probe.span=> { #taken; #statement }));
        }
        quote!(#extra_arm #alternatives)
    }

    /// The extra arms that make each alternative before a guard a goal of its own. The nearest input
    /// to the guard may have come by an alternative that can never pass it.
    fn alternatives(&mut self, or: &PatOr) -> TokenStream {
        let mut arms = TokenStream::new();
        for case in or.cases.iter().take(MOST_ALTERNATIVES) {
            let at = syntax::start(case);
            if self.options.follows_calls(at) {
                let probe = self.probe(Kind::Guide, at, text::of(case));
                let (site, measure) = (&probe.site, pattern::measuring_arm(case, &probe));
                arms.extend(quote_spanned! {probe.span=>
                    _ if #site.attempt(false) => loop {},
                    #measure
                    #case if !#site.succeed() => loop {},
                });
            }
        }
        arms
    }

    /// Probes a guard, and makes it first record that its pattern `matched`.
    fn guard(&mut self, guard: &mut Expr, matched: TokenStream, probe: &Probe) -> Exits {
        let exits = self.condition(guard);
        // The probe goes leftmost in the chain, or syn would put a `let` in parentheses.
        let mut first = guard;
        while matches!(first, Expr::Binary(ExprBinary { op: BinOp::And(_), .. })) {
            let Expr::Binary(and) = first else { break };
            first = &mut and.left;
        }
        *first = Expr::Binary(ExprBinary {
            attrs: Vec::new(),
            left: Box::new(Expr::Verbatim(matched)),
            op: BinOp::And(Token![&&](probe.span)),
            right: Box::new(std::mem::replace(first, Expr::PLACEHOLDER)),
        });
        exits
    }

    /// Rewrites `expr` if it is a call of `matches!`.
    pub(super) fn matches_macro(&mut self, expr: &mut Expr) -> Option<Exits> {
        let Expr::Macro(call) = expr else { return None };
        let (replacement, exits) = self.matches_call(&call.mac)?;
        *expr = Expr::Verbatim(replacement);
        Some(exits)
    }

    pub(super) fn matches_call(&mut self, call: &syn::Macro) -> Option<(TokenStream, Exits)> {
        if !syntax::ends_with(&call.path, &["matches"]) || self.is_own(call) {
            return None;
        }
        let MatchesArguments { mut scrutinee, pat, guard } =
            syn::parse2(macros::arguments(call)?).ok()?;
        let text = format!("matches!({}, {})", text::of(&scrutinee), text::of(&pat));
        self.visit_expr_mut(&mut scrutinee);
        let probe = self.probe(Kind::Condition, syntax::start(&call.path), text);
        let site = &probe.site;
        let span = probe.span;
        let mut exits = probe.exits();
        let mut matched = quote_spanned!(span=> #site.succeed());
        let regions = self.arms_of_alternatives(&pat);
        if let Some(mut guard) = guard {
            self.flow.current = exits.when_true;
            let guarded = self.guard(&mut guard, matched, &probe);
            exits = Exits { when_false: join(exits.when_false, guarded.when_false), ..guarded };
            matched = quote!(#guard);
        }
        let measure = pattern::measuring_arm(&pat, &probe);
        probe.unpack(&mut scrutinee, [&pat].into_iter());
        let replacement = quote_spanned! {span=>
            (match (#scrutinee) {
                _ if #site.attempt(false) => false,
                #measure
                #regions
                #pat if #matched => true,
                _ => false,
            })
        };
        Some((self.switched(replacement, &probe), exits))
    }

    /// Probes a `let` statement. If it has an `else`, returns the statement that must follow it.
    pub(super) fn local(&mut self, local: &mut Local) -> Option<TokenStream> {
        let init = local.init.as_mut()?;
        let Some((_, otherwise)) = &mut init.diverge else {
            self.define(&local.pat, &mut init.expr);
            return None;
        };
        let (exits, hooks) = self.lone_let(&local.pat, &mut init.expr);
        self.flow.current = exits.when_false;
        self.visit_expr_mut(otherwise);
        self.flow.current = exits.when_true;
        if let Expr::Block(otherwise) = &mut **otherwise {
            prepend(&mut otherwise.block, hooks.on_miss);
        }
        let cfgs = local.attrs.iter().filter(|one| syntax::cfg_predicate(one).is_some());
        let on_match = hooks.on_match;
        Some(quote!(#(#cfgs)* { #on_match }))
    }

    /// Probes a `let` that is a whole condition, or has an `else`.
    pub(super) fn lone_let(&mut self, pat: &Pat, scrutinee: &mut Expr) -> (Exits, Hooks) {
        let inherits = self.inherits_distance(scrutinee) && !pattern::has_gradient(pat);
        let (probe, measure) = self.refutable(pat, scrutinee);
        let site = &probe.site;
        let mut decide = quote_spanned!(probe.span=> #site.decide);
        if inherits {
            *scrutinee = Expr::Verbatim(
                quote_spanned!(probe.span=> #site.forget_distance().pass(#scrutinee)),
            );
            decide = quote_spanned!(probe.span=> #site.decide_by_call);
        }
        let hooks = Hooks {
            on_match: quote_spanned!(probe.span=> #decide(true);),
            on_miss: quote_spanned!(probe.span=> #measure #decide(false);),
        };
        (probe.exits(), hooks)
    }

    /// Probes a `let` between `&&`s, where a miss runs no code of its own.
    pub(super) fn let_in_chain(&mut self, expr: &mut Expr) -> Exits {
        let Expr::Let(binding) = expr else { unreachable!("the caller matched a `let`") };
        let is_place = syntax::is_place(&binding.expr);
        let (probe, measure) = self.refutable(&binding.pat, &mut binding.expr);
        let site = &probe.site;
        let span = probe.span;
        // A chain needs edition 2024, which rustc reads from the tokens at each end of the `let`.
        let own = binding.let_token.span;
        let chain = if is_place {
            quote_spanned!(span=> ({ #measure #site.attempt(true) }) && #binding && #site.succeed())
        } else {
            // Evaluating a value may leave the function, and that is no miss.
            let value = &binding.expr;
            let site = self.table.site(probe.id, own);
            *binding.expr = Expr::Verbatim(quote_spanned!(own=> #site.attempt(#value)));
            let site = &probe.site;
            quote_spanned!(span=> #binding && #site.succeed())
        };
        *expr = Expr::Verbatim(chain);
        probe.exits()
    }

    /// Adds the site of a `let`, and measures the scrutinee on its way in where that is safe.
    /// A plain name is instead measured by the statement that is returned.
    fn refutable(&mut self, pat: &Pat, scrutinee: &mut Expr) -> (Probe, TokenStream) {
        let text = format!("let {} = {}", text::of(pat), text::of(scrutinee));
        let is_place = syntax::is_place(scrutinee);
        self.visit_expr_mut(scrutinee);
        let probe = self.probe(Kind::Condition, syntax::start(pat), text);
        let span = probe.span;
        let Some(arm) = pattern::measuring_arm(pat, &probe) else {
            return (probe, TokenStream::new());
        };
        let measure = |place: TokenStream| quote_spanned!(span=> match #place { #arm _ => {} });
        let tapped = |value: TokenStream, place: TokenStream| {
            let measure = measure(place);
            quote_spanned!(span=> (match #value { __sbst_value => { #measure __sbst_value } }))
        };
        let bindings = pattern::bindings(pat);
        let replacement = match syntax::bare(scrutinee) {
            Expr::Path(_) => return (probe, measure(quote!(#scrutinee))),
            // A `let else` may extend the life of a borrowed temporary, which a wrapper would end.
            Expr::Reference(borrow) if !syntax::is_addressable(&borrow.expr) => None,
            Expr::Tuple(tuple) if tuple.elems.iter().any(borrows_a_temporary) => None,
            _ if !is_place => Some(tapped(
                quote_spanned!(span=> (#scrutinee)),
                quote_spanned!(span=> __sbst_value),
            )),
            // Borrowing a whole struct may clash with a borrow of a field that is not tested.
            _ if matches!(pat, Pat::Struct(_) | Pat::Tuple(_)) => None,
            // A packed field cannot be borrowed, and only a number is copied in its place. The
            // generator can try the borrow, as it falls back where rustc refuses.
            place if is_field(place) && !pattern::is_number(pat) && !self.options.for_generator => {
                None
            }
            // A shared borrow will do if the pattern binds nothing, or only copies out of an index.
            place
                if syntax::is_addressable(place)
                    && (!bindings.any || (matches!(place, Expr::Index(_)) && !bindings.by_ref)) =>
            {
                let is_held = is_field(scrutinee) && !bindings.any && pattern::is_number(pat);
                let borrow = probe.operand(scrutinee, is_held);
                let borrow = tapped(borrow, quote_spanned!(span=> *__sbst_value));
                // The `*` has the user's span, from which rustc reads the edition of a `let` chain.
                Some(quote_spanned!(syntax::start(scrutinee)=> *(#borrow)))
            }
            _ => None,
        };
        if let Some(replacement) = replacement {
            *scrutinee = Expr::Verbatim(replacement);
        }
        (probe, TokenStream::new())
    }
}

impl Probe {
    /// Matches on a copy of a field that holds a number, as a packed one cannot be borrowed.
    fn unpack<'a>(&self, scrutinee: &mut Expr, mut pats: impl Iterator<Item = &'a Pat> + Clone) {
        if self.measures
            && is_field(scrutinee)
            && pats.clone().any(pattern::is_number)
            && !pats.any(|pat| pattern::bindings(pat).by_ref)
        {
            let copy = self.operand(scrutinee, true);
            *scrutinee = Expr::Verbatim(quote_spanned!(self.span=> *#copy));
        }
    }
}

fn borrows_a_temporary(expr: &Expr) -> bool {
    matches!(syntax::bare(expr), Expr::Reference(borrow) if !syntax::is_addressable(&borrow.expr))
}
