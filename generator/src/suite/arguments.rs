//! Writes an input as the arguments of a call.

use sbst_search::Value;

use super::literal;
use super::names::Names;
use crate::catalogue::ItemPath;
use crate::plan::{Argument, Recipe, Referent, View};

/// The arguments of one call, and the variables that they borrow.
pub struct Arguments<'r> {
    pub statements: Vec<String>,
    pub expressions: Vec<String>,
    /// The variables that the call may change, in the order that the harness observes them.
    pub lent: Vec<(String, &'r View)>,
}

/// What becomes of the values that references point to.
#[derive(Clone, Copy, PartialEq)]
pub enum Borrowed {
    /// Only those that the call may change get a variable.
    ChangedInVariables,
    /// So do those that would be dropped while a result still borrows them.
    OwnedInVariables,
    /// None does, so that the call is one expression.
    Inline,
}

pub fn write<'r>(
    parameters: &'r [Argument],
    input: &Value,
    borrowed: Borrowed,
    names: &mut Names,
) -> Arguments<'r> {
    let done = Arguments { statements: Vec::new(), expressions: Vec::new(), lent: Vec::new() };
    let mut writer =
        Writer { done, names, borrowed, parameter: "", variables: vec!["result".into()] };
    for (parameter, value) in parameters.iter().zip(input.items()) {
        writer.parameter = &parameter.name;
        let expression = writer.value(&parameter.recipe, value, true);
        writer.done.expressions.push(expression);
    }
    writer.done
}

struct Writer<'r, 'n, 'd> {
    done: Arguments<'r>,
    names: &'n mut Names<'d>,
    borrowed: Borrowed,
    parameter: &'r str,
    variables: Vec<String>,
}

impl<'r> Writer<'r, '_, '_> {
    /// A whole argument `coerces`, so a reference to an array or a `String` will do for it.
    fn value(&mut self, recipe: &'r Recipe, value: &Value, coerces: bool) -> String {
        match (recipe, value) {
            (Recipe::Bool, _) => (value.ordinal() != 0).to_string(),
            (Recipe::Char(_), _) => format!("{:?}", literal::character(value.ordinal())),
            (Recipe::Int(ty, range), _) => literal::integer(range.integer(value.ordinal()), *ty),
            (Recipe::Float { single, .. }, Value::Float(x)) => literal::float(*x, *single),
            (Recipe::String(_), _) => match (self.names.prelude("string::String"), value.items()) {
                (string, []) => format!("{string}::new()"),
                (string, _) => format!("{string}::from({})", text(value)),
            },
            (Recipe::Vec(item, _), _) => self.names.macro_call("vec") + &self.array(item, value),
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
            (Recipe::Float { .. }, _) => unreachable!("an input follows its recipe"),
        }
    }

    fn array(&mut self, item: &'r Recipe, list: &Value) -> String {
        literal::array(
            &list.items().iter().map(|value| self.value(item, value, false)).collect::<Vec<_>>(),
        )
    }

    fn reference(&mut self, to: &'r Referent, value: &Value, coerces: bool) -> String {
        let whole = if to.is_unsized && !coerces { "[..]" } else { "" };
        let (owner, allocates) = match &to.owner {
            Recipe::String(_) if to.is_unsized && !to.mutable => return text(value),
            Recipe::Vec(item, _) if to.is_unsized => {
                let bytes: Vec<u8> =
                    value.items().iter().map(|byte| byte.ordinal() as u8).collect();
                let is_bytes =
                    matches!(**item, Recipe::Int(ty, _) if ty.name == "u8") && !to.mutable;
                if let Some(bytes) = literal::byte_string(&bytes).filter(|_| is_bytes) {
                    return if coerces { bytes } else { format!("&{bytes}[..]") };
                }
                (self.array(item, value), allocates(item))
            }
            owner => (self.value(owner, value, false), allocates(owner)),
        };
        let borrow = if to.mutable { "&mut " } else { "&" };
        if to.is_static && (to.mutable || allocates) {
            let boxed = self.names.prelude("boxed::Box");
            let whole = if to.is_unsized { "[..]" } else { "" };
            return format!("{borrow}(*{boxed}::leak({boxed}::new({owner}))){whole}");
        }
        let needs_variable = match self.borrowed {
            Borrowed::ChangedInVariables => to.mutable,
            Borrowed::OwnedInVariables => to.mutable || allocates,
            Borrowed::Inline => false,
        };
        if !needs_variable {
            return format!("{borrow}{owner}{whole}");
        }
        let variable = self.variable();
        self.done
            .statements
            .push(format!("let {}{variable} = {owner};", if to.mutable { "mut " } else { "" }));
        self.done.lent.extend(to.after.as_ref().map(|view| (variable.clone(), view)));
        format!("{borrow}{variable}{whole}")
    }

    /// A new name, after the parameter's where that is a plain one.
    fn variable(&mut self) -> String {
        let name = self.parameter.trim_start_matches('_');
        let is_plain = name.starts_with(char::is_lowercase)
            && name != "self"
            && name.chars().all(|c| c == '_' || (c.is_alphanumeric() && !c.is_uppercase()));
        let base = if is_plain { name } else { "argument" };
        let is_free =
            |name: &String| !self.variables.contains(name) && !self.names.is_imported(name);
        let name = super::naming::numbered(base).find(is_free).unwrap_or_default();
        self.variables.push(name.clone());
        ItemPath::identifier(&name)
    }
}

fn text(value: &Value) -> String {
    literal::string(
        &value.items().iter().map(|c| literal::character(c.ordinal())).collect::<String>(),
    )
}

/// Whether its expression is a temporary, and not a constant that lives for ever.
fn allocates(recipe: &Recipe) -> bool {
    match recipe {
        Recipe::String(_) | Recipe::Vec(..) => true,
        Recipe::Array(inner, _) | Recipe::Option(inner) => allocates(inner),
        Recipe::Tuple(fields) => fields.iter().any(allocates),
        Recipe::Reference(to) => match &to.owner {
            _ if to.mutable => true,
            // Indexing with `[..]` is a call, so even a slice of numbers is no constant.
            Recipe::String(_) if to.is_unsized => false,
            owner => allocates(owner),
        },
        _ => false,
    }
}
