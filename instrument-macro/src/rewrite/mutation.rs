//! The places where a switch can turn the code into a mutant: operators, and a function's result.
//!
//! Only the generator's copy of a crate has these probes. If rustc rejects one, the generator
//! builds again with weaker probes on that line.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::{BinOp, Expr, UnOp};

use super::{syntax, Probe, Rewriter};
use crate::functions::{is_punct, is_word, Function};
use crate::table::{Kind, SiteId};
use crate::text;

/// An operator, as it was before its operands were rewritten.
pub(super) struct Operator {
    /// The character by which the runtime knows the operator.
    sign: char,
    assigns: bool,
    /// Whether it fails for some integers.
    may_fail: bool,
    /// Whether its operands may be of types that overload it.
    may_be_overloaded: bool,
    /// For each operand that is a `const` or a `static`, its place and its name.
    constants: [Option<(Span, String)>; 2],
    /// The start of the whole expression, which is where an overflow is reported.
    start: Span,
    at: Span,
    text: String,
}

fn sign_of(op: BinOp) -> Option<(char, bool)> {
    macro_rules! signs {
        ($($plain:ident $assigning:ident $sign:literal)*) => {
            match op {
                $(BinOp::$plain(_) => Some(($sign, false)), BinOp::$assigning(_) => Some(($sign, true)),)*
                _ => None,
            }
        };
    }
    signs!(Add AddAssign '+' Sub SubAssign '-' Mul MulAssign '*' Div DivAssign '/' Rem RemAssign '%'
        BitAnd BitAndAssign '&' BitOr BitOrAssign '|' BitXor BitXorAssign '^' Shl ShlAssign '<' Shr ShrAssign '>')
}

/// The runtime's names for the operators that may stand for an overloaded one.
fn overloaded_siblings(sign: char) -> &'static [&'static str] {
    match sign {
        '+' => &["sub_for_add"],
        '-' => &["add_for_sub"],
        '*' => &["div_for_mul"],
        '/' => &["mul_for_div"],
        '&' => &["or_for_and"],
        '|' => &["and_for_or", "xor_for_or"],
        '^' => &["or_for_xor"],
        _ => &[],
    }
}

/// Whether the syntax shows that an operand is a number, and so its operator most likely built in.
fn is_a_number(operand: &Expr) -> bool {
    match syntax::bare(operand) {
        Expr::Lit(_) | Expr::Cast(_) => true,
        Expr::MethodCall(call) => call.method == "len",
        Expr::Binary(both) => is_a_number(&both.left) || is_a_number(&both.right),
        _ => false,
    }
}

pub(super) fn assigns(op: BinOp) -> bool {
    sign_of(op).is_some_and(|(_, assigns)| assigns)
}

impl Rewriter<'_> {
    /// The operator of `expr`, if it can have mutants.
    pub(super) fn operator_of(&self, expr: &mut Expr) -> Option<Operator> {
        // A constant may be promoted to `'static`, which a call would prevent.
        let may_be_promoted = self.is_borrowed && syntax::looks_constant(expr);
        if !self.options.for_generator
            || may_be_promoted
            || !syntax::attributes_of_left_operand(expr).is_empty()
        {
            return None;
        }
        let ((sign, assigns), at) = match &*expr {
            // Which side of `+=` comes first depends on their types.
            Expr::Binary(both) => {
                let is_ordered = || syntax::may_write(&both.left) && syntax::may_write(&both.right);
                (
                    sign_of(both.op).filter(|(_, assigns)| !(*assigns && is_ordered()))?,
                    syntax::start(&both.op),
                )
            }
            // In `-128i8` and `!0 as u64`, the literal must stay where it is.
            Expr::Unary(one) if !syntax::is_fixed(&one.expr) => match one.op {
                UnOp::Neg(minus) => (('n', false), minus.span),
                UnOp::Not(not) => (('!', false), not.span),
                _ => return None,
            },
            _ => return None,
        };
        let may_fail = match (sign, &*expr) {
            ('&' | '|' | '^' | '!', _) => false,
            ('/' | '%' | '<' | '>', Expr::Binary(both)) => !syntax::looks_constant(&both.right),
            _ => !syntax::looks_constant(expr),
        };
        let operands = match &*expr {
            Expr::Binary(both) if self.mutates_calls_at(at) => Some([&*both.left, &*both.right]),
            _ => None,
        };
        let constant = |operand: &Expr| {
            let is_its_name = matches!(operand, Expr::Path(it) if syntax::is_screaming(&it.path));
            is_its_name.then(|| (syntax::start(operand), text::of(operand)))
        };
        let constants = match operands {
            Some([_, right]) if assigns => [None, constant(right)],
            _ => operands.map(|both| both.map(constant)).unwrap_or_default(),
        };
        self.options.measures(at).then(|| Operator {
            may_fail,
            may_be_overloaded: operands.is_some_and(|both| !both.into_iter().any(is_a_number)),
            constants,
            sign,
            assigns,
            start: syntax::start(expr),
            at,
            text: text::of(expr),
        })
    }

    /// Gives an operator its switch, once its operands have been rewritten.
    pub(super) fn switch_operator(&mut self, expr: &mut Expr, operator: Option<Operator>) {
        let Some(operator) = operator else { return };
        let Operator { sign, assigns, may_fail, may_be_overloaded, constants, start, at, text } =
            operator;
        if let Expr::Binary(syn::ExprBinary { left, right, .. }) = expr {
            for (operand, constant) in [left, right].into_iter().zip(constants) {
                let Some((at, name)) = constant else { continue };
                let Probe { site, span, .. } = self.probe(Kind::Operator, at, name);
                **operand = Expr::Verbatim(quote_spanned!(span=> #site.fixed(#operand)));
            }
        }
        let kind = if may_fail { Kind::Check } else { Kind::Operator };
        let Probe { site, span, probes, .. } = self.probe(kind, at, text);
        let l = quote_spanned!(start=> __sbst_l);
        let r = quote_spanned!(start=> __sbst_r);
        let place = quote_spanned!(start=> *__sbst_l);
        // A site has one distance, and a division fails in two ways.
        let quotient = (may_fail && matches!(sign, '/' | '%')).then(|| {
            let site = self.probe(Kind::Check, at, String::new()).site;
            let left = if assigns { &place } else { &l };
            quote_spanned!(span=> #site.quotient(&#left, &#r);)
        });
        *expr = Expr::Verbatim(match &*expr {
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) if assigns => {
                quote_spanned! {span=>
                    (match (#right, &mut (#left)) {
                        (#r, #l) => { #quotient if !#site.alters(&#place, #sign, &#r) { if !#site.omits(&#place) { #place #op #r } } else { #place = #site.altered() } }
                    })
                }
            }
            Expr::Binary(syn::ExprBinary { left, op, right, .. }) => {
                let siblings = overloaded_siblings(sign).iter().filter(|_| may_be_overloaded);
                let result = siblings.fold(quote_spanned!(span=> #l #op #r), |real, name| {
                    let name = format_ident!("sbst_{name}", span = span);
                    quote_spanned! {span=>
                        match { use #probes::overloaded::*; Operands::of(&#l, &#r).#name(&#site) } {
                            __sbst_other => if __sbst_other.is_none() { #real } else { __sbst_other.unwrap()(#l, #r) },
                        }
                    }
                });
                quote_spanned! {span=>
                    (match (#left, #right) {
                        (#l, #r) => { #quotient if !#site.alters(&#l, #sign, &#r) { #result } else { #site.altered() } }
                    })
                }
            }
            Expr::Unary(syn::ExprUnary { op, expr, .. }) => quote_spanned! {span=>
                (match (#expr,) {
                    (#l,) => if !#site.alters(&#l, #sign, &#l) { #op #l } else { #site.altered() },
                })
            },
            _ => unreachable!("an operator is unary or binary"),
        });
    }

    /// Wraps a condition so that a mutant can force it either way.
    pub(super) fn switched(&self, condition: TokenStream, probe: &Probe) -> TokenStream {
        let site = &probe.site;
        match self.options.for_generator {
            true => quote_spanned!(probe.span=> #site.switch(#condition)),
            false => condition,
        }
    }

    /// The statement with which a mutant returns from a function at once.
    pub fn stub(&self, function: &Function) -> TokenStream {
        let output = &function.output;
        let at = function.name.span();
        let never_returns =
            output.clone().into_iter().next().is_some_and(|first| is_punct(&first, '!'));
        // A stub of `default` would call itself.
        if !self.options.follows_calls(at)
            || never_returns
            || is_opaque(output.clone())
            || function.name == "default"
        {
            return TokenStream::new();
        }
        let span = Span::mixed_site().located_at(at);
        let site = self.table.site(SiteId::ENTRY, span);
        let runtime = self.options.runtime(span);
        let output = if output.is_empty() { quote!(()) } else { output.clone() };
        if function.is_const {
            return quote_spanned!(span=> if #site.returns_a_number::<#output>() { return #site.altered(); };);
        }
        quote_spanned! {span=>
            if #site.may_return() {
                use #runtime::probes::mutation::{Plain as _, Unknown as _, Wrapped as _};
                let __sbst_stub = (&&&#runtime::probes::mutation::Returned::<#output>::ANY).sbst_stub(&#site);
                if let #runtime::harness::std::option::Option::Some(__sbst_value) = __sbst_stub {
                    return __sbst_value;
                }
            };
        }
    }
}

fn is_opaque(output: TokenStream) -> bool {
    output.into_iter().any(|token| match token {
        TokenTree::Group(group) => is_opaque(group.stream()),
        token => is_word(&token, "impl"),
    })
}
