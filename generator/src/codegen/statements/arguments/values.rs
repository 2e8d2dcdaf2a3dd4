//! Writes the value that an input gives a recipe, as an expression or into a variable.

use sbst_search::Value;

use super::typed::has_the_types_of_its_arguments;
use super::{Borrowed, Writer, chosen};
use crate::codegen::literal;
use crate::model::{Application, CHANGES, LOGGED, Piece, Recipe, Referent, ResultShape, Spelling};

/// Every so many levels, a nested value gets a variable. rustfmt takes exponential time on nested
/// calls, and so does a reader.
const DEEPEST_EXPRESSION: usize = 4;

/// Nobody can count more of one character than this.
const LONGEST_RUN: usize = 24;

impl<'r> Writer<'r, '_, '_> {
    /// Puts a value in a new variable, and returns its name.
    pub fn bind(&mut self, recipe: &'r Recipe, value: &Value, mutable: bool) -> String {
        let (annotation, expression) = match recipe {
            Recipe::OfType(id) => return self.bind_own(*id, value, mutable),
            Recipe::Typed(ty, inner) => self.annotated(ty, inner, value),
            _ => (String::new(), self.value(recipe, value, false)),
        };
        let variable = self.variable(None);
        let mutable = if mutable { "mut " } else { "" };
        self.done.statements.push(format!("let {mutable}{variable}{annotation} = {expression};"));
        variable
    }

    /// Puts what a reference points to in a new variable, and returns its name.
    pub(super) fn referent(&mut self, to: &'r Referent, value: &Value) -> String {
        let lent_before = self.done.lent.len();
        let variable = match &to.owner {
            Recipe::Vec(item, _) if to.is_unsized => {
                let items = self.array(item, value);
                let variable = self.variable(None);
                self.done.statements.push(format!(
                    "let {}{variable} = {items};",
                    if to.mutable { "mut " } else { "" }
                ));
                variable
            }
            owner => self.bind(owner, value, to.mutable),
        };
        // A helper is only looked at, so it may be checked while it is borrowed.
        let is_changed = |(_, shape): &(_, &ResultShape)| !shape.is_of_lines(&[CHANGES, LOGGED]);
        self.done.lends_onwards |= self.done.lent[lent_before..].iter().any(is_changed);
        self.done.lent.extend(to.after.as_ref().map(|shape| (variable.clone(), shape)));
        variable
    }

    /// A whole argument `coerces`, so a reference to an array or a `String` will do for it.
    pub(super) fn value(&mut self, recipe: &'r Recipe, value: &Value, coerces: bool) -> String {
        let has_types_of_its_own = match recipe {
            Recipe::AnyOf(ways) => !has_the_types_of_its_arguments(chosen(ways, value).0),
            other => matches!(other, Recipe::OfType(_) | Recipe::Typed(..)),
        };
        let outer = self.states_numbers;
        self.states_numbers &= !has_types_of_its_own;
        let text = self.expression(recipe, value, coerces);
        self.states_numbers = outer;
        text
    }

    fn expression(&mut self, recipe: &'r Recipe, value: &Value, coerces: bool) -> String {
        match (recipe, value) {
            (Recipe::Bool, _) => (value.ordinal() != 0).to_string(),
            (Recipe::Char(_), _) => format!("{:?}", literal::character(value.ordinal())),
            (Recipe::Int(ty, range), _) => {
                let digits = self.names.integer(range.integer(value.ordinal()), *ty);
                self.number(digits, ty.name)
            }
            (Recipe::Float { single, .. }, Value::Float(x)) => {
                self.number(literal::float(*x, *single), if *single { "f32" } else { "f64" })
            }
            (Recipe::String(_), _) => match (self.names.prelude("string::String"), value.items()) {
                (string, []) => format!("{string}::new()"),
                (string, _) => format!("{string}::from({})", self.text(value)),
            },
            (Recipe::Vec(item, _), _) => {
                let bytes = Vec::from_iter(
                    value.items().iter().filter(|_| item.is_byte()).map(|it| it.ordinal() as u8),
                );
                match literal::byte_words(&bytes).filter(|_| self.spelling != Spelling::Cautious) {
                    Some(words) => words + ".to_vec()",
                    None => self.names.macro_call("vec") + &self.array(item, value),
                }
            }
            (Recipe::Array(item, _), _) => self.array(item, value),
            (Recipe::Tuple(fields), _) => {
                let fields = fields
                    .iter()
                    .zip(value.items())
                    .map(|(field, value)| self.value(field, value, false));
                literal::tuple(&fields.collect::<Vec<_>>())
            }
            (Recipe::Option(some), Value::Variant(1, inner)) => {
                format!("Some({})", self.value(some, inner, false))
            }
            (Recipe::Option(_), _) => "None".into(),
            (Recipe::Reference(to), _) => self.reference(to, value, coerces),
            (Recipe::Closure(_, bodies), _) => self.closure(bodies, value),
            (Recipe::AnyOf(options), _) => self.apply(options, value),
            (Recipe::OfType(id), _)
                if self.is_one_expression(recipe, value)
                    && (self.nesting == 0 || !self.nesting.is_multiple_of(DEEPEST_EXPRESSION)) =>
            {
                self.made(&self.recipes[*id], value)
            }
            (Recipe::Typed(ty, inner), _) => {
                self.self_typed(ty, inner, value).unwrap_or_else(|| self.bind(recipe, value, false))
            }
            (Recipe::OfType(_), _) => self.bind(recipe, value, false),
            (Recipe::Float { .. }, _) => unreachable!("an input follows its recipe"),
        }
    }

    fn closure(&mut self, bodies: &'r Recipe, value: &Value) -> String {
        let (body, input) = chosen(bodies.options(), value);
        let outside = self.done.statements.len();
        let mut holes = Vec::new();
        for (at, (argument, value)) in body.arguments.iter().zip(input.items()).enumerate() {
            let before = self.done.statements.len();
            let text = self.value(&argument.recipe, value, false);
            holes.push(match self.done.variables.contains(&text) {
                _ if body.template.has_place(at) => {
                    self.parameter = &argument.name;
                    self.name(&text, None)
                }
                // The closure may be called twice, so it cannot give a variable away.
                true => text + ".clone()",
                false if self.done.statements.len() > before => self.name(&text, None) + ".clone()",
                false => text,
            });
        }
        let capture = if self.done.statements.len() > outside { "move " } else { "" };
        format!("{capture}{}", self.spell(&body.template, &holes, input))
    }

    fn array(&mut self, item: &'r Recipe, list: &Value) -> String {
        let outer = self.states_numbers;
        let mut items = Vec::new();
        for value in list.items() {
            items.push(self.value(item, value, false));
            // The first item has said the type of them all.
            self.states_numbers = false;
        }
        self.states_numbers = outer;
        literal::array(&items)
    }

    pub(super) fn text(&mut self, value: &Value) -> String {
        let all = value.items();
        let is_a_run = self.spelling == Spelling::Terse
            && all.len() > LONGEST_RUN
            && all.iter().all(|it| *it == all[0]);
        let written = if is_a_run { &all[..1] } else { all };
        let characters = written.iter().map(|it| literal::character(it.ordinal()));
        let text = literal::string(&characters.collect::<String>());
        self.done.literals.push((text.clone(), self.parameter));
        if is_a_run { format!("{text}.repeat({}).as_str()", all.len()) } else { text }
    }

    fn reference(&mut self, to: &'r Referent, value: &Value, coerces: bool) -> String {
        let whole = if to.is_unsized && !coerces { "[..]" } else { "" };
        let borrow = if to.mutable { "&mut " } else { "&" };
        let allocates = match &to.owner {
            _ if to.is_str() => return self.text(value),
            Recipe::Vec(item, _) if to.is_unsized => {
                let bytes: Vec<u8> =
                    value.items().iter().map(|byte| byte.ordinal() as u8).collect();
                let is_bytes =
                    matches!(**item, Recipe::Int(ty, _) if ty.name == "u8") && !to.mutable;
                if let Some(bytes) = literal::byte_string(&bytes).filter(|_| is_bytes) {
                    return if coerces { bytes } else { format!("&{bytes}[..]") };
                }
                allocates(item)
            }
            owner => allocates(owner),
        };
        let is_static = to.is_static || self.static_beyond.is_some_and(|n| self.nesting > n);
        let is_leaked = is_static && (to.mutable || allocates);
        let needs_variable = match (&to.owner, self.borrowed) {
            (owner, _) if !self.is_one_expression(owner, value) => true,
            // A range, for one, could not follow a `&` without parentheses.
            (Recipe::AnyOf(ways), Borrowed::Inline | Borrowed::ChangedInVariables)
                if !to.mutable && to.after.is_none() && is_a_double(ways) =>
            {
                false
            }
            (Recipe::Typed(ty, inner), _) if !to.mutable && !self::allocates(inner) => {
                !self.is_self_typed(ty, inner, value)
            }
            (Recipe::Typed(..) | Recipe::AnyOf(_), _) => true,
            (_, Borrowed::ChangedInVariables) => to.mutable,
            (_, Borrowed::OwnedInVariables) => to.mutable || allocates,
            (_, Borrowed::Inline) => false,
        };
        if needs_variable && !is_leaked {
            return format!("{borrow}{}{whole}", self.referent(to, value));
        }
        let owner = match &to.owner {
            Recipe::Vec(item, _) if to.is_unsized => self.array(item, value),
            Recipe::Typed(_, inner) if matches!(**inner, Recipe::Int(ty, _) if ty.name == "i32") => {
                self.value(inner, value, false)
            }
            owner => self.value(owner, value, false),
        };
        if is_leaked {
            let boxed = self.names.prelude("boxed::Box");
            let whole = if to.is_unsized { "[..]" } else { "" };
            return format!("{borrow}(*{boxed}::leak({boxed}::new({owner}))){whole}");
        }
        format!("{borrow}{owner}{whole}")
    }
}

fn is_a_double(ways: &[Application]) -> bool {
    ways.iter().all(|way| matches!(way.template.0[..], [Piece::Answers { .. }]))
}

/// Whether a recipe's expression is a temporary, and not a constant that lives for ever.
fn allocates(recipe: &Recipe) -> bool {
    match recipe {
        Recipe::Bool | Recipe::Char(_) | Recipe::Int(..) | Recipe::Float { .. } => false,
        Recipe::Array(inner, _) | Recipe::Option(inner) => allocates(inner),
        Recipe::Tuple(fields) => fields.iter().any(allocates),
        Recipe::Reference(to) => !to.is_str() && (to.mutable || allocates(&to.owner)),
        _ => true,
    }
}
