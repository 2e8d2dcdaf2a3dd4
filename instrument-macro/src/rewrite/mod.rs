//! Rewrites a body so that each decision also reports how near it came to going the other way.
//!
//! Invariant: the program behaves as before. Operands are evaluated once and in order, `&&` and
//! `||` still short-circuit, and temporaries are dropped where they were. Users of the library get
//! no second build, so each probe's form is chosen from the syntax to be right for any type.

mod calls;
mod checks;
mod comparison;
mod condition;
mod control;
mod flags;
mod macros;
mod matching;
mod mutation;
mod pattern;
mod predicate;
mod regions;
mod syntax;
mod tables;
mod unspecified;
mod whole;

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, BinOp, Block, Expr, FieldValue, Stmt};

use crate::flow::{join, Flow};
use crate::options::Options;
use crate::table::{Kind, Site, SiteId, Table, Ways};
use crate::verbatim;
pub use syntax::{is_place, is_screaming};

pub struct Rewriter<'a> {
    table: &'a mut Table,
    options: &'a Options,
    flow: Flow,
    /// The predicates of the `#[cfg]` attributes around the current code.
    cfgs: Vec<TokenStream>,
    /// What decides each flag so far, by its name.
    flags: HashMap<String, Ways>,
    /// The variables that are known to be `bool`s.
    tested: HashSet<String>,
    /// Whether the current code is inside a `&`.
    is_borrowed: bool,
    /// Whether the next expression is a place that is assigned to, or borrowed mutably.
    is_written: bool,
    /// Whether the current code gives items to a call whose result is the same in any order.
    ignores_order: bool,
    /// Whether the next expression is an iterator for which any other of the same items could stand.
    is_consumed: bool,
    /// Whether calls get mutants, which needs a function that is not `const`.
    pub mutates_calls: bool,
}

/// A site, and what is needed to write its probes.
struct Probe {
    id: SiteId,
    /// The expression that names the site.
    site: TokenStream,
    /// Located at the user's code, so that errors point there, but with the macro's hygiene, so
    /// that lints stay quiet.
    span: Span,
    /// The path of the runtime's `probes` module.
    probes: TokenStream,
    /// Whether the probe may look at operands.
    measures: bool,
}

impl<'a> Rewriter<'a> {
    pub fn new(table: &'a mut Table, options: &'a Options) -> Self {
        Self {
            table,
            options,
            flow: Flow::at_entry(),
            cfgs: Vec::new(),
            flags: HashMap::new(),
            tested: HashSet::new(),
            is_borrowed: false,
            is_written: false,
            ignores_order: false,
            is_consumed: false,
            mutates_calls: false,
        }
    }

    pub fn run(mut self, mut statements: Vec<Stmt>) -> TokenStream {
        self.tested = flags::tested(&mut statements);
        statements.iter_mut().for_each(|statement| self.visit_stmt_mut(statement));
        verbatim::restore(quote!(#(#statements)*))
    }

    /// The statements that discard an input unless it meets the preconditions. The whole body
    /// depends on the preconditions, so their distances guide the search towards the body.
    pub fn preconditions(&mut self) -> TokenStream {
        let span = Span::mixed_site();
        let site = self.table.site(SiteId::ENTRY, span);
        let mut statements = TokenStream::new();
        for mut condition in self.options.preconditions.clone() {
            let exits = self.condition(&mut condition);
            self.flow.carry_on_only(exits.when_true);
            statements.extend(quote::quote_spanned! {span=>
                match #site.begin_precondition() {
                    __sbst_pause => if (#condition) { #site.accept(__sbst_pause) } else { #site.reject() },
                };
            });
        }
        self.table.turn_all_into_guides();
        statements
    }

    /// Whether a condition is a call, and inherits the distance of the last comparison inside it.
    fn inherits_distance(&self, condition: &Expr) -> bool {
        syntax::is_call(condition) && self.options.follows_calls(syntax::start(condition))
    }

    /// Adds a site that depends on the paths to the current code.
    fn probe(&mut self, kind: Kind, at: Span, text: String) -> Probe {
        let parents = self.flow.current.clone();
        let cfgs = self.cfgs.clone();
        let id =
            self.table.add(Site { kind, span: at, text, parents, ways: Ways::default(), cfgs });
        let span = Span::mixed_site().located_at(at);
        let runtime = self.options.runtime(span);
        let probes = quote::quote_spanned!(span=> #runtime::probes);
        Probe {
            id,
            site: self.table.site(id, span),
            span,
            probes,
            measures: self.options.measures(at),
        }
    }

    /// Rewrites code that the `cfg`s among `attributes` may remove.
    fn under_cfgs<R>(
        &mut self,
        attributes: &[Attribute],
        rewrite: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = self.cfgs.len();
        self.cfgs.extend(attributes.iter().filter_map(syntax::cfg_predicate));
        let without = (self.cfgs.len() > outer).then(|| self.flow.current.clone());
        let result = rewrite(self);
        self.cfgs.truncate(outer);
        if let Some(without) = without {
            self.flow.current = join(self.flow.take(), without);
        }
        result
    }

    /// Rewrites a closure or an async block, which no jump leaves.
    fn in_own_flow(&mut self, rewrite: impl FnOnce(&mut Self)) {
        let inner = Flow::new(self.flow.current.clone());
        let outer = std::mem::replace(&mut self.flow, inner);
        rewrite(self);
        self.flow = outer;
    }

    fn expression(&mut self, expr: &mut Expr) {
        self.ignores_order &= matches!(expr, Expr::MethodCall(_));
        let is_written = std::mem::take(&mut self.is_written);
        let is_consumed = std::mem::take(&mut self.is_consumed);
        if self.assign_to_flag(expr) || (is_consumed && self.call_of_iter(expr)) {
            return;
        }
        match expr {
            Expr::If(_) => self.if_else(expr),
            Expr::While(_) => self.while_loop(expr),
            Expr::ForLoop(each) => self.for_loop(each),
            Expr::Loop(endless) => self.endless_loop(endless),
            Expr::Block(block) if block.label.is_some() => self.labelled_block(block),
            Expr::Match(choice) => self.match_arms(choice),
            Expr::MethodCall(_) => self.method_call_with_mutants(expr, is_consumed),
            Expr::Call(_) => self.function_call_with_mutants(expr),
            Expr::Try(_) => self.question_mark(expr),
            Expr::Macro(call) => {
                if let Some(replacement) = self.macro_call(&mut call.mac) {
                    *expr = Expr::Verbatim(replacement);
                }
            }
            Expr::Binary(binary)
                if matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
                    || syntax::is_comparison(binary.op) =>
            {
                // A constant may be promoted to `'static`, which a call would prevent.
                if !syntax::looks_constant(expr) {
                    self.stored_condition(expr);
                }
            }
            Expr::Closure(closure) => self.closure(closure),
            Expr::Async(task) => self.in_own_flow(|this| this.visit_block_mut(&mut task.block)),
            Expr::Repeat(array) => self.visit_expr_mut(&mut array.expr),
            Expr::Const(_) => {}
            Expr::Index(item) => self.index(item, is_written),
            Expr::Reference(borrow) => {
                let outer = std::mem::replace(&mut self.is_borrowed, true);
                self.is_written = borrow.mutability.is_some();
                self.visit_expr_mut(&mut borrow.expr);
                self.is_borrowed = outer;
            }
            _ => {
                let operator = self.operator_of(expr);
                self.is_written = match expr {
                    Expr::Field(_) | Expr::Paren(_) | Expr::Unary(_) => is_written,
                    Expr::Binary(both) => mutation::assigns(both.op),
                    _ => matches!(expr, Expr::Assign(_)),
                };
                visit_mut::visit_expr_mut(self, expr);
                self.switch_operator(expr, operator);
                match expr {
                    Expr::Return(_) => self.flow.leave_function(),
                    Expr::Break(jump) => self.flow.jump(jump.label.as_ref(), true),
                    Expr::Continue(jump) => self.flow.jump(jump.label.as_ref(), false),
                    _ => {}
                }
            }
        }
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        syntax::ungroup(expr);
        let attributes = syntax::take_outer_attributes(expr);
        self.under_cfgs(&attributes, |this| this.expression(expr));
        syntax::put_outer_attributes(expr, attributes);
    }

    fn visit_stmt_mut(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Local(local) => {
                if let Some(after) = self.under_cfgs(&local.attrs.clone(), |this| this.local(local))
                {
                    *statement = Stmt::Expr(Expr::Verbatim(quote!(#local #after)), None);
                }
            }
            Stmt::Expr(expr, semicolon) => {
                let attributes = syntax::attributes_of_left_operand(expr);
                self.under_cfgs(&attributes, |this| match semicolon {
                    Some(_) => this.statement_with_mutant(expr),
                    None => this.visit_expr_mut(expr),
                });
            }
            Stmt::Macro(call) => {
                let attributes = call.attrs.clone();
                let replacement =
                    self.under_cfgs(&attributes, |this| this.macro_call(&mut call.mac));
                if let Some(replacement) = replacement {
                    let expr = Expr::Verbatim(quote!(#(#attributes)* { #replacement }));
                    *statement = Stmt::Expr(expr, call.semi_token);
                }
            }
            // A nested function gets its own table, and other items are constant.
            Stmt::Item(_) => {}
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut FieldValue) {
        self.under_cfgs(&field.attrs, |this| this.visit_expr_mut(&mut field.expr));
    }

    // Expressions in these places are constant.
    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
    fn visit_generic_argument_mut(&mut self, _: &mut syn::GenericArgument) {}
    fn visit_pat_mut(&mut self, _: &mut syn::Pat) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

/// Puts statements first in one of the user's blocks, whose braces carry its edition.
fn prepend(block: &mut Block, statements: TokenStream) {
    block.stmts.insert(0, Stmt::Expr(Expr::Verbatim(statements), None));
}
