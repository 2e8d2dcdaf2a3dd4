//! Finds the siblings of a call, and writes their code.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use syn::{Expr, ExprMethodCall, Lit};

use super::chain;
use super::standard::{self, Need};
use crate::functions::is_punct;
use crate::options::{KnownCall, Receiver};
use crate::rewrite::syntax;

/// As many as the runtime has changes for.
const MOST: usize = 3;

/// The calls that could stand in the place of one.
pub struct Siblings {
    pub receiver: Receiver,
    pub is_lazy: bool,
    pub needs_a_text: bool,
    pub all: Vec<Sibling>,
}

pub struct Sibling {
    /// Code in which `$r` is the receiver, `$0` the first argument, `$all` every argument, `$same`
    /// the call after its dot, `$function` a called path, and `$calls` the runtime's module.
    template: String,
    /// What the mutant does, for reports.
    pub words: String,
}

impl Sibling {
    /// Reads a name, or else `CODE => WORDS`.
    fn new(text: &str) -> Self {
        match text.rsplit_once(" => ") {
            Some((template, words)) => Self { template: template.into(), words: words.into() },
            None => Self { template: format!("$r.{text}($all)"), words: format!("uses `{text}`") },
        }
    }

    /// The code, with what `hole` gives for each name after a `$`.
    pub fn code(&self, span: Span, hole: &dyn Fn(&str) -> TokenStream) -> TokenStream {
        // With `_` before it, the number of a hole is a name, so that `$0.` is not read as a float.
        let spaced = self.template.replace('$', "$_");
        fill(spaced.parse().expect("a template is made of tokens"), span, hole)
    }
}

fn fill(template: TokenStream, span: Span, hole: &dyn Fn(&str) -> TokenStream) -> TokenStream {
    let mut code = TokenStream::new();
    let mut tokens = template.into_iter();
    while let Some(mut token) = tokens.next() {
        if is_punct(&token, '$') {
            code.extend(tokens.next().map(|name| hole(&name.to_string()[1..])));
            continue;
        }
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), fill(group.stream(), span, hole)).into();
        }
        token.set_span(span);
        code.extend([token]);
    }
    code
}

impl Siblings {
    /// Those of a method of the standard library, to judge by its name. `is_consumed` says that an
    /// iterator of another type could stand for the result.
    pub fn of_standard(call: &ExprMethodCall, is_consumed: bool) -> Option<Self> {
        let name = call.method.to_string();
        let is_an_iterator = chain::is_an_iterator(&call.receiver);
        let fits = |table: &&standard::Rows| {
            let is_known = match table.need {
                Need::Iterator => is_an_iterator,
                _ if is_an_iterator && table.receiver != Receiver::Owned => false,
                Need::Pattern => call.args.first().is_some_and(is_a_pattern),
                // Lengths are everywhere, and few of those of fields are of texts.
                Need::Text => name != "len" || matches!(*call.receiver, Expr::Path(_)),
                Need::Nothing => true,
            };
            is_known && (is_consumed || !table.is_lazy)
        };
        standard::ALL.iter().filter(fits).find_map(|table| {
            let (names, _, further) = table.rows.iter().find(|(names, arguments, _)| {
                *arguments == call.args.len() && names.split(' ').any(|it| it == name)
            })?;
            let others = names.split(' ').filter(|it| *it != name).chain(further.iter().copied());
            Some(Self {
                receiver: table.receiver,
                is_lazy: table.is_lazy,
                needs_a_text: table.need == Need::Text,
                all: others.take(MOST).map(Sibling::new).collect(),
            })
        })
    }

    /// Those of a function that the generator knows, in a call with so many `arguments`.
    pub fn of_known(own: &KnownCall, arguments: usize) -> Option<Self> {
        let callee = if own.receiver.is_some() { "$r.$function" } else { "$function" };
        let exchanged = own.alike.iter().filter(|at| *at + 1 < arguments).map(|&at| {
            let mut order = Vec::from_iter((0..arguments).map(|it| format!("${it}")));
            order.swap(at, at + 1);
            let template = format!("{callee}({})", order.join(", "));
            Sibling {
                template,
                words: format!("has arguments {} and {} exchanged", at + 1, at + 2),
            }
        });
        let named = own.siblings.iter().map(|name| Sibling::new(&name.to_string()));
        let all = Vec::from_iter(named.chain(exchanged).take(MOST));
        let receiver = own.receiver.unwrap_or(Receiver::Owned);
        (own.arguments == arguments && !all.is_empty()).then_some(Self {
            receiver,
            is_lazy: false,
            needs_a_text: false,
            all,
        })
    }
}

fn is_a_pattern(argument: &Expr) -> bool {
    matches!(syntax::bare(argument), Expr::Lit(it) if matches!(it.lit, Lit::Str(_) | Lit::Char(_)))
}

#[test]
fn every_template_is_an_expression() {
    let rows = standard::ALL.iter().flat_map(|table| table.rows);
    for text in rows.flat_map(|(_, _, further)| *further) {
        let code = Sibling::new(text).code(Span::call_site(), &|name| match name {
            "same" => quote::quote!(same()),
            _ => quote::quote!(hole),
        });
        assert!(syn::parse2::<Expr>(code).is_ok(), "{text}");
    }
}
