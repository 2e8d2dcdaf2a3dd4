//! Writes a value whose type the call would not tell the compiler.

use sbst_search::Value;

use super::{Writer, chosen};
use crate::codegen::statements::inference;
use crate::model::{Application, Piece, Recipe, Spelling, Template};

impl<'r> Writer<'r, '_, '_> {
    /// An expression that says its own type, as `vec![2u8, 3]` does, if the value has one.
    pub(super) fn self_typed(
        &mut self,
        ty: &Template,
        recipe: &'r Recipe,
        value: &Value,
    ) -> Option<String> {
        if !self.is_self_typed(ty, recipe, value) {
            return self.with_its_arguments(ty, recipe, value);
        }
        Some({
            let outer = std::mem::replace(&mut self.states_numbers, true);
            let text = self.value(recipe, value, false);
            self.states_numbers = outer;
            // An operand or a receiver may need its type before the literal has fallen back to one.
            let is_bare = matches!(recipe, Recipe::Int(..) | Recipe::Float { .. })
                && !text.contains(char::is_alphabetic);
            if is_bare && self.spelling != Spelling::Terse {
                text + &self.unimported(ty, value)
            } else {
                text
            }
        })
    }

    /// A character, or a number with its type, on which a method can be called.
    pub(super) fn scalar_receiver(&mut self, recipe: &'r Recipe, value: &Value) -> Option<String> {
        (self.spelling == Spelling::Terse).then_some(())?;
        match recipe {
            Recipe::Char(_) => Some(self.value(recipe, value, false)),
            Recipe::Int(ty, range) if !range.integer(value.ordinal()).negative => {
                let digits = self.value(recipe, value, false);
                Some(if digits.contains(ty.name) { digits } else { digits + ty.name })
            }
            _ => None,
        }
    }

    /// An empty vector, `None`, `Ok` or `Err`, with the arguments of its type.
    fn with_its_arguments(
        &mut self,
        ty: &Template,
        recipe: &'r Recipe,
        value: &Value,
    ) -> Option<String> {
        let plain = self.unimported(ty, value);
        let (outer, _) = plain.split_once('<').filter(|_| self.spelling != Spelling::Cautious)?;
        let is_it = match (outer, recipe) {
            ("Vec", Recipe::Vec(..)) => value.items().is_empty(),
            ("Option", Recipe::Option(_)) => matches!(value, Value::Variant(0, _)),
            (name, _) => name == "Result" && !inference::may_coerce(&plain),
        };
        is_it.then_some(())?;
        let arguments = format!("::{}", &self.spell(ty, &[], value)[outer.len()..]);
        Some(match outer {
            "Vec" => format!("Vec{arguments}::new()"),
            "Option" => format!("None{arguments}"),
            _ => self.value(recipe, value, false).replacen('(', &format!("{arguments}("), 1),
        })
    }

    pub(super) fn is_self_typed(&mut self, ty: &Template, recipe: &Recipe, value: &Value) -> bool {
        self.spelling != Spelling::Cautious
            && (is_a_slice(recipe) || !inference::may_coerce(&self.unimported(ty, value)))
            && shows_its_type(recipe, value)
    }

    /// The annotation for a variable of a type, and the variable's value.
    pub(super) fn annotated(
        &mut self,
        ty: &Template,
        recipe: &'r Recipe,
        value: &Value,
    ) -> (String, String) {
        let reads_better_annotated =
            matches!(recipe, Recipe::Int(..) | Recipe::Float { .. }) || is_a_slice(recipe);
        let plain = self.unimported(ty, value);
        let is_inferred = self.spelling == Spelling::Terse
            && plain != "i32"
            && plain != "f64"
            && inference::may_be_inferred(&plain)
            && !value.items().is_empty();
        if let Some(text) =
            (!reads_better_annotated).then(|| self.self_typed(ty, recipe, value)).flatten()
        {
            return (String::new(), text);
        }
        let expression = self.value(recipe, value, true);
        // `Cow::<str>::from(…)` has said its type.
        let says_it = expression.replace("::<", "<").starts_with(&format!("{plain}::"))
            || (plain == "Cursor<Vec<u8>>" && expression.ends_with(".to_vec())"));
        match is_inferred || says_it {
            true => (String::new(), expression),
            false => (format!(": {}", self.spell(ty, &[], value)), expression),
        }
    }

    /// How a type would be spelled, without the imports that this would take.
    pub(super) fn unimported(&mut self, ty: &Template, value: &Value) -> String {
        let before = self.names.clone();
        let text = self.spell(ty, &[], value);
        *self.names = before;
        text
    }

    /// A number with its type, if that is wanted and the number does not name a limit of it.
    pub(super) fn number(&mut self, digits: String, ty: &str) -> String {
        self.done.literals.push((digits.clone(), self.parameter));
        let is_the_fallback = ["i32", "f64"].contains(&ty);
        match self.states_numbers && !digits.contains("::") && !is_the_fallback {
            true => digits + ty,
            false => digits,
        }
    }
}

/// A shared slice of numbers is written as `&[1u8, 2][..]`, which needs no coercion.
fn is_a_slice(recipe: &Recipe) -> bool {
    let Recipe::Reference(to) = recipe else { return false };
    to.is_unsized
        && !to.mutable
        && matches!(&to.owner, Recipe::Vec(item, _) if matches!(**item, Recipe::Int(..)))
}

fn is_bytes(list: &Recipe) -> bool {
    matches!(list, Recipe::Vec(item, _) if item.is_byte())
}

fn shows_its_type(recipe: &Recipe, value: &Value) -> bool {
    match (recipe, value) {
        (Recipe::Vec(item, _) | Recipe::Array(item, _), _) => {
            value.items().first().is_some_and(|first| shows_its_type(item, first))
        }
        (Recipe::Tuple(fields), _) => {
            fields.iter().zip(value.items()).all(|(it, one)| shows_its_type(it, one))
        }
        (Recipe::Option(some), Value::Variant(1, inner)) => shows_its_type(some, inner),
        (Recipe::Reference(to), _) => {
            to.is_str()
                || (is_a_slice(recipe) && (is_bytes(&to.owner) || shows_its_type(&to.owner, value)))
        }
        (Recipe::AnyOf(ways), _) => {
            let (way, input) = chosen(ways, value);
            let mut arguments = way.arguments.iter().zip(input.items());
            has_the_types_of_its_arguments(way)
                && arguments.all(|(it, one)| {
                    matches!(it.recipe, Recipe::Typed(..)) || shows_its_type(&it.recipe, one)
                })
        }
        (Recipe::Option(_) | Recipe::Typed(..) | Recipe::Closure(..), _) => false,
        _ => true,
    }
}

/// Whether an expression is a range, or calls a method of its argument.
pub(super) fn has_the_types_of_its_arguments(way: &Application) -> bool {
    let starts_with_a_dot = |it: &Piece| matches!(it, Piece::Text(text) if text.starts_with('.'));
    let pieces =
        way.template.0.iter().filter(|it| !matches!(it, Piece::Text(text) if text.is_empty()));
    way.is_literal() && pieces.take(2).any(starts_with_a_dot)
}
