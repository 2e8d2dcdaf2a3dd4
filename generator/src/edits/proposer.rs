//! Collects the edits of one node of the syntax, and spells their parts.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::{BinOp, Expr};

use super::Kind;
use super::facts::{Facts, FileFacts};
use super::function::Function;
use crate::analysis::extent;
use crate::util::{self, first_distinct};

/// The most terms that may take the place of another.
const MOST_TERMS: usize = 12;

/// What the code around an expression says of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// Any expression can stand there.
    Free,
    /// The same, between brackets of its own.
    Bracketed,
    /// It is a number, and a sum needs no brackets there.
    Loose,
    /// It is a number, and a sum needs brackets there.
    Tight,
    Condition,
    /// It is an operand of `&`, `|` or `^`.
    Bits,
    /// It is a place or a receiver, so nothing is added to it.
    Fixed,
}

impl Position {
    pub fn of_operands(operator: &BinOp) -> (Self, Self) {
        use BinOp::*;
        match operator {
            And(_) | Or(_) => (Self::Condition, Self::Condition),
            Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) | Add(_) => (Self::Loose, Self::Loose),
            Sub(_) => (Self::Loose, Self::Tight),
            Mul(_) | Div(_) | Rem(_) | Shl(_) | Shr(_) => (Self::Tight, Self::Tight),
            BitAnd(_) | BitOr(_) | BitXor(_) => (Self::Bits, Self::Bits),
            BitAndAssign(_) | BitOrAssign(_) | BitXorAssign(_) => (Self::Fixed, Self::Bits),
            _ => (Self::Fixed, Self::Loose),
        }
    }
}

/// Ranges count from the start of the function.
pub struct Proposer<'a> {
    function: &'a Function<'a>,
    pub code: &'a str,
    pub file: &'a FileFacts,
    pub facts: &'a Facts,
    locals: &'a [String],
    found: Vec<(Kind, Range<usize>, String)>,
}

impl<'a> Proposer<'a> {
    pub fn new(
        function: &'a Function<'a>,
        (file, facts): (&'a FileFacts, &'a Facts),
        locals: &'a [String],
    ) -> Self {
        let code = &function.text[function.extent.clone()];
        Self { function, code, file, facts, locals, found: Vec::new() }
    }

    /// The edits that change something, and no assertion.
    pub fn finish(mut self) -> Vec<(Kind, Range<usize>, String)> {
        self.found.retain(|(_, range, text)| {
            let is_removed = |it: &Range<usize>| {
                it.start < range.end
                    && range.start < it.end
                    && !text.contains(&self.code[it.clone()])
            };
            self.code[range.clone()] != *text && !self.facts.assertions.iter().any(is_removed)
        });
        self.found
    }

    pub fn put(&mut self, kind: Kind, range: Range<usize>, text: impl Into<String>) {
        self.found.push((kind, range, text.into()));
    }

    pub fn replace(&mut self, kind: Kind, old: &impl Spanned, text: impl Into<String>) {
        self.put(kind, extent(old), text);
    }

    pub fn text(&self, syntax: &impl Spanned) -> &'a str {
        &self.code[extent(syntax)]
    }

    /// An expression as a receiver, with brackets if it needs them.
    pub fn atom(&self, expression: &Expr) -> String {
        match expression {
            Expr::Binary(_) | Expr::Cast(_) | Expr::Unary(_) | Expr::Reference(_) | Expr::If(_) => {
                format!("({})", self.text(expression))
            }
            _ => self.text(expression).into(),
        }
    }

    /// An expression as an argument, which needs no brackets.
    pub fn bare(&self, expression: &Expr) -> &'a str {
        if let Expr::Paren(inside) = expression {
            self.bare(&inside.expr)
        } else {
            self.text(expression)
        }
    }

    /// The terms that are in scope, the nearest first. The file adds its fields and its constants.
    pub fn terms(&self) -> Vec<&'a str> {
        let is_in_scope = |term: &&str| {
            let root = term.split('.').next().unwrap_or(term);
            is_a_constant(root)
                || (root == "self" && self.facts.has_receiver)
                || self.locals.iter().any(|it| it == root)
        };
        let own = self.facts.terms.iter().map(|(_, term)| term.as_str());
        let around = self.file.terms().filter(|it| it.starts_with("self.") || is_a_constant(it));
        let all = self.locals.iter().rev().map(String::as_str).chain(own).chain(around);
        first_distinct(all.filter(is_in_scope), MOST_TERMS)
    }

    /// A line break, with the indentation of the line on which some syntax starts.
    pub fn new_line(&self, syntax: &impl Spanned) -> String {
        let Function { text, extent: whole, .. } = self.function;
        let line =
            text[..whole.start + extent(syntax).start].rsplit('\n').next().unwrap_or_default();
        [util::line_ending(text), &line[..line.len() - line.trim_start().len()]].concat()
    }
}

fn is_a_constant(term: &str) -> bool {
    let name = term.strip_prefix("Self::").unwrap_or(term);
    name.chars().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_')
}
