//! What a function and its file have that an edit can reuse, and the assertions that none may touch.

use std::ops::Range;

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, ImplItemFn, Lit, Macro, ReturnType, Stmt, Token};

use super::function;
use crate::analysis::extent;

/// The macros whose arguments are expressions, of which the result depends.
const PLAIN_MACROS: [&str; 7] =
    ["format", "format_args", "matches", "trY", "vec", "write", "writeln"];
const PANICS: [&str; 4] = ["panic", "todo", "unimplemented", "unreachable"];
/// Longer code is not reused.
const LONGEST: usize = 80;

#[derive(Default)]
pub struct Facts {
    pub name: String,
    /// The values that it names: variables, fields, lengths and constants, each with its bytes.
    pub terms: Vec<(Range<usize>, String)>,
    /// Its whole numbers.
    pub numbers: Vec<String>,
    /// The statements by which it could return early.
    pub exits: Vec<String>,
    /// The statements that only assign or call.
    pub statements: Vec<String>,
    pub assertions: Vec<Range<usize>>,
    pub returns_an_option: bool,
    pub has_receiver: bool,
    arguments: usize,
}

/// The facts of each function of a file.
#[derive(Default)]
pub struct FileFacts(Vec<Facts>);

impl FileFacts {
    pub fn of(text: &str, functions: impl Iterator<Item = Range<usize>>) -> Self {
        let codes = functions.map(|extent| &text[extent]);
        Self(codes.filter_map(|code| Some(Facts::of(code, &function::parse(code)?))).collect())
    }

    pub fn terms(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|it| &it.terms).map(|(_, term)| term.as_str())
    }

    pub fn statements(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|it| &it.statements).map(String::as_str)
    }

    /// The names of the methods, or of the other functions, that take so many arguments.
    pub fn names(&self, has_receiver: bool, arguments: usize) -> impl Iterator<Item = &str> {
        let alike = self
            .0
            .iter()
            .filter(move |it| (it.has_receiver, it.arguments) == (has_receiver, arguments));
        alike.map(|it| it.name.as_str())
    }
}

impl Facts {
    pub fn of(code: &str, ImplItemFn { sig, block, .. }: &ImplItemFn) -> Self {
        let has_receiver = sig.receiver().is_some();
        let returns_an_option = matches!(&sig.output, ReturnType::Type(_, ty) if code[extent(ty)].starts_with("Option"));
        let facts = Self {
            name: code[extent(&sig.ident)].into(),
            exits: Vec::from_iter(returns_an_option.then(|| "return None;".into())),
            returns_an_option,
            has_receiver,
            arguments: sig.inputs.len() - usize::from(has_receiver),
            ..Self::default()
        };
        let mut collector = Collector { code, facts };
        collector.visit_block(block);
        collector.facts
    }
}

struct Collector<'a> {
    code: &'a str,
    facts: Facts,
}

impl<'s> Visit<'s> for Collector<'_> {
    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_macro(&mut self, call: &Macro) {
        if name_of(call).contains("assert") || PANICS.contains(&&*name_of(call)) {
            self.facts.assertions.push(extent(call));
        }
        arguments(call).iter().for_each(|it| self.visit_expr(it));
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        let code = &self.code[extent(statement)];
        if let Stmt::Expr(Expr::Assign(_) | Expr::Binary(_) | Expr::MethodCall(_), Some(_)) =
            statement
            && code.len() <= LONGEST
        {
            self.facts.statements.push(code.into());
        }
        visit::visit_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        let range = extent(expression);
        let (code, facts) = (&self.code[range.clone()], &mut self.facts);
        match expression {
            Expr::MethodCall(call) if call.method == "expect" => {
                facts.assertions.push(extent(&call.method).start..range.end)
            }
            _ if code.len() > LONGEST => {}
            _ if is_a_term(expression) => facts.terms.push((range, code.into())),
            Expr::Lit(syn::ExprLit { lit: Lit::Int(_), .. }) => facts.numbers.push(code.into()),
            Expr::Return(_) => facts.exits.push(format!("{code};")),
            Expr::Call(_) if code.starts_with("Err(") => {
                facts.exits.push(format!("return {code};"))
            }
            _ => {}
        }
        match expression {
            Expr::Call(call) => call.args.iter().for_each(|it| self.visit_expr(it)),
            _ => visit::visit_expr(self, expression),
        }
    }
}

/// Whether an expression only names a value, so that another term could stand in its place.
pub fn is_a_term(expression: &Expr) -> bool {
    let is_a_place = |it: &Expr| matches!(it, Expr::Path(_)) || is_a_term(it);
    match expression {
        Expr::Path(it) => !it.path.is_ident("self") && !it.path.is_ident("None"),
        Expr::Field(it) => is_a_place(&it.base),
        Expr::MethodCall(it) => it.method == "len" && is_a_place(&it.receiver),
        _ => false,
    }
}

/// The value that an expression such as `&[a, b]` borrows. A `let` keeps that alive only if the `&` comes first.
pub fn borrowed_temporary(expression: &Expr) -> Option<&Expr> {
    let Expr::Reference(borrow) = expression else { return None };
    let value = &*borrow.expr;
    let mut bare = value;
    while let Expr::Paren(inside) = bare {
        bare = &inside.expr;
    }
    let is_a_place =
        matches!(bare, Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_));
    (!is_a_place).then_some(value)
}

fn name_of(call: &Macro) -> String {
    call.path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default()
}

/// The arguments of a macro that may be edited.
pub fn arguments(call: &Macro) -> Vec<Expr> {
    let all = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    let most = if name_of(call) == "matches" { 1 } else { usize::MAX };
    all.into_iter()
        .flatten()
        .filter(|_| PLAIN_MACROS.contains(&&*name_of(call)))
        .take(most)
        .collect()
}

pub fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(it) => {
            matches!(it.op, BinOp::And(_)) && (has_let(&it.left) || has_let(&it.right))
        }
        _ => matches!(condition, Expr::Let(_)),
    }
}

pub fn has_cfg(statement: &Stmt) -> bool {
    let start = statement.to_token_stream().into_iter().take(2).map(|it| it.to_string());
    !matches!(statement, Stmt::Item(_)) && start.collect::<String>().starts_with("#[cfg")
}

/// Whether an `if` is an assertion that is written out.
pub fn is_a_check(branch: &syn::ExprIf) -> bool {
    ends_in_a_panic(&branch.then_branch)
}

pub fn only_panics(expression: &Expr) -> bool {
    match expression {
        Expr::Macro(it) => PANICS.contains(&&*name_of(&it.mac)),
        Expr::Block(it) => ends_in_a_panic(&it.block),
        _ => false,
    }
}

fn ends_in_a_panic(block: &syn::Block) -> bool {
    match block.stmts.last() {
        Some(Stmt::Macro(it)) => PANICS.contains(&&*name_of(&it.mac)),
        Some(Stmt::Expr(it, _)) => only_panics(it),
        _ => false,
    }
}
