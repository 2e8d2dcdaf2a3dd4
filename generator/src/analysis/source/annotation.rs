//! Recognises `#[sbst::instrument]`, and reads its arguments.
//!
//! The macro checks them too, with better errors, but under `cfg_attr(test, …)` it has not run.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use sbst_search::Integer;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Lit, RangeLimits, Token, UnOp};

#[derive(Clone, Debug, Default)]
pub struct Annotation {
    /// A later bound on a parameter overrides an earlier one.
    pub bounds: Vec<Bound>,
    pub factories: Vec<Factory>,
    /// Each is an expression, on one line.
    pub preconditions: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Factory {
    pub parameter: String,
    pub path: String,
    /// As for a bound.
    pub inherited: bool,
}

#[derive(Clone, Debug)]
pub struct Bound {
    pub parameter: String,
    pub start: Option<End>,
    pub end: Option<End>,
    pub inclusive: bool,
    /// Whether it is on an enclosing item, where not every function need have the parameter.
    pub inherited: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum End {
    Integer(Integer),
    Float(f64),
    Char(char),
}

/// If the contents of an attribute hold an annotation: its first and last token, and its arguments.
/// A bare `instrument` counts only in a file that `imports` it from sbst, as other crates have one.
pub fn find(attribute: TokenStream, imports: bool) -> Option<(Span, Span, TokenStream)> {
    let tokens: Vec<TokenTree> = attribute.into_iter().collect();
    let (path, arguments) = match tokens.split_last()? {
        (TokenTree::Group(group), path) if group.delimiter() == Delimiter::Parenthesis => {
            (path, group.stream())
        }
        _ => (&tokens[..], TokenStream::new()),
    };
    match path.iter().map(TokenTree::to_string).collect::<String>().trim_start_matches("::") {
        "cfg_attr" => {
            let parts: Vec<TokenTree> = arguments.into_iter().collect();
            let parts =
                parts.split(|token| matches!(token, TokenTree::Punct(p) if p.as_char() == ','));
            parts.skip(1).find_map(|part| find(part.iter().cloned().collect(), imports))
        }
        name if name == "sbst::instrument" || (imports && name == "instrument") => {
            Some((tokens[0].span(), tokens.last()?.span(), arguments))
        }
        _ => None,
    }
}

impl Annotation {
    /// Adds the arguments of an attribute.
    pub fn add(&mut self, arguments: TokenStream) -> syn::Result<()> {
        let list = |input: ParseStream| {
            while !input.is_empty() {
                self.argument(input)?;
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(())
        };
        list.parse2(arguments)
    }

    /// Marks all that it has as being on an enclosing item.
    pub fn inherit(&mut self) {
        self.bounds.iter_mut().for_each(|bound| bound.inherited = true);
        self.factories.iter_mut().for_each(|factory| factory.inherited = true);
    }

    fn argument(&mut self, input: ParseStream) -> syn::Result<()> {
        let parameter = Ident::parse_any(input)?.unraw().to_string();
        if parameter == "requires" && input.peek(syn::token::Paren) {
            let inside;
            syn::parenthesized!(inside in input);
            let conditions = Punctuated::<Expr, Token![,]>::parse_terminated(&inside)?;
            self.preconditions.extend(conditions.iter().map(on_one_line));
            return Ok(());
        }
        input.parse::<Token![=]>()?;
        match input.parse()? {
            Expr::Path(path) => {
                let path = on_one_line(&path).replace(' ', "");
                self.factories.push(Factory { parameter, path, inherited: false });
            }
            range => self.bounds.push(Bound::new(parameter, &range)?),
        }
        Ok(())
    }
}

/// Checks that a text is one expression, and puts it on one line.
pub fn precondition(text: &str) -> syn::Result<String> {
    Ok(on_one_line(&syn::parse_str::<Expr>(text)?))
}

/// Only a string can still hold a line break.
fn on_one_line(code: &impl ToTokens) -> String {
    code.to_token_stream().to_string().replace('\n', "\\n")
}

impl Bound {
    pub fn parse(parameter: &str, range: &str) -> syn::Result<Self> {
        Self::new(parameter.into(), &syn::parse_str(range)?)
    }

    fn new(parameter: String, range: &Expr) -> syn::Result<Self> {
        let Expr::Range(range) = range else {
            return Err(syn::Error::new_spanned(range, "expected a range"));
        };
        Ok(Self {
            parameter,
            start: range.start.as_deref().map(end).transpose()?,
            end: range.end.as_deref().map(end).transpose()?,
            inclusive: matches!(range.limits, RangeLimits::Closed(_)),
            inherited: false,
        })
    }
}

fn end(expr: &Expr) -> syn::Result<End> {
    let found = match expr {
        Expr::Unary(minus) if matches!(minus.op, UnOp::Neg(_)) => match end(&minus.expr)? {
            End::Integer(n) => Some(End::Integer(Integer { negative: !n.negative, ..n })),
            End::Float(x) => Some(End::Float(-x)),
            End::Char(_) => None,
        },
        Expr::Lit(literal) => match &literal.lit {
            Lit::Int(n) => Some(End::Integer(n.base10_parse::<u128>()?.into())),
            Lit::Byte(byte) => Some(End::Integer(u128::from(byte.value()).into())),
            Lit::Float(x) => Some(End::Float(x.base10_parse()?)),
            Lit::Char(c) => Some(End::Char(c.value())),
            _ => None,
        },
        _ => None,
    };
    found.ok_or_else(|| {
        syn::Error::new_spanned(expr, "a bound must be a literal number or character")
    })
}
