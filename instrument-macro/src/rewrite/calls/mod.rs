//! The mutants of calls: a sibling in the place of one, another argument, or no call at all.
//!
//! The macro sees no types, so a sibling may not compile. Only the generator's copy of a crate has
//! these mutants, and the generator builds a function again without them if rustc rejects it.

mod chain;
mod siblings;
mod standard;

use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned, ToTokens};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprMethodCall, Lit, Token};

pub use chain::starts_at_a_range;

use super::{syntax, unspecified, Probe, Rewriter};
use crate::options::Receiver;
use crate::table::Kind;
use crate::text;
use siblings::Siblings;

/// Each sibling has a copy of the arguments, which takes time to compile.
const MOST_TOKENS: usize = 80;
/// The words in the names of calls that no result shows.
const UNSEEN: [&str; 7] = ["capacity", "reserve", "shrink", "flush", "debug", "log", "trace"];
/// The words in the names of calls that another thread may wait for.
const AWAITED: [&str; 8] =
    ["notify", "unpark", "wake", "send", "store", "unlock", "release", "close"];

type Arguments = Punctuated<Expr, Token![,]>;

/// A call as it was before it was rewritten.
struct Original {
    text: String,
    at: Span,
    /// The path of a function, or the name of a method with its turbofish.
    function: TokenStream,
    arguments: Arguments,
}

impl Rewriter<'_> {
    /// `is_consumed` says that an iterator of another type could stand for the result.
    pub(super) fn method_call_with_mutants(&mut self, expr: &mut Expr, is_consumed: bool) {
        let Expr::MethodCall(call) = expr else { unreachable!("the caller matched a call") };
        self.is_consumed = chain::consumes_its_receiver(call, is_consumed);
        let Some(siblings) = self.siblings_of(call, is_consumed) else {
            return self.method_call(expr);
        };
        let ExprMethodCall { method, turbofish, args, .. } = &*call;
        let original = Original {
            text: text::of(call),
            at: method.span(),
            function: quote!(#method #turbofish),
            arguments: args.clone(),
        };
        let binding = self.bind_receiver(call, siblings.receiver);
        let receiver = call.receiver.to_token_stream();
        self.method_call(expr);
        let switch = self.switch_siblings(expr, &original, &receiver, &siblings);
        let span = Span::mixed_site().located_at(original.at);
        *expr = Expr::Verbatim(match binding {
            Some(value) => quote_spanned!(span=> (match #value { mut __sbst_receiver => #switch })),
            None => switch,
        });
    }

    fn siblings_of(&self, call: &ExprMethodCall, is_consumed: bool) -> Option<Siblings> {
        if !self.may_copy(call.method.span(), &call.args) {
            return None;
        }
        match self.options.known_calls.iter().find(|own| own.name == call.method) {
            Some(own) => own.receiver.and_then(|_| Siblings::of_known(own, call.args.len())),
            None => Siblings::of_standard(call, is_consumed),
        }
    }

    pub(super) fn mutates_calls_at(&self, at: Span) -> bool {
        self.mutates_calls && self.options.follows_calls(at)
    }

    fn may_copy(&self, at: Span, arguments: &Arguments) -> bool {
        self.mutates_calls_at(at) && size(arguments.to_token_stream()) <= MOST_TOKENS
    }

    /// Takes out a receiver that is no place, so that it is written once and its temporaries live
    /// as long as before. Returns the value for `__sbst_receiver`, which then stands in for it.
    fn bind_receiver(&mut self, call: &mut ExprMethodCall, how: Receiver) -> Option<TokenStream> {
        let is_place = syntax::is_place(&call.receiver);
        if is_place && !matches!(syntax::bare(&call.receiver), Expr::Macro(_)) {
            return None;
        }
        let span = Span::mixed_site().located_at(call.method.span());
        let (borrow, name) = match how {
            Receiver::Owned => (quote!(), quote_spanned!(span=> __sbst_receiver)),
            Receiver::Shared => (quote!(&), quote_spanned!(span=> (*__sbst_receiver))),
            Receiver::Mutable => (quote!(&mut), quote_spanned!(span=> (*__sbst_receiver))),
        };
        let mut value = std::mem::replace(&mut *call.receiver, syn::parse_quote!(#name));
        let of_the_result = self.ignores_order;
        self.ignores_order = unspecified::receiver_may_be_in_any_order(call, of_the_result);
        self.visit_expr_mut(&mut value);
        self.ignores_order = of_the_result;
        Some(quote_spanned!(span=> #borrow (#value)))
    }

    /// Rewrites the arguments of a call of a path, and gives the call its mutants.
    pub(super) fn function_call_with_mutants(&mut self, expr: &mut Expr) {
        let Expr::Call(call) = &*expr else { unreachable!("the caller matched a call") };
        let name = called_name(&call.func).cloned();
        let own = self.options.known_calls.iter().find(|own| Some(&own.name) == name.as_ref());
        let own = own.filter(|own| own.receiver.is_none());
        let siblings = own.and_then(|own| Siblings::of_known(own, call.args.len()));
        let at = name.as_ref().map_or_else(Span::call_site, Ident::span);
        let siblings = siblings.filter(|_| self.may_copy(at, &call.args)).map(|siblings| {
            let (function, arguments) = (call.func.to_token_stream(), call.args.clone());
            (siblings, Original { text: text::of(call), at, function, arguments })
        });
        let unspecified = self.unspecified_call(expr);
        let Expr::Call(call) = expr else { return };
        self.visit_expr_mut(&mut call.func);
        self.arguments(name.as_ref(), &mut call.args);
        self.mark_unspecified(expr, unspecified);
        if let Some((siblings, original)) = siblings {
            *expr = Expr::Verbatim(self.switch_siblings(expr, &original, &quote!(), &siblings));
        }
    }

    /// The `real` call, or the sibling that is switched on. The site's text has a line for each.
    fn switch_siblings(
        &mut self,
        real: &Expr,
        Original { text, at, function, arguments }: &Original,
        receiver: &TokenStream,
        siblings: &Siblings,
    ) -> TokenStream {
        let words = siblings.all.iter().map(|it| &*it.words);
        let lines = Vec::from_iter([&*text.replace('\n', " ")].into_iter().chain(words)).join("\n");
        let Probe { site, span, probes, .. } = self.probe(Kind::Operator, *at, lines);
        let calls = quote_spanned!(span=> #probes::call);
        let hole = |name: &str| match name {
            "r" => quote_spanned!(span=> (#receiver)),
            "counted" => quote_spanned!(span=> (#receiver).inspect(|_| #site.step())),
            "all" => quote!(#arguments),
            "function" => function.clone(),
            "same" => quote_spanned!(span=> #function(#arguments)),
            "calls" => calls.clone(),
            number => {
                let argument = &arguments[number.parse().expect("a hole is known, or a number")];
                quote_spanned!(span=> (#argument))
            }
        };
        let others = siblings.all.iter().map(|it| it.code(span, &hole));
        let count = siblings.all.len();
        let arms = [real.to_token_stream()].into_iter().chain(others).enumerate();
        let arms = arms.map(|(number, mut code)| {
            if siblings.is_lazy {
                if number < count {
                    code = quote_spanned!(span=> #calls::Either::This(#code));
                }
                (0..number)
                    .for_each(|_| code = quote_spanned!(span=> #calls::Either::Other(#code)));
            }
            let number = (number < count).then(|| Literal::usize_unsuffixed(number));
            let pattern = number.map_or_else(|| quote!(_), |number| quote!(#number));
            quote_spanned!(span=> #pattern => #code,)
        });
        let choice = match siblings.needs_a_text {
            true => quote_spanned!(span=> #site.sibling_of_text(#count, &(#receiver))),
            false => quote_spanned!(span=> #site.sibling(#count)),
        };
        quote_spanned!(span=> (match #choice { #(#arms)* }))
    }

    /// Rewrites the arguments of a call. A number that is fixed in the source gets a mutant.
    pub(super) fn arguments(&mut self, callee: Option<&Ident>, arguments: &mut Arguments) {
        let is_seen = callee.is_some_and(|name| !has_word(name, &UNSEEN));
        for argument in arguments {
            let is_fixed = match &*argument {
                Expr::Lit(it) => matches!(it.lit, Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)),
                Expr::Path(name) => syntax::is_screaming(&name.path),
                _ => false,
            };
            let at = syntax::start(argument);
            if is_seen && is_fixed && self.mutates_calls_at(at) && !syntax::has_attributes(argument)
            {
                let Probe { site, span, .. } = self.probe(Kind::Operator, at, text::of(argument));
                *argument = Expr::Verbatim(quote_spanned!(span=> #site.fixed(#argument)));
            } else {
                self.visit_expr_mut(argument);
            }
        }
    }

    /// Rewrites a statement. If it only calls a method or sets a field, a mutant leaves it out.
    pub(super) fn statement_with_mutant(&mut self, statement: &mut Expr) {
        let call = if let Expr::Try(attempt) = &*statement { &*attempt.expr } else { &*statement };
        let name = match call {
            Expr::MethodCall(call) => Some(&call.method),
            Expr::Assign(assignment) => field_of_self(&assignment.left),
            _ => None,
        };
        let name = name.filter(|name| !has_word(name, &UNSEEN) && !has_word(name, &AWAITED));
        let at = name.map(Ident::span).filter(|at| self.mutates_calls_at(*at));
        let at = at.filter(|_| !syntax::has_attributes(statement));
        let probe = at.map(|at| self.probe(Kind::Operator, at, text::of(statement)));
        self.visit_expr_mut(statement);
        if let Some(Probe { site, span, .. }) = probe {
            *statement =
                Expr::Verbatim(quote_spanned!(span=> if !#site.is_dropped() { #statement; }));
        }
    }
}

/// The name of a called function. A constructor may be promoted to `'static`, and an intrinsic may
/// need a constant argument, so neither has one.
fn called_name(function: &Expr) -> Option<&Ident> {
    let Expr::Path(path) = function else { return None };
    let name = &path.path.segments.last()?.ident;
    name.to_string().starts_with(char::is_lowercase).then_some(name)
}

fn field_of_self(place: &Expr) -> Option<&Ident> {
    let Expr::Field(syn::ExprField { base, member: syn::Member::Named(name), .. }) = place else {
        return None;
    };
    matches!(&**base, Expr::Path(it) if it.path.is_ident("self")).then_some(name)
}

fn has_word(name: &Ident, words: &[&str]) -> bool {
    name.to_string().split('_').any(|word| words.contains(&word))
}

fn size(tokens: TokenStream) -> usize {
    let of = |token| if let TokenTree::Group(group) = token { size(group.stream()) } else { 1 };
    tokens.into_iter().map(of).sum()
}
