//! Edits that make arithmetic checked, saturating, wider, or round another way.

use syn::{Expr, ExprBinary};

use super::Kind;
use super::proposer::{Position, Proposer};
use crate::analysis::extent;

/// Each operator's word in the names of its methods.
const WORDS: [(&str, &str); 7] = [
    ("+", "add"),
    ("-", "sub"),
    ("*", "mul"),
    ("/", "div"),
    ("%", "rem"),
    ("<<", "shl"),
    (">>", "shr"),
];
/// Each type, and one that holds the product of two of its values.
const WIDER: [(&str, &str); 10] = [
    ("u8", "u16"),
    ("u16", "u32"),
    ("u32", "u64"),
    ("u64", "u128"),
    ("usize", "u128"),
    ("i8", "i16"),
    ("i16", "i32"),
    ("i32", "i64"),
    ("i64", "i128"),
    ("isize", "i128"),
];

impl Proposer<'_> {
    pub(super) fn arithmetic(&mut self, binary: &ExprBinary, position: Position) {
        let operator = self.text(&binary.op);
        let own =
            WORDS.iter().find(|(sign, _)| operator.strip_suffix('=').unwrap_or(operator) == *sign);
        if let Some(&(sign, word)) = own {
            self.by_methods(binary, (word, sign != operator), position);
        }
        if ["/", "%", ">>", "-"].contains(&operator) {
            self.widen(binary, true);
        } else if ["<", "<=", ">", ">=", "==", "!="].contains(&operator) {
            self.widen(binary, false);
        }
    }

    fn by_methods(
        &mut self,
        binary: &ExprBinary,
        (word, assigns): (&str, bool),
        position: Position,
    ) {
        let (left, right) = match (&*binary.left, word) {
            (Expr::Lit(_), "add" | "mul") => (&*binary.right, &*binary.left),
            (Expr::Lit(_), _) => return,
            _ => (&*binary.left, &*binary.right),
        };
        let (receiver, argument) = (self.atom(left), self.bare(right));
        let checked = format!("{receiver}.checked_{word}({argument})");
        let mut calls = Vec::from_iter(self.refusals().into_iter().map(|it| checked.clone() + &it));
        let methods: &[&str] = match word {
            "add" => &["saturating_add"],
            "sub" => &["saturating_sub", "abs_diff"],
            "mul" => &["saturating_mul"],
            "div" => &["div_ceil", "div_euclid", "saturating_div"],
            "rem" => &["rem_euclid", "wrapping_rem"],
            _ => &[],
        };
        calls.extend(methods.iter().map(|method| format!("{receiver}.{method}({argument})")));
        calls.extend(
            ["div", "rem", "shl", "shr"].contains(&word).then(|| checked + ".unwrap_or(0)"),
        );
        // To wrap hides an overflow, unless the function already means its numbers to wrap.
        calls.extend(
            self.code
                .contains("wrapping_")
                .then(|| format!("{receiver}.wrapping_{word}({argument})")),
        );
        if let (Expr::Binary(quotient), "add", "1") = (left, word, argument)
            && self.text(&quotient.op) == "/"
        {
            calls.push(format!(
                "{}.div_ceil({})",
                self.atom(&quotient.left),
                self.bare(&quotient.right)
            ));
        }
        let range = extent(binary);
        let (before, after) = (&self.code[..range.start], &self.code[range.end..]);
        for call in calls {
            match position == Position::Bracketed && before.ends_with('(') && after.starts_with(')')
            {
                _ if assigns => {
                    self.replace(Kind::Arithmetic, binary, format!("{} = {call}", self.text(left)))
                }
                true => self.put(Kind::Arithmetic, range.start - 1..range.end + 1, call),
                false => self.replace(Kind::Arithmetic, binary, call),
            }
        }
    }

    /// What can follow an `Option`, so that the function returns early if there is no value.
    pub(super) fn refusals(&self) -> Vec<String> {
        let errors = self
            .facts
            .exits
            .iter()
            .filter_map(|it| it.strip_prefix("return Err(")?.strip_suffix(");"));
        let errors = errors.map(|error| format!(".ok_or({error})?"));
        self.facts.returns_an_option.then(|| "?".into()).into_iter().chain(errors).take(3).collect()
    }

    /// Only the steps in between get more room, so the expression must have a sum or a product in it.
    fn widen(&mut self, binary: &ExprBinary, narrows: bool) {
        let ExprBinary { left, op, right, .. } = binary;
        if ![left, right].iter().any(|it| self.bare(it).contains(['+', '*'])) {
            return;
        }
        for (narrow, wide) in WIDER.into_iter().filter(|(it, _)| self.code.contains(it)) {
            let text = format!(
                "{} {} {}",
                self.widened(left, wide),
                self.text(op),
                self.widened(right, wide)
            );
            self.replace(
                Kind::Arithmetic,
                binary,
                if narrows { format!("({text}) as {narrow}") } else { text },
            );
        }
    }

    fn widened(&self, expression: &Expr, wide: &str) -> String {
        match expression {
            Expr::Lit(_) => self.text(expression).into(),
            Expr::Paren(it) => format!("({})", self.widened(&it.expr, wide)),
            Expr::Binary(it) => {
                format!(
                    "{} {} {}",
                    self.widened(&it.left, wide),
                    self.text(&it.op),
                    self.widened(&it.right, wide)
                )
            }
            _ => format!("({} as {wide})", self.text(expression)),
        }
    }
}
