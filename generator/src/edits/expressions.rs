//! Edits of operators, constants, boundaries and variables.

use syn::{Expr, ExprBinary, ExprLit, ExprRange, Lit, Pat, RangeLimits, UnOp};

use super::Kind;
use super::facts;
use super::proposer::{Position, Proposer};
use crate::analysis::extent;
use crate::util::first_distinct;

/// Each operator may be a slip for another of its family. Of two that do as well, the earlier is shown.
const FAMILIES: [&[&str]; 6] = [
    &["<", ">", "<=", ">=", "==", "!="],
    &["&&", "||"],
    &["+", "-", "*", "/", "%"],
    &["&", "|", "^", "<<", ">>"],
    &["+=", "-=", "*=", "/=", "%=", "="],
    &["&=", "|=", "^=", "<<=", ">>=", "="],
];
const ORDERED: [&str; 5] = ["-", "/", "%", "<<", ">>"];
const MOST_VARIANTS: usize = 8;

/// How odd a `new` operator is in the place of the `old`: mostly its place in its family.
pub fn rank_of(old: &str, new: &str) -> usize {
    match (old, new) {
        ("<" | "<=", "<" | "<=") | (">" | ">=", ">" | ">=") | ("!=", "==") => 0,
        // Where another operator does as well as a negation, it reads better.
        ("", "!") => usize::MAX,
        _ => {
            let place = FAMILIES.iter().find_map(|family| family.iter().position(|it| *it == new));
            place.map_or(0, |it| it + 1)
        }
    }
}

/// Whether a value is one of many that have no useful order, such as a letter or a text.
fn is_a_name(value: &Expr) -> bool {
    matches!(value, Expr::Lit(it) if !matches!(it.lit, Lit::Int(_) | Lit::Float(_)))
}

/// Whether an operation does nothing, so that it is better deleted.
fn is_idle(operator: &str, right: &str) -> bool {
    matches!((operator, right), ("+" | "-", "0") | ("*" | "/", "1"))
}

impl Proposer<'_> {
    pub fn expression(&mut self, expression: &Expr, position: Position) {
        match expression {
            Expr::Binary(binary) => {
                self.binary(binary);
                self.arithmetic(binary, position);
            }
            Expr::Assign(it) => ["+=", "|="]
                .into_iter()
                .for_each(|op| self.replace(Kind::Boundary, &it.eq_token, op)),
            Expr::Unary(it) if !matches!(it.op, UnOp::Deref(_)) => {
                self.replace(Kind::Operator, &it.op, "")
            }
            Expr::Lit(literal) => self.literal(literal),
            Expr::Range(range) => self.range(range),
            Expr::Index(index) => self.index(index),
            Expr::Reference(reference) => self.borrowed_index(reference),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            _ => {}
        }
        self.negation(expression, position);
        if facts::is_a_term(expression) {
            self.term(expression, position);
        }
    }

    pub fn pattern(&mut self, pattern: &Pat) {
        match pattern {
            Pat::Lit(literal) => self.literal(literal),
            Pat::Range(range) => {
                self.range(range);
                for end in range.start.iter().chain(&range.end) {
                    if let Expr::Lit(literal) = &**end {
                        self.literal(literal);
                    }
                }
            }
            _ => {}
        }
    }

    fn binary(&mut self, binary @ ExprBinary { left, op, right, .. }: &ExprBinary) {
        let operator = self.text(op);
        let is_in_a_chain = FAMILIES[1].contains(&operator)
            && (self.code[extent(right).end..].trim_start().starts_with(operator)
                || matches!(&**left, Expr::Binary(it) if self.text(&it.op) == operator));
        for &other in FAMILIES.iter().filter(|it| it.contains(&operator)).flat_map(|it| *it) {
            if is_idle(other, self.text(right)) {
                continue;
            }
            // Few people would write these, so they come after the other operators.
            let orders_a_name = ["==", "!="].contains(&operator)
                && other.starts_with(['<', '>'])
                && is_a_name(right);
            let may_mean_zero = other == "<=" && operator != "<" && self.text(right) == "0";
            let is_odd = other == "=" || may_mean_zero || orders_a_name || is_in_a_chain;
            let kind = if is_odd { Kind::Boundary } else { Kind::Operator };
            // After a type, `<` would start its arguments.
            if matches!(**left, Expr::Cast(_)) && ["<", "<<"].contains(&other) {
                let text = format!("{} {other}", self.atom(left));
                self.put(kind, extent(left).start..extent(op).end, text);
            } else {
                self.replace(kind, op, other);
            }
        }
        if ORDERED.contains(&operator) {
            self.replace(
                Kind::Variable,
                binary,
                format!("{} {operator} {}", self.atom(right), self.atom(left)),
            );
        }
        if FAMILIES[1..4].iter().any(|it| it.contains(&operator)) {
            self.replace(Kind::Deletion, binary, self.text(left));
            self.replace(Kind::Deletion, binary, self.text(right));
        }
    }

    fn negation(&mut self, expression: &Expr, position: Position) {
        use Position::*;
        let is_an_operand = matches!(
            expression,
            Expr::Path(_)
                | Expr::Field(_)
                | Expr::Call(_)
                | Expr::MethodCall(_)
                | Expr::Index(_)
                | Expr::Paren(_)
                | Expr::Macro(_)
                | Expr::Try(_)
                | Expr::Cast(_)
        ) || matches!(expression, Expr::Unary(it) if matches!(it.op, UnOp::Deref(_)));
        let is_a_number =
            matches!(expression, Expr::Lit(ExprLit { lit: Lit::Int(_) | Lit::Float(_), .. }));
        let text = self.text(expression);
        let is_zero = matches!(expression, Expr::Lit(ExprLit { lit: Lit::Int(it), .. }) if it.base10_digits() == "0");
        let is_built =
            ["Some(", "Ok(", "Err(", "None", "Self", "write"].iter().any(|it| text.starts_with(it));
        let start = extent(expression).start;
        match position {
            _ if is_built || !(is_an_operand || is_a_number) => {}
            Condition if is_a_number => {}
            Condition | Bits => self.put(Kind::Operator, start..start, "!"),
            Free | Bracketed if !is_a_number => self.put(Kind::Negation, start..start, "!"),
            Free | Bracketed | Loose | Tight if is_zero || matches!(expression, Expr::Cast(_)) => {
                self.put(Kind::Negation, start..start, "!")
            }
            _ => {}
        }
        let may_have_a_sign =
            is_a_number || facts::is_a_term(expression) || matches!(expression, Expr::Paren(_));
        if may_have_a_sign
            && !is_zero
            && !matches!(position, Condition | Fixed)
            && !text.ends_with(".len()")
        {
            self.put(Kind::Negation, start..start, "-");
        }
    }

    fn literal(&mut self, literal: &ExprLit) {
        match &literal.lit {
            Lit::Bool(value) => self.replace(Kind::Constant, literal, (!value.value).to_string()),
            Lit::Int(number) => {
                let Ok(value) = number.base10_parse::<u128>() else { return };
                let others = [value.checked_add(1), value.checked_sub(1), Some(0), Some(1)];
                for other in others.into_iter().flatten().filter(|&it| it != value) {
                    let digits = match self.text(literal).get(..2) {
                        Some("0x") => format!("{other:#x}"),
                        Some("0b") => format!("{other:#b}"),
                        _ => other.to_string(),
                    };
                    let before = self.code[..extent(literal).start].split_whitespace().next_back();
                    if !before.is_some_and(|operator| is_idle(operator, &digits)) {
                        self.replace(Kind::Constant, literal, digits + number.suffix());
                    }
                }
            }
            _ => {}
        }
    }

    fn range(&mut self, range: &ExprRange) {
        match range.limits {
            RangeLimits::Closed(_) => self.replace(Kind::Operator, &range.limits, ".."),
            _ if range.end.is_some() => self.replace(Kind::Operator, &range.limits, "..="),
            _ => {}
        }
    }

    fn term(&mut self, term: &Expr, position: Position) {
        let text = self.text(term);
        let variant = text.rsplit_once("::").filter(|(_, name)| name.contains(char::is_lowercase));
        let others = match variant {
            Some((owner, _)) => {
                let is_alike = |it: &&str| it.rsplit_once("::").is_some_and(|it| it.0 == owner);
                first_distinct(self.file.terms().filter(is_alike), MOST_VARIANTS)
            }
            None => self.terms(),
        };
        others.into_iter().for_each(|other| self.replace(Kind::Variable, term, other));
        for step in ["+ 1", "- 1"].into_iter().filter(|_| variant.is_none()) {
            match position {
                Position::Tight | Position::Bits => {
                    self.replace(Kind::Boundary, term, format!("({text} {step})"))
                }
                Position::Condition | Position::Fixed => {}
                _ => self.replace(Kind::Boundary, term, format!("{text} {step}")),
            }
        }
    }
}
