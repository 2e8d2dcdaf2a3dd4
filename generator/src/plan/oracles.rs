//! The oracles beside a crash: statements that must hold of any arguments of certain functions.
//!
//! Each becomes a further variation of the function's call, which asserts the statement. The
//! search, shrinking and the tests then treat a failure of it as they do any other panic.

use super::calling::Form;
use crate::model::{Function, Oracle, Template, Type};

struct Row {
    applies_to: fn(&Function) -> bool,
    /// A `bool`, in the notation of a [`Template`] over the function's arguments.
    statement: &'static str,
    oracle: Oracle,
}

static ORACLES: [Row; 1] = [Row {
    applies_to: |function| function.implements("Ord", "cmp"),
    statement: "$(cmp::PartialOrd)::partial_cmp($0, $1) == Some($(cmp::Ord)::cmp($0, $1))",
    oracle: Oracle { name: "agrees_with_partial_cmp", message: "cmp and partial_cmp disagree" },
}];

/// For each oracle of a function, the form that asserts it of the arguments of the `usual` call.
pub fn checks(function: &Function, usual: &Form) -> Vec<(Form, Oracle)> {
    let check = |&Row { statement, oracle, .. }: &Row| {
        let template = Template::new(&format!("$[assert]({statement}, {:?})", oracle.message), &[]);
        (Form { template, output: Type::UNIT, is_operator: false, ..usual.clone() }, oracle)
    };
    ORACLES.iter().filter(|row| (row.applies_to)(function)).map(check).collect()
}
