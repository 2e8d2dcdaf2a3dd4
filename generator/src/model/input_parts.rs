//! Reads an input together with its recipes.

use sbst_search::Value;

use super::operation::Action;
use super::recipe::{Application, Recipe};
use super::scenario::{Run, Statement};
use super::target::Target;
use super::type_recipes::TypeRecipe;

/// An argument of an expression.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub of: &'a Application,
    pub position: usize,
}

pub enum InputPart<'a, 'v> {
    /// A call, a literal or a constant.
    Expression(&'a Application),
    /// A value of one of the crate's types, with its choice of a maker and any list of steps.
    Own(&'a TypeRecipe, &'v [Value]),
    /// A number, a text, a list of bytes or a closure, and the argument that it is in.
    Leaf(&'a Recipe, &'v Value, Slot<'a>),
}

impl<'a> Target<'a> {
    /// The parts of all that a test of an input would write, each before those inside it.
    pub fn parts<'v>(&self, input: &'v Value) -> Vec<InputPart<'a, 'v>> {
        let mut walk = Walk { target: self, parts: Vec::new() };
        match self.scenario(input) {
            Some(scenario) => {
                for statement in &scenario.earlier {
                    if let Statement::Run(run) = statement {
                        walk.run(run);
                    }
                }
                walk.run(&scenario.last);
            }
            None => {
                let (variation, arguments) = self.variation(input);
                walk.expression(&variation.application, arguments, |_| true);
            }
        }
        walk.parts
    }
}

struct Walk<'t, 'a, 'v> {
    target: &'t Target<'a>,
    parts: Vec<InputPart<'a, 'v>>,
}

impl<'a, 'v> Walk<'_, 'a, 'v> {
    fn run(&mut self, run: &Run<&'v Value>) {
        let Target { calls, recipes, .. } = *self.target;
        match run.operation.action {
            Action::Call { call, variation } => {
                let application = &calls[call].variations[variation].application;
                self.expression(application, run.arguments, |at| run.variables[at].is_none());
            }
            Action::Make(id) => {
                run.arguments.items().iter().for_each(|it| self.own(&recipes[id], it.items()))
            }
            Action::Drop(_) => {}
        }
    }

    /// An argument that names a variable is not built from the input.
    fn expression(
        &mut self,
        of: &'a Application,
        input: &'v Value,
        is_built: impl Fn(usize) -> bool,
    ) {
        self.parts.push(InputPart::Expression(of));
        for (position, (argument, value)) in of.arguments.iter().zip(input.items()).enumerate() {
            if is_built(position) {
                self.value(&argument.recipe, value, Slot { of, position });
            }
        }
    }

    fn chosen(&mut self, ways: &'a [Application], choice: &'v Value) {
        if let Value::Variant(at, arguments) = choice {
            self.expression(&ways[*at], arguments, |_| true);
        }
    }

    fn own(&mut self, recipe: &'a TypeRecipe, parts: &'v [Value]) {
        let [maker, steps @ ..] = parts else { return };
        self.parts.push(InputPart::Own(recipe, parts));
        self.chosen(&recipe.makers, maker);
        steps.iter().flat_map(Value::items).for_each(|it| self.chosen(&recipe.steps, it));
    }

    fn value(&mut self, recipe: &'a Recipe, value: &'v Value, slot: Slot<'a>) {
        let recipes = self.target.recipes;
        match (recipe, value) {
            (Recipe::Vec(item, _) | Recipe::Array(item, _), _) if !item.is_byte() => {
                value.items().iter().for_each(|one| self.value(item, one, slot))
            }
            (Recipe::Tuple(fields), _) => {
                fields.iter().zip(value.items()).for_each(|(of, one)| self.value(of, one, slot))
            }
            (Recipe::AnyOf(ways), _) => self.chosen(ways, value),
            (&Recipe::OfType(id), _) => self.own(&recipes[id], value.items()),
            (Recipe::Option(some), Value::Variant(1, inner)) => self.value(some, inner, slot),
            (Recipe::Option(_), _) => {}
            (Recipe::Typed(_, inner), _) => self.value(inner, value, slot),
            (Recipe::Reference(to), _) => self.value(&to.owner, value, slot),
            _ => self.parts.push(InputPart::Leaf(recipe, value, slot)),
        }
    }
}
