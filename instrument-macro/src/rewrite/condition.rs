//! Conditions: `&&`, `||`, `!`, and the operands between them.
//!
//! Each operand is a site of its own, and depends on the outcomes that let it be evaluated. A
//! chain is never wrapped whole, because the compiler follows assignments and `let`s through it.

use quote::quote_spanned;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Block, Expr, ExprBlock, ExprUnsafe, Stmt, UnOp};

use super::{syntax, Probe, Rewriter};
use crate::flow::{join, Paths};
use crate::table::Kind;
use crate::text;

/// The paths on which a condition holds, and those on which it does not.
pub(super) struct Exits {
    pub when_true: Paths,
    pub when_false: Paths,
}

impl Probe {
    pub(super) fn exits(&self) -> Exits {
        Exits { when_true: vec![self.id.outcome(true)], when_false: vec![self.id.outcome(false)] }
    }
}

impl Rewriter<'_> {
    /// Probes a condition whose value is stored or returned, and not tested here.
    pub(super) fn stored_condition(&mut self, expr: &mut Expr) -> Exits {
        let fork = self.flow.fork();
        let exits = self.condition(expr);
        self.flow.merge(fork, join(exits.when_true.clone(), exits.when_false.clone()));
        exits
    }

    pub(super) fn condition(&mut self, expr: &mut Expr) -> Exits {
        syntax::ungroup(expr);
        if syntax::is_fixed(expr) || syntax::diverges(expr) {
            self.visit_expr_mut(expr);
            return Exits { when_true: self.flow.current.clone(), when_false: self.flow.take() };
        }
        if let Some(exits) = self.matches_macro(expr) {
            return exits;
        }
        match expr {
            Expr::Paren(inner) => self.condition(&mut inner.expr),
            Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) && is_surely_bool(&not.expr) => {
                let Exits { when_true, when_false } = self.condition(&mut not.expr);
                Exits { when_true: when_false, when_false: when_true }
            }
            Expr::Binary(and) if matches!(and.op, BinOp::And(_)) => {
                let left = self.condition(&mut and.left);
                self.flow.current = left.when_true;
                let right = self.condition(&mut and.right);
                Exits { when_false: join(left.when_false, right.when_false), ..right }
            }
            Expr::Binary(or) if matches!(or.op, BinOp::Or(_)) => {
                let left = self.condition(&mut or.left);
                self.flow.current = left.when_false;
                let right = self.condition(&mut or.right);
                Exits { when_true: join(left.when_true, right.when_true), ..right }
            }
            Expr::Binary(binary) if syntax::is_comparison(binary.op) => self.comparison(expr),
            Expr::Let(_) => self.let_in_chain(expr),
            Expr::Block(ExprBlock { label: None, block, .. })
            | Expr::Unsafe(ExprUnsafe { block, .. })
                if ends_in_a_bool(block) =>
            {
                self.block_as_condition(block)
            }
            _ => self.flag(expr),
        }
    }

    fn block_as_condition(&mut self, block: &mut Block) -> Exits {
        let Some((Stmt::Expr(tail, None), before)) = block.stmts.split_last_mut() else {
            unreachable!("the block ends in a bool")
        };
        before.iter_mut().for_each(|statement| self.visit_stmt_mut(statement));
        self.condition(tail)
    }

    /// Probes a condition with no comparison of its own.
    fn flag(&mut self, expr: &mut Expr) -> Exits {
        let at = syntax::start(expr);
        let text = text::of(expr);
        let inherits = self.inherits_distance(expr);
        let ways = self.flag_value(expr);
        let probe = self.probe(Kind::Condition, at, text);
        self.table.set_ways(probe.id, ways.unwrap_or_default());
        let site = &probe.site;
        let decided = match inherits {
            true => quote_spanned!(probe.span=> #site.forget_distance().decide_by_call(#expr)),
            false => quote_spanned!(probe.span=> #site.decide(#expr)),
        };
        *expr = Expr::Verbatim(self.switched(decided, &probe));
        probe.exits()
    }
}

/// `!` may be overloaded, so its operand is only a condition where the syntax says so.
pub(super) fn is_surely_bool(expr: &Expr) -> bool {
    match syntax::bare(expr) {
        Expr::Binary(binary) => {
            syntax::is_comparison(binary.op) || matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
        }
        Expr::Unary(not) => matches!(not.op, UnOp::Not(_)) && is_surely_bool(&not.expr),
        Expr::Macro(call) => syntax::ends_with(&call.mac.path, &["matches"]),
        _ => false,
    }
}

fn ends_in_a_bool(block: &Block) -> bool {
    matches!(block.stmts.last(), Some(Stmt::Expr(tail, None)) if is_surely_bool(tail))
}
