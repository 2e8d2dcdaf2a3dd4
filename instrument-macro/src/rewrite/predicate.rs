//! Calls of the standard library's predicates, such as `starts_with` and `get`.
//!
//! Each call gets a site that guides the search, but is no branch. Calls are recognised by name
//! alone, and the probe may not compile for another method of the same name. So only the
//! generator's copy of a crate has these probes, as the generator can build again without them.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote_spanned, ToTokens};
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprMethodCall, UnOp};

use super::{syntax, unspecified, Probe, Rewriter};
use crate::table::Kind;
use crate::text;

/// What to measure. A string names the runtime's method that measures it.
enum Predicate {
    /// A relation between the receiver and the argument.
    Relation(&'static str),
    /// Whether a collection has a key.
    LookUp(&'static str),
    /// A class of characters, as the first and the last byte of each range.
    Class(&'static [u8]),
    /// Checked arithmetic with this operator.
    Checked(char),
    IsEmpty,
    Parse,
}

fn recognise(call: &ExprMethodCall) -> Option<Predicate> {
    use Predicate::{Checked, Class, IsEmpty, LookUp, Parse, Relation};
    // A closure takes the types of its parameters from the call that it is written in.
    if call.args.iter().any(|argument| matches!(syntax::bare(argument), Expr::Closure(_))) {
        return None;
    }
    let is_plain = has_plain_receiver(call);
    Some(match (call.method.to_string().as_str(), call.args.len()) {
        ("starts_with" | "strip_prefix", 1) => Relation("prefix"),
        ("ends_with" | "strip_suffix", 1) => Relation("suffix"),
        ("split_once" | "rsplit_once", 1) => Relation("infix"),
        ("find" | "rfind", 1) if is_plain || syntax::is_fixed(&call.args[0]) => Relation("infix"),
        ("eq_ignore_ascii_case", 1) => Relation("same_letters"),
        ("cmp" | "partial_cmp" | "total_cmp" | "eq" | "ne", 1) if is_plain => Relation("equal"),
        ("contains" | "contains_key" | "binary_search", 1) => LookUp("sbst_has"),
        ("get" | "get_key_value", 1) => LookUp("sbst_get"),
        ("get_mut" | "remove", 1) if is_plain => LookUp("sbst_get"),
        ("checked_add" | "checked_add_signed" | "checked_add_unsigned", 1) => Checked('+'),
        ("checked_sub" | "checked_sub_unsigned", 1) => Checked('-'),
        ("checked_mul", 1) => Checked('*'),
        ("checked_pow", 1) => Checked('^'),
        ("checked_div" | "checked_rem" | "checked_div_euclid" | "checked_rem_euclid", 1) => {
            Checked('/')
        }
        ("checked_shl" | "checked_shr", 1) => Checked('<'),
        ("is_empty", 0) => IsEmpty,
        ("parse", 0) => Parse,
        ("is_ascii_digit", 0) => Class(b"09"),
        ("is_ascii_hexdigit", 0) => Class(b"09AFaf"),
        ("is_ascii_lowercase", 0) => Class(b"az"),
        ("is_ascii_uppercase", 0) => Class(b"AZ"),
        ("is_ascii_alphabetic", 0) => Class(b"AZaz"),
        ("is_ascii_alphanumeric", 0) => Class(b"09AZaz"),
        ("is_ascii_punctuation", 0) => Class(b"!/:@[`{~"),
        ("is_ascii_graphic", 0) => Class(b"!~"),
        ("is_ascii_whitespace", 0) => Class(b"\t\n\x0c\r  "),
        ("is_ascii_control", 0) => Class(b"\0\x1f\x7f\x7f"),
        _ => return None,
    })
}

/// Whether the receiver can be named twice, once to look at it and once for the call, and both
/// after the argument. In `n.checked_add(grow(&mut n))` it cannot, as the argument changes `n`.
fn has_plain_receiver(call: &ExprMethodCall) -> bool {
    let may_change = |variable: &Ident| {
        call.args.iter().any(|argument| {
            syntax::may_write(argument)
                && syntax::has_token(argument.to_token_stream(), &|token| variable == token)
        })
    };
    variable_of(&call.receiver).is_some_and(|variable| !may_change(variable))
}

/// The variable that a place is, or is a field of.
pub(super) fn variable_of(expr: &Expr) -> Option<&Ident> {
    match syntax::bare(expr) {
        Expr::Path(name) => name.path.get_ident().filter(|_| syntax::is_local(&name.path)),
        Expr::Field(field) => variable_of(&field.base),
        Expr::Unary(star) if matches!(star.op, UnOp::Deref(_)) => variable_of(&star.expr),
        _ => None,
    }
}

impl Rewriter<'_> {
    pub(super) fn method_call(&mut self, expr: &mut Expr) {
        let Expr::MethodCall(call) = expr else { unreachable!("the caller matched a call") };
        let at = call.method.span();
        let is_plain = has_plain_receiver(call);
        let predicate = recognise(call).filter(|_| self.options.follows_calls(at));
        let predicate = predicate.map(|predicate| (predicate, text::of(call)));
        let check = self.method_check(call);
        let unspecified = self.unspecified_method(call);
        self.ignores_order = unspecified::receiver_may_be_in_any_order(call, self.ignores_order);
        self.visit_expr_mut(&mut call.receiver);
        self.ignores_order = false;
        self.arguments(Some(&call.method), &mut call.args);
        if let Some(check) = check {
            return self.check_method(expr, check);
        }
        let Some((predicate, text)) = predicate else {
            return self.mark_unspecified(expr, unspecified);
        };

        let probe = self.probe(Kind::Guide, at, text);
        let span = probe.span;
        let site = &probe.site;
        let prediction = probe.prediction(predicate);
        let ExprMethodCall { receiver, method, turbofish, args, .. } = &*call;
        let (evaluated, receiver) = match is_plain {
            true => (quote_spanned!(span=> ()), quote_spanned!(span=> (#receiver))),
            false => (quote_spanned!(span=> &(#receiver)), quote_spanned!(span=> (*__sbst_r))),
        };
        let (argument, passed) = match args.first() {
            Some(only) => (quote_spanned!(span=> #only), quote_spanned!(span=> __sbst_a)),
            None => (quote_spanned!(span=> ()), TokenStream::new()),
        };
        // The dot stays the user's, as an edition may change which method a name means.
        let dot = call.dot_token;
        let real =
            self.look_up(call, quote_spanned!(span=> #receiver #dot #method #turbofish(#passed)));
        *expr = Expr::Verbatim(quote_spanned! {span=>
            (match (#evaluated, #argument) {
                (__sbst_r, __sbst_a) => {
                    match (&#receiver, &__sbst_a) {
                        (__sbst_on, __sbst_with) => #site.hint(|| #prediction),
                    }
                    #real
                }
            })
        });
    }
}

impl Probe {
    /// The expression that predicts a predicate's answer for `__sbst_on` and `__sbst_with`.
    fn prediction(&self, predicate: Predicate) -> TokenStream {
        let span = self.span;
        let site = &self.site;
        let probes = &self.probes;
        let on = quote_spanned!(span=> #probes::Operand::of(__sbst_on));
        let with = quote_spanned!(span=> #probes::Operand::of(__sbst_with));
        let look = |call: TokenStream| {
            quote_spanned! {span=> {
                use #probes::collection::{Known as _, Unknown as _};
                (&#probes::collection::Receiver(__sbst_on)).#call
            }}
        };
        let named = |name: &str| format_ident!("{name}", span = span);
        match predicate {
            Predicate::Relation(name) => {
                let name = named(name);
                quote_spanned!(span=> #site.#name(#on, #with))
            }
            Predicate::LookUp(name) => {
                let name = named(name);
                look(quote_spanned!(span=> #name(&#site, #with)))
            }
            Predicate::Class(ranges) => {
                let ranges = Literal::byte_string(ranges);
                quote_spanned!(span=> #site.class(#on, #ranges))
            }
            Predicate::Checked(sign) => quote_spanned!(span=> #site.fits(__sbst_on, #sign, #with)),
            Predicate::IsEmpty => look(quote_spanned!(span=> sbst_is_empty())),
            Predicate::Parse => quote_spanned!(span=> #site.decimal(#on)),
        }
    }
}
