//! Recognises `#[sbst::instrument]`, and turns its arguments into plain data.
//!
//! The macro reports mistakes in the arguments, but under `cfg_attr(test, …)` it has not run, so
//! parsing can still fail here.

use cargo_metadata::Package;

use super::unbuilt::any_file;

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
    pub is_property: bool,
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
    /// The variants and fields that lead to the part of the parameter that is meant.
    pub parts: Vec<String>,
    pub start: Option<End>,
    pub end: Option<End>,
    pub inclusive: bool,
    /// Whether it is on an enclosing item, where not every function need have the parameter.
    pub inherited: bool,
}

#[derive(Clone, Debug)]
pub enum End {
    Integer(Integer),
    Float(f64),
    Char(char),
    /// The value of a constant that suits both an integer and a float.
    Whole(Integer, f64),
    /// An expression that the compiler has yet to work out.
    Constant(String),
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
                Argument::Bound(parameter, parts, range) => {
                    self.bounds.push(Bound::new(parameter.to_string(), parts, &range));
                }
                Argument::Factory(parameter, path) => self.factories.push(Factory {
                    parameter: parameter.to_string(),
                    path: on_one_line(&path).replace(' ', ""),
                    inherited: false,
                }),
                Argument::Property => self.is_property = true,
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
    Ok(on_one_line(&expression(text)?))
}

fn expression(text: &str) -> syn::Result<Expr> {
    let tokens: TokenStream = text.parse()?;
    sbst_attribute::check_size(tokens.clone())?;
    syn::parse2(tokens)
}

/// Whether some function of a package may be annotated. Without a build, its files are not known.
pub fn may_have_annotations(package: &Package) -> bool {
    package.dependencies.iter().any(|dependency| dependency.name == "sbst")
        || any_file(package, &|_, text| text.contains("sbst") && text.contains("instrument"))
}

/// Prints tokens on one line. Only a string literal can hold a line break, which is escaped.
fn on_one_line(code: &impl ToTokens) -> String {
    code.to_token_stream().to_string().replace('\n', "\\n")
}

impl Bound {
    /// The `subject` is a parameter, and then any parts of it, as in `event.Key.0`.
    pub fn parse(subject: &str, range: &str) -> syn::Result<Self> {
        let mut names = subject.split(['.', ':']).filter(|it| !it.is_empty()).map(String::from);
        let parameter = names.next().unwrap_or_default();
        Ok(Self::new(parameter, names.collect(), &expression(range)?.try_into()?))
    }

    pub fn subject(&self) -> String {
        [std::slice::from_ref(&self.parameter), &self.parts].concat().join(".")
    }

    fn new(parameter: String, parts: Vec<String>, range: &Range) -> Self {
        let end = |end: &sbst_attribute::End| {
            end.value.map_or_else(|| End::Constant(on_one_line(&end.written)), End::from)
        };
        Self {
            parameter,
            parts,
            start: range.start.as_ref().map(end),
            end: range.end.as_ref().map(end),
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
