//! Turns the statements that prepare a value into a helper, where many tests of a file have them.

use sbst_search::Value;

use super::{Borrowed, Writer};
use crate::codegen::names::DECLARED;
use crate::codegen::naming::words;
use crate::codegen::statements::inference;
use crate::model::{Helper, Spelling, TypeRecipe};

const MOST_VALUES: usize = 4;

/// A variable, its first value, and the statements that then use it.
pub(super) struct SetUp<'v> {
    pub variable: &'v str,
    pub expression: String,
    pub steps: Vec<String>,
    /// Whether the steps need the variable to be `mut`.
    pub is_changed: bool,
}

impl SetUp<'_> {
    pub(super) fn statements(&self, is_changed_later: bool) -> Vec<String> {
        let mutable = if self.is_changed || is_changed_later { "mut " } else { "" };
        let first = format!("let {mutable}{} = {};", self.variable, self.expression);
        [vec![first], self.steps.clone()].concat()
    }
}

impl Writer<'_, '_, '_> {
    /// The call of a helper, in the place of a set-up that has the literals from this one on. A test
    /// must be clear without the helper's code, so each step has to give one value to the same method.
    pub(super) fn helper_for<'v>(
        &mut self,
        set_up: &SetUp<'v>,
        TypeRecipe { ty, noun, ownership, .. }: &TypeRecipe,
        first_literal: usize,
    ) -> Option<SetUp<'v>> {
        let literals = self.done.literals[first_literal..].iter();
        let values: Vec<_> = literals.map(|it| words::of_value(&it.0)).collect::<Option<_>>()?;
        let (last, others) = values.split_last().filter(|_| values.len() <= MOST_VALUES)?;
        let method = |step: &str| step.find('(').map(|end| step[..end].to_owned());
        // A reproduction is read on its own, so it keeps its whole set-up.
        let may_be_one = self.spelling == Spelling::Terse
            && self.borrowed != Borrowed::Inline
            && set_up.steps.len() == values.len()
            && set_up.steps.iter().all(|it| method(it) == method(&set_up.steps[0]))
            && set_up.expression.ends_with("()")
            && set_up.variable == noun
            && !ownership.borrows
            && !others.is_empty();
        let nothing = Value::List(Vec::new());
        let plain_type = may_be_one.then(|| self.unimported(ty, &nothing))?;
        let body = inference::without_type_arguments(&set_up.statements(false).join(" "));
        (!plain_type.contains('&') && self.names.is_repeated(&(plain_type + &body)))
            .then_some(())?;
        let items =
            format!("fn {DECLARED}() -> {} {{ {body} {noun} }}", self.spell(ty, &[], &nothing));
        let helper = Helper {
            name: format!("{noun}_with_{}_and_{last}", others.join("_")),
            purpose: "The set-up that several tests share.".into(),
            declaration: Default::default(),
            makes_up_answers: false,
        };
        let expression = format!("{}()", self.names.declare(&helper, &items));
        Some(SetUp { variable: set_up.variable, expression, steps: Vec::new(), is_changed: false })
    }
}
