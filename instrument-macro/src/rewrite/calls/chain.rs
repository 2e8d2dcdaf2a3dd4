//! What the names in a chain of calls say about its iterators.

use syn::{Expr, ExprMethodCall};

use crate::rewrite::syntax;

/// The methods whose results are iterators, whatever they are called on.
const SOURCES: &str = "iter iter_mut into_iter keys values values_mut drain chars char_indices \
    bytes lines split rsplit splitn split_whitespace windows chunks chunks_exact enumerate rev";
/// The methods that make an iterator of another, and only ask for its next item.
const ADAPTORS: &str = "map filter filter_map flat_map flatten enumerate zip chain take skip \
    take_while skip_while map_while step_by cloned copied inspect scan";
/// The methods that use an iterator up, and only ask for its next item.
const CONSUMERS: &str = "collect sum product count fold try_fold for_each try_for_each any all \
    find find_map position min max min_by max_by min_by_key max_by_key last next nth unzip \
    partition reduce";

fn is_in(names: &str, call: &ExprMethodCall) -> bool {
    names.split_whitespace().any(|name| call.method == name)
}

pub fn is_an_iterator(expr: &Expr) -> bool {
    match syntax::bare(expr) {
        Expr::Range(_) => true,
        Expr::MethodCall(call) => {
            is_in(SOURCES, call) || (is_in(ADAPTORS, call) && is_an_iterator(&call.receiver))
        }
        _ => false,
    }
}

/// Whether any other iterator of the same items could stand for the receiver. `is_consumed` says
/// so of the call's result.
pub fn consumes_its_receiver(call: &ExprMethodCall, is_consumed: bool) -> bool {
    is_in(CONSUMERS, call) || (is_consumed && is_in(ADAPTORS, call))
}

/// Whether a chain starts at a range, whose loop is measured by its syntax.
pub fn starts_at_a_range(expr: &Expr) -> bool {
    match syntax::bare(expr) {
        Expr::MethodCall(call) => starts_at_a_range(&call.receiver),
        other => matches!(other, Expr::Range(_)),
    }
}

#[test]
fn an_adaptor_is_known_by_the_start_of_its_chain() {
    assert!(is_an_iterator(&syn::parse_quote!(names.iter().map(f).filter(g))));
    assert!(is_an_iterator(&syn::parse_quote!((0..n).filter(g))));
    assert!(!is_an_iterator(&syn::parse_quote!(names.first().map(f).filter(g))));
}
