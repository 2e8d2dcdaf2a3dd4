//! Edits of whole statements and conditions: guards, deletion and reuse.

use std::ops::Range;

use syn::{BinOp, Expr, Stmt};

use super::Kind;
use super::facts;
use super::proposer::Proposer;
use crate::analysis::extent;
use crate::util::first_distinct;

/// The most terms of a statement that a guard asks about, and the most ways in which it returns.
const MOST_SUBJECTS: usize = 4;
const MOST_EXITS: usize = 2;
const MOST_NUMBERS: usize = 3;
const MOST_REUSED: usize = 6;
/// The most terms in scope that a condition is extended with.
const MOST_FURTHER: usize = 5;

impl<'a> Proposer<'a> {
    /// The statements that could go before one.
    pub fn before(&mut self, statement: &Stmt) {
        let (range, line) = (extent(statement), self.new_line(statement));
        let start = range.start..range.start;
        let own = self.facts.statements.iter().map(String::as_str);
        let nearby = own.chain(self.file.statements().filter(|it| it.starts_with("self.")));
        for other in first_distinct(nearby, MOST_REUSED) {
            self.put(Kind::Reuse, start.clone(), format!("{other}{line}"));
        }
        // To return before an assertion would silence it.
        if self.facts.assertions.iter().any(|it| it.end > range.start) {
            return;
        }
        let step = if line.ends_with('\t') { "\t" } else { "    " };
        for condition in self.guards(range) {
            for exit in first_distinct(&self.facts.exits, MOST_EXITS) {
                let guard = format!("if {condition} {{{line}{step}{exit}{line}}}{line}");
                self.put(Kind::Guard, start.clone(), guard);
            }
        }
    }

    /// The conditions on the terms that some code uses.
    fn guards(&self, code: Range<usize>) -> Vec<String> {
        let in_scope = self.terms();
        let used = self
            .facts
            .terms
            .iter()
            .filter(|(it, term)| code.contains(&it.start) && in_scope.contains(&&**term));
        let subjects = first_distinct(used.map(|(_, term)| term.as_str()), MOST_SUBJECTS);
        let numbers =
            first_distinct(self.facts.numbers.iter().filter(|it| *it != "0"), MOST_NUMBERS);
        let is_indexed = |term: &&&str| self.code[code.clone()].contains(&format!("{term}["));
        let (lists, scalars): (Vec<&&str>, Vec<_>) = subjects.iter().partition(is_indexed);
        let lengths = Vec::from_iter(lists.iter().map(|list| format!("{list}.len()")));
        let mut conditions = Vec::from_iter(subjects.iter().map(|it| format!("{it}.is_empty()")));
        let values =
            Vec::from_iter(scalars.into_iter().copied().chain(lengths.iter().map(String::as_str)));
        for (at, value) in values.iter().enumerate() {
            conditions.extend(["==", "<", "<="].map(|operator| format!("{value} {operator} 0")));
            conditions.extend(numbers.iter().map(|number| format!("{value} < {number}")));
            for other in &values[at + 1..] {
                conditions.extend(
                    ["<", ">", "<=", ">="].map(|operator| format!("{value} {operator} {other}")),
                );
            }
        }
        conditions
    }

    /// Asks about one more term, or about that instead.
    pub fn condition(&mut self, condition: &Expr) {
        if facts::has_let(condition) {
            return;
        }
        let text = self.text(condition);
        let is_a_choice = matches!(condition, Expr::Binary(it) if matches!(it.op, BinOp::Or(_)));
        let factor = if is_a_choice { self.atom(condition) } else { text.into() };
        for term in self.terms().into_iter().take(MOST_FURTHER) {
            for (holds, fails) in [
                (format!("{term} == 0"), format!("{term} != 0")),
                (format!("{term}.is_empty()"), format!("!{term}.is_empty()")),
            ] {
                self.replace(Kind::Guard, condition, format!("{text} || {holds}"));
                self.replace(Kind::Guard, condition, format!("{factor} && {fails}"));
                self.replace(Kind::Guard, condition, holds);
            }
        }
    }

    pub fn deletion(&mut self, statement: &Stmt) {
        if let Stmt::Expr(_, Some(_)) = statement {
            self.replace(Kind::Deletion, statement, "");
        }
    }
}
