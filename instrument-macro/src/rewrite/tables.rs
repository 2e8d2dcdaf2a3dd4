//! The mutants of a `const` or a `static` that is a table, at the places where it is read.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprMethodCall};

use super::{syntax, Probe, Rewriter};
use crate::table::Kind;
use crate::text;

/// A place where a table is read.
pub(super) struct Reading {
    probe: Probe,
    /// The expression for the table's entries. A constant of another type has none.
    entries: TokenStream,
}

impl Rewriter<'_> {
    /// Gives `table` a site, if it names a constant.
    pub(super) fn reading_of(&mut self, table: &Expr) -> Option<Reading> {
        let at = syntax::start(table);
        let is_constant = matches!(table, Expr::Path(it) if syntax::is_screaming(&it.path));
        (is_constant && self.mutates_calls_at(at)).then(|| {
            let probe = self.probe(Kind::Operator, at, text::of(table));
            let probes = &probe.probes;
            let entries = quote_spanned! {probe.span=> ({
                use #probes::table::{Known as _, Unknown as _};
                (&#probes::collection::Receiver(__sbst_table)).sbst_entries()
            })};
            let entries = quote_spanned!(probe.span=> match &#table { __sbst_table => #entries });
            Reading { probe, entries }
        })
    }

    /// Rewrites `items`, for which any other iterator of the same items could stand, if it is
    /// `TABLE.iter()`. Returns whether it is.
    pub(super) fn call_of_iter(&mut self, items: &mut Expr) -> bool {
        let Expr::MethodCall(call) = &*items else { return false };
        let is_iter = call.method == "iter" && call.args.is_empty();
        let reading = is_iter.then(|| self.reading_of(&call.receiver)).flatten();
        reading.map(|reading| self.read_in_order(items, reading)).is_some()
    }

    /// Rewrites what a `for` loop goes over, which may also be `TABLE` or `&TABLE`.
    pub(super) fn items_of_a_loop(&mut self, items: &mut Expr) {
        let table = match &*items {
            Expr::Reference(borrow) if borrow.mutability.is_none() => &borrow.expr,
            other => other,
        };
        match self.reading_of(table) {
            Some(reading) => self.read_in_order(items, reading),
            None => self.visit_expr_mut(items),
        }
    }

    fn read_in_order(&mut self, items: &mut Expr, Reading { probe, entries }: Reading) {
        let Probe { site, span, probes, .. } = probe;
        let same = items.clone();
        // The constant may be a hash table, whose order has a probe of its own.
        self.is_consumed = false;
        self.visit_expr_mut(items);
        *items = Expr::Verbatim(
            quote_spanned!(span=> #probes::table::replaced(#site.replacement(#entries), #items, #same)),
        );
    }

    /// The call of a method that looks something up, with the mutants of its receiver if that is a
    /// table. `__sbst_a` is the argument of the `real` call.
    pub(super) fn look_up(&mut self, call: &ExprMethodCall, real: TokenStream) -> TokenStream {
        let missing = match call.method.to_string().as_str() {
            "contains" => Some(quote!(false)),
            "binary_search" => Some(quote!(Err(0))),
            "get" => None,
            _ => return real,
        };
        let Some(Reading { probe: Probe { site, span, .. }, entries }) =
            self.reading_of(&call.receiver)
        else {
            return real;
        };
        let key = quote_spanned!(span=> __sbst_a);
        match missing {
            Some(missing) => {
                quote_spanned!(span=> if !#site.lacks(#entries, &#key) { #real } else { #missing })
            }
            None => quote_spanned!(span=> match #site.index_into(#entries, #key) { #key => #real }),
        }
    }
}

impl Reading {
    pub(super) fn at(self, index: &Expr) -> Expr {
        let Self { probe: Probe { site, span, .. }, entries } = self;
        Expr::Verbatim(quote_spanned!(span=> #site.index_into(#entries, #index)))
    }
}
