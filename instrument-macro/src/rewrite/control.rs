//! `if`, loops, labelled blocks and `?`.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{Block, Expr, ExprBlock, ExprForLoop, ExprLoop, Label, RangeLimits, Stmt, Token};

use super::condition::Exits;
use super::matching::Hooks;
use super::{prepend, syntax, Probe, Rewriter};
use crate::flow::join;
use crate::table::{Kind, SiteId};
use crate::text;

impl Rewriter<'_> {
    /// Probes the condition of an `if` or a `while`. A lone `let` cannot be wrapped or chained in
    /// every edition, so its probes go in the blocks that follow.
    fn test(&mut self, condition: &mut Expr) -> (Exits, Option<Hooks>) {
        syntax::ungroup(condition);
        let Expr::Let(binding) = condition else { return (self.condition(condition), None) };
        let (exits, hooks) = self.lone_let(&binding.pat, &mut binding.expr);
        (exits, Some(hooks))
    }

    pub(super) fn if_else(&mut self, expr: &mut Expr) {
        let Expr::If(choice) = expr else { unreachable!("the caller matched an `if`") };
        let fork = self.flow.fork();
        let (exits, hooks) = self.test(&mut choice.cond);
        self.flow.current = exits.when_true;
        self.visit_block_mut(&mut choice.then_branch);
        let then_ends = std::mem::replace(&mut self.flow.current, exits.when_false);
        if let Some((_, otherwise)) = &mut choice.else_branch {
            self.visit_expr_mut(otherwise);
        }
        let ends = join(then_ends, self.flow.take());
        self.flow.merge(fork, ends);

        let Some(hooks) = hooks else { return };
        prepend(&mut choice.then_branch, hooks.on_match);
        // The span of the whole `if` says when its temporaries are dropped, so it stays the user's.
        let span = choice.if_token.span;
        let mut otherwise = match choice.else_branch.take().map(|(_, otherwise)| *otherwise) {
            Some(Expr::Block(otherwise)) => otherwise.block,
            other => {
                let stmts = other.map(|next| Stmt::Expr(next, None)).into_iter().collect();
                Block { brace_token: syn::token::Brace(span), stmts }
            }
        };
        prepend(&mut otherwise, hooks.on_miss);
        let otherwise = Expr::Block(ExprBlock { attrs: Vec::new(), label: None, block: otherwise });
        choice.else_branch = Some((Token![else](span), Box::new(otherwise)));
    }

    pub(super) fn while_loop(&mut self, expr: &mut Expr) {
        let Expr::While(repeat) = expr else { unreachable!("the caller matched a `while`") };
        let fork = self.flow.fork();
        self.flow.open_scope(repeat.label.as_ref(), true);
        let (exits, hooks) = self.test(&mut repeat.cond);
        self.flow.current = exits.when_true;
        self.visit_block_mut(&mut repeat.body);
        let ends = join(exits.when_false, self.flow.close_scope());
        self.flow.merge(fork, ends);

        prepend(&mut repeat.body, self.step());
        if let Some(Hooks { on_match, on_miss }) = hooks {
            // This is how the compiler itself lowers `while let`.
            prepend(&mut repeat.body, on_match);
            let label = &repeat.label;
            let condition = &repeat.cond;
            let body = &repeat.body;
            let span = Span::mixed_site().located_at(repeat.while_token.span);
            *expr = Expr::Verbatim(quote_spanned! {span=>
                #label loop { if #condition #body else { #on_miss break; } }
            });
        }
    }

    pub(super) fn for_loop(&mut self, each: &mut ExprForLoop) {
        let text = format!("for {} in {}", text::of(&each.pat), text::of(&each.expr));
        self.is_consumed = !super::calls::starts_at_a_range(&each.expr);
        self.items_of_a_loop(&mut each.expr);
        let probe = self.probe(Kind::Condition, each.for_token.span, text);
        let site = &probe.site;
        let items = measured_range(&each.expr, &probe);
        *each.expr = Expr::Verbatim(quote_spanned!(probe.span=> #site.turns(#items)));

        let fork = self.flow.fork();
        self.flow.open_scope(each.label.as_ref(), true);
        self.flow.current = probe.exits().when_true;
        self.visit_block_mut(&mut each.body);
        let ends = join(probe.exits().when_false, self.flow.close_scope());
        self.flow.merge(fork, ends);
    }

    pub(super) fn endless_loop(&mut self, endless: &mut ExprLoop) {
        self.scope(endless.label.as_ref(), true, &mut endless.body);
        prepend(&mut endless.body, self.step());
    }

    pub(super) fn labelled_block(&mut self, labelled: &mut ExprBlock) {
        self.scope(labelled.label.as_ref(), false, &mut labelled.block);
    }

    fn scope(&mut self, label: Option<&Label>, is_loop: bool, block: &mut Block) {
        let fork = self.flow.fork();
        self.flow.open_scope(label, is_loop);
        self.visit_block_mut(block);
        let falls_out = if is_loop { Vec::new() } else { self.flow.take() };
        let ends = join(falls_out, self.flow.close_scope());
        self.flow.merge(fork, ends);
    }

    /// The statement that counts a loop turn. Only the generator limits how long a loop runs.
    fn step(&self) -> TokenStream {
        if !self.options.for_generator {
            return TokenStream::new();
        }
        let span = Span::mixed_site();
        let site = self.table.site(SiteId::ENTRY, span);
        quote_spanned!(span=> #site.step();)
    }

    pub(super) fn question_mark(&mut self, expr: &mut Expr) {
        let text = text::of(expr);
        let Expr::Try(attempt) = expr else { unreachable!("the caller matched a `?`") };
        let mark = attempt.question_token;
        let probe = self.fallible(&mut attempt.expr, mark.span, text);
        let operand = &attempt.expr;
        *expr = Expr::Verbatim(probe.carried_on(quote::quote!(#operand #mark)));
    }

    /// Probes the operand of `?` or `try!`. The operand may have any type, so the probe does not
    /// look at it: the probe records a failure, and takes that back if the function carries on.
    pub(super) fn fallible(&mut self, operand: &mut Expr, at: Span, text: String) -> Probe {
        let inherits = self.inherits_distance(operand);
        self.visit_expr_mut(operand);
        let probe = self.probe(Kind::Condition, at, text);
        let site = &probe.site;
        *operand = Expr::Verbatim(match inherits {
            true => quote_spanned!(probe.span=> #site.forget_distance().attempt_by_call(#operand)),
            false => quote_spanned!(probe.span=> #site.attempt(#operand)),
        });
        self.flow.carry_on_only(probe.exits().when_true);
        probe
    }
}

impl Probe {
    /// The value of `attempt`, after recording that it did not return early.
    pub(super) fn carried_on(&self, attempt: TokenStream) -> TokenStream {
        let site = &self.site;
        quote_spanned! {self.span=>
            (match #attempt { __sbst_value => { #site.succeed(); __sbst_value } })
        }
    }
}

/// A loop over `a..b` runs if `a < b`, which gives an empty one a distance.
fn measured_range(items: &Expr, probe: &Probe) -> TokenStream {
    let Probe { site, probes, span, .. } = probe;
    let ends = match syntax::bare(items) {
        Expr::Range(range) if probe.measures && range.start.is_some() && range.end.is_some() => {
            match range.limits {
                RangeLimits::HalfOpen(_) => quote_spanned! {*span=>
                    #probes::Operand::of(&__sbst_range.start), #probes::Operand::Unknown,
                    #probes::Operand::of(&__sbst_range.end), false
                },
                RangeLimits::Closed(_) => quote_spanned! {*span=>
                    #probes::Operand::of(__sbst_range.start()), #probes::Operand::Unknown,
                    #probes::Operand::of(__sbst_range.end()), true
                },
            }
        }
        _ => return quote::quote!(#items),
    };
    quote_spanned! {*span=>
        match #items { __sbst_range => { #site.measure(|| #site.to_range(#ends)); __sbst_range } }
    }
}
