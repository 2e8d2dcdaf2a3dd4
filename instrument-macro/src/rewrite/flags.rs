//! Flags: `bool` variables that are computed in one place and tested in another.
//!
//! The table lists the outcomes that decide each flag, so that the search can give a distance to a
//! condition that tests the flag. Variables are identified by name alone, so shadowing can mislead
//! this module. Such a mistake only weakens the guidance.

use std::collections::HashSet;

use quote::quote_spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Lit, Pat, Stmt, UnOp};

use super::condition::is_surely_bool;
use super::{syntax, Rewriter};
use crate::flow::join;
use crate::table::{Cause, Kind, Outcome, Ways};
use crate::text;

/// `&` multiplies the ways, so only the first few are kept.
const MOST_WAYS: usize = 8;

fn constant(value: bool) -> Ways {
    let mut ways = Ways::default();
    ways[usize::from(value)].push(Vec::new());
    ways
}

fn taking(outcomes: &[Outcome]) -> Vec<Vec<Cause>> {
    outcomes.iter().map(|&outcome| vec![Cause { outcome, is_avoided: false }]).collect()
}

/// The ways of `a & b` if `decisive` is false, and of `a | b` if it is true.
fn combine(a: Ways, b: Ways, decisive: bool) -> Ways {
    let either = usize::from(decisive);
    let both = usize::from(!decisive);
    let mut ways = Ways::default();
    ways[either] = a[either].iter().chain(&b[either]).take(MOST_WAYS).cloned().collect();
    let pairs = a[both].iter().flat_map(|a| b[both].iter().map(move |b| [&a[..], b].concat()));
    ways[both] = pairs.take(MOST_WAYS).collect();
    ways
}

/// The ways of a flag after an assignment, perhaps in a loop: any way in `setting` gives the flag
/// the value `decisive`, and a run that avoids them all keeps the old value.
fn overwrite(flag: Ways, setting: Vec<Vec<Cause>>, decisive: bool) -> Ways {
    let last_causes = setting.iter().filter_map(|way| way.last());
    let avoided =
        last_causes.map(|cause| Cause { is_avoided: !cause.is_avoided, ..*cause }).collect();
    let mut other = Ways::default();
    (other[usize::from(!decisive)], other[usize::from(decisive)]) = (vec![avoided], setting);
    combine(flag, other, decisive)
}

fn name_of(expr: &Expr) -> Option<String> {
    let Expr::Path(name) = syntax::bare(expr) else { return None };
    name.path.get_ident().map(ToString::to_string)
}

/// The variables that an `if` or a `while` tests as they are, and that therefore are `bool`s.
pub(super) fn tested(statements: &mut [Stmt]) -> HashSet<String> {
    struct Finder(HashSet<String>);
    impl Finder {
        fn condition(&mut self, expr: &Expr) {
            match syntax::bare(expr) {
                Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => self.condition(&not.expr),
                Expr::Binary(both) if !syntax::is_comparison(both.op) => {
                    [&both.left, &both.right].into_iter().for_each(|side| self.condition(side))
                }
                other => self.0.extend(name_of(other)),
            }
        }
    }
    impl VisitMut for Finder {
        fn visit_expr_mut(&mut self, expr: &mut Expr) {
            match expr {
                Expr::If(choice) => self.condition(&choice.cond),
                Expr::While(repeat) => self.condition(&repeat.cond),
                _ => {}
            }
            visit_mut::visit_expr_mut(self, expr);
        }
    }
    let mut finder = Finder(HashSet::new());
    statements.iter_mut().for_each(|statement| finder.visit_stmt_mut(statement));
    finder.0
}

/// An assignment with `=`, `&=` or `|=`.
struct Assignment<'a> {
    target: &'a Expr,
    value: &'a mut Expr,
    /// The value that decides the result alone: false for `&=`, and true for `|=`.
    decisive: Option<bool>,
}

impl<'a> Assignment<'a> {
    fn of(expr: &'a mut Expr) -> Option<Self> {
        match expr {
            Expr::Assign(assign) => {
                Some(Self { target: &assign.left, value: &mut assign.right, decisive: None })
            }
            Expr::Binary(both) => {
                let decisive = match both.op {
                    BinOp::BitAndAssign(_) => false,
                    BinOp::BitOrAssign(_) => true,
                    _ => return None,
                };
                Some(Self { target: &both.left, value: &mut both.right, decisive: Some(decisive) })
            }
            _ => None,
        }
    }
}

impl Rewriter<'_> {
    /// Rewrites an expression. If it is a `bool` of known origin, returns the ways to its values.
    pub(super) fn flag_value(&mut self, expr: &mut Expr) -> Option<Ways> {
        syntax::ungroup(expr);
        if !self.options.for_generator || syntax::has_attributes(expr) {
            self.visit_expr_mut(expr);
            return None;
        }
        let operator = self.operator_of(expr);
        match expr {
            Expr::Lit(syn::ExprLit { lit: Lit::Bool(value), .. }) => Some(constant(value.value)),
            Expr::Path(_) => self.flags.get(&name_of(expr)?).cloned(),
            Expr::Paren(inner) => self.flag_value(&mut inner.expr),
            Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => {
                let ways = self.flag_value(&mut not.expr).map(|[no, yes]| [yes, no]);
                self.switch_operator(expr, operator);
                ways
            }
            Expr::Binary(both) if matches!(both.op, BinOp::BitAnd(_) | BinOp::BitOr(_)) => {
                let sides = [self.flag_value(&mut both.left), self.flag_value(&mut both.right)];
                let decisive = matches!(both.op, BinOp::BitOr(_));
                self.switch_operator(expr, operator);
                sides.into_iter().flatten().reduce(|a, b| combine(a, b, decisive))
            }
            Expr::Macro(_) => {
                let fork = self.flow.fork();
                let Some(exits) = self.matches_macro(expr) else {
                    self.visit_expr_mut(expr);
                    return None;
                };
                let ways = [taking(&exits.when_false), taking(&exits.when_true)];
                self.flow.merge(fork, join(exits.when_true, exits.when_false));
                Some(ways)
            }
            Expr::Binary(_) if is_surely_bool(expr) && !syntax::looks_constant(expr) => {
                let exits = self.stored_condition(expr);
                Some([taking(&exits.when_false), taking(&exits.when_true)])
            }
            _ => {
                self.visit_expr_mut(expr);
                None
            }
        }
    }

    /// Rewrites the value of a `let` that cannot fail.
    pub(super) fn define(&mut self, pat: &Pat, value: &mut Expr) {
        let pat = if let Pat::Type(typed) = pat { &typed.pat } else { pat };
        let Pat::Ident(name) = pat else { return self.visit_expr_mut(value) };
        let name = name.ident.to_string();
        let ways = match self.tested.contains(&name) && self.inherits_distance(value) {
            true => Some(self.guide(value)),
            false => self.flag_value(value),
        };
        self.flags.remove(&name);
        self.flags.extend(ways.map(|ways| (name, ways)));
    }

    /// Adds a guide site for a call, with the distance of the last comparison inside the call.
    fn guide(&mut self, call: &mut Expr) -> Ways {
        let at = syntax::start(call);
        let text = text::of(call);
        self.visit_expr_mut(call);
        let probe = self.probe(Kind::Guide, at, text);
        let site = &probe.site;
        *call = Expr::Verbatim(
            quote_spanned!(probe.span=> #site.forget_distance().decide_by_call(#call)),
        );
        [false, true].map(|side| taking(&[probe.id.outcome(side)]))
    }

    /// Rewrites `expr` if it assigns to a flag, and returns whether it does.
    pub(super) fn assign_to_flag(&mut self, expr: &mut Expr) -> bool {
        let operator = self.operator_of(expr);
        let Some(Assignment { target, value, decisive }) = Assignment::of(expr) else {
            return false;
        };
        let Some((name, old)) =
            name_of(target).and_then(|name| Some((name.clone(), self.flags.get(&name)?.clone())))
        else {
            return false;
        };
        let new = match (syntax::bare(value), decisive) {
            (Expr::Lit(syn::ExprLit { lit: Lit::Bool(set), .. }), None) => {
                Some(overwrite(old, taking(&self.flow.current), set.value))
            }
            (_, Some(decisive)) => Some(match self.flag_value(value) {
                Some(ways) => overwrite(old, ways[usize::from(decisive)].clone(), decisive),
                None => old,
            }),
            (_, None) => self.flag_value(value),
        };
        self.flags.remove(&name);
        self.flags.extend(new.map(|ways| (name, ways)));
        self.switch_operator(expr, operator);
        true
    }
}
