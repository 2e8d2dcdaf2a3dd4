//! The arguments of well-known macros. Any other macro may have a syntax of its own, or print its
//! arguments, so it is left alone.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit_mut::VisitMut;
use syn::{Expr, Macro, Token};

use super::{syntax, Rewriter};
use crate::flow::join;
use crate::table::Kind;
use crate::{text, verbatim};

const TAKE_EXPRESSIONS: [&str; 12] = [
    "format",
    "format_args",
    "print",
    "println",
    "eprint",
    "eprintln",
    "write",
    "writeln",
    "vec",
    "panic",
    "unreachable",
    "bail",
];

/// A macro's arguments, ready to be parsed.
pub fn arguments(call: &Macro) -> Option<TokenStream> {
    Some(verbatim::shield(verbatim::original(call.tokens.clone())?.stream()))
}

fn expressions(call: &Macro) -> Option<Vec<Expr>> {
    let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(arguments(call)?).ok()?;
    Some(list.into_iter().collect())
}

impl Rewriter<'_> {
    /// Probes a macro's arguments in place, or returns an expression to replace the call.
    pub(super) fn macro_call(&mut self, call: &mut Macro) -> Option<TokenStream> {
        let name = call.path.segments.last()?.ident.to_string();
        match name.trim_start_matches("r#") {
            _ if self.is_own(call) => None,
            "matches" => {
                let fork = self.flow.fork();
                let (replacement, exits) = self.matches_call(call)?;
                self.flow.merge(fork, join(exits.when_true, exits.when_false));
                return Some(replacement);
            }
            "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => {
                return self.assert_equality(call, &name);
            }
            "try" => {
                let [mut operand] = expressions(call)?.try_into().ok()?;
                let text = text::of(call);
                let probe = self.fallible(&mut operand, syntax::start(call), text);
                call.tokens = quote!(#operand);
                return Some(probe.carried_on(quote!(#call)));
            }
            "assert" | "debug_assert" | "ensure" => self.assertion(call, &name),
            name if TAKE_EXPRESSIONS.contains(&name) => self.expression_arguments(call),
            _ => None,
        };
        if syntax::never_returns(&call.path) {
            self.flow.leave_function();
        }
        None
    }

    pub(super) fn is_own(&self, call: &Macro) -> bool {
        self.options.own_macros.iter().any(|own| call.path.is_ident(own))
    }

    fn expression_arguments(&mut self, call: &mut Macro) -> Option<()> {
        // `vec![item; count]` is the one with a semicolon.
        let parse = |input: ParseStream| {
            let mut list = Vec::new();
            while !input.is_empty() {
                let expr = input.parse::<Expr>()?;
                if !input.is_empty() && !input.peek(Token![,]) && !input.peek(Token![;]) {
                    return Err(input.error("not a list of expressions"));
                }
                list.push((expr, input.parse::<Option<proc_macro2::TokenTree>>()?));
            }
            Ok(list)
        };
        let mut list = parse.parse2(arguments(call)?).ok()?;
        let sites = self.table.len();
        list.iter_mut().for_each(|(expr, _)| self.visit_expr_mut(expr));
        if self.table.len() > sites {
            call.tokens = list.iter().map(|(expr, separator)| quote!(#expr #separator)).collect();
        }
        Some(())
    }

    fn assertion(&mut self, call: &mut Macro, name: &str) -> Option<()> {
        let mut rest = expressions(call).filter(|list| !list.is_empty())?;
        let mut condition = rest.remove(0);
        // Each `ensure!` words its own message from the condition, so the condition has to stay.
        if syntax::is_fixed(&condition) || (name == "ensure" && rest.is_empty()) {
            return None;
        }
        let written = written_condition(call, &condition);
        let exits = self.condition(&mut condition);
        self.flow.carry_on_only(exits.when_true);
        rest.iter_mut().for_each(|argument| self.in_own_flow(|this| this.visit_expr_mut(argument)));
        call.tokens = match rest.is_empty() {
            true => quote!(#condition, "{}", ::core::concat!("assertion failed: ", #written)),
            false => quote!(#condition, #(#rest),*),
        };
        Some(())
    }

    /// Probes `assert_eq!` and its like. The original macro still compares, so `eq` runs once and
    /// the message is the same.
    fn assert_equality(&mut self, call: &mut Macro, name: &str) -> Option<TokenStream> {
        let mut list = expressions(call).filter(|list| list.len() >= 2)?;
        let op = if name.ends_with("eq") { "==" } else { "!=" };
        let text = format!("{} {op} {}", text::of(&list[0]), text::of(&list[1]));
        list[..2].iter_mut().for_each(|operand| self.visit_expr_mut(operand));
        let probe = self.probe(Kind::Condition, syntax::start(call), text);
        self.flow.carry_on_only(probe.exits().when_true);
        list[2..]
            .iter_mut()
            .for_each(|argument| self.in_own_flow(|this| this.visit_expr_mut(argument)));

        let site = &probe.site;
        let probes = &probe.probes;
        let span = probe.span;
        let rest = &list[2..];
        let [left, right] = [0, 1].map(|at| probe.operand(&list[at], false));
        call.tokens = quote_spanned!(span=> *__sbst_l, *__sbst_r #(, #rest)*);
        let enabled = match name.starts_with("debug") {
            true => quote_spanned!(span=> ::core::cfg!(debug_assertions)),
            false => quote_spanned!(span=> true),
        };
        Some(quote_spanned! {span=>
            if #enabled {
                match (#left, #right) {
                    (__sbst_l, __sbst_r) => {
                        #site.attempt(());
                        #site.measure(|| {
                            #site.to_value(#probes::Operand::of(__sbst_l), #probes::Operand::of(__sbst_r))
                        });
                        #call;
                        #site.succeed();
                    }
                }
            }
        })
    }
}

/// A `stringify!` of an assertion's only argument, from its own tokens where possible.
fn written_condition(call: &Macro, condition: &Expr) -> TokenStream {
    let ends_in_comma = |group: &proc_macro2::Group| {
        group.stream().into_iter().last().is_some_and(|last| crate::functions::is_punct(&last, ','))
    };
    match verbatim::original(call.tokens.clone()) {
        // Still shielded, so that it is carried through whole.
        Some(group) if !ends_in_comma(&group) => {
            let shielded = &call.tokens;
            quote!(::core::stringify!(#shielded))
        }
        _ => quote!(::core::stringify!(#condition)),
    }
}
