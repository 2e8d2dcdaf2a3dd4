//! Recognises `#[sbst::instrument]`, and turns its arguments into plain data.
//!
//! The macro reports mistakes in the arguments, but under `cfg_attr(test, …)` it has not run, so
//! parsing can still fail here.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::ToTokens;
use sbst_attribute::{Argument, Range, Value};
use sbst_search::Integer;
use syn::Expr;

#[derive(Clone, Debug, Default)]
pub struct Annotation {
    /// A later bound on a parameter overrides an earlier one.
    pub bounds: Vec<Bound>,
    pub factories: Vec<Factory>,
    /// Each precondition is an expression on one line.
    pub preconditions: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Factory {
    pub parameter: String,
    pub path: String,
    /// Whether it is on an enclosing item, where not every function need have the parameter.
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
        for argument in sbst_attribute::parse(arguments)? {
            match argument {
                Argument::Bound(parameter, range) => {
                    self.bounds.push(Bound::new(parameter.to_string(), &range));
                }
                Argument::Factory(parameter, path) => self.factories.push(Factory {
                    parameter: parameter.to_string(),
                    path: on_one_line(&path).replace(' ', ""),
                    inherited: false,
                }),
                Argument::Requires(conditions) => {
                    self.preconditions.extend(conditions.iter().map(on_one_line));
                }
            }
        }
        Ok(())
    }

    /// Marks each bound and factory as coming from an enclosing item.
    pub fn inherit(&mut self) {
        self.bounds.iter_mut().for_each(|bound| bound.inherited = true);
        self.factories.iter_mut().for_each(|factory| factory.inherited = true);
    }
}

/// Checks that a text is one expression, and puts it on one line.
pub fn precondition(text: &str) -> syn::Result<String> {
    Ok(on_one_line(&syn::parse_str::<Expr>(text)?))
}

/// Prints tokens on one line. Only a string literal can hold a line break, which is escaped.
fn on_one_line(code: &impl ToTokens) -> String {
    code.to_token_stream().to_string().replace('\n', "\\n")
}

impl Bound {
    pub fn parse(parameter: &str, range: &str) -> syn::Result<Self> {
        Ok(Self::new(parameter.into(), &syn::parse_str::<Expr>(range)?.try_into()?))
    }

    fn new(parameter: String, range: &Range) -> Self {
        Self {
            parameter,
            start: range.start.as_ref().map(|start| start.value.into()),
            end: range.end.as_ref().map(|end| end.value.into()),
            inclusive: range.is_inclusive,
            inherited: false,
        }
    }
}

impl From<Value> for End {
    fn from(value: Value) -> Self {
        match value {
            Value::Integer { is_negative, magnitude } => {
                Self::Integer(Integer { negative: is_negative, ..magnitude.into() })
            }
            Value::Float(x) => Self::Float(x),
            Value::Char(c) => Self::Char(c),
        }
    }
}
