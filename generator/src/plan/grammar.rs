//! Recipes as the search's grammar.

use std::collections::BTreeMap;

use sbst_search::{FloatRange, Grammar, IntRange, Shape, ShapeId};

use super::builder::LARGEST_SIZE;
use crate::model::{
    Action, Application, OperationId, Recipe, Target, TypeRecipeId, TypeRecipes, Vocabulary,
};

/// The most calls that change one value in a search.
const MOST_STEPS: usize = 64;
/// The most statements before the call under test.
const MOST_STATEMENTS: usize = 48;
/// An argument names one of the four newest variables of its type.
const VARIABLE_BITS: u32 = 2;

pub struct GrammarBuilder<'a> {
    recipes: &'a TypeRecipes,
    by_type: BTreeMap<TypeRecipeId, ShapeId>,
    statements: BTreeMap<OperationId, ShapeId>,
    /// The types whose shapes are declared, and have no fields yet.
    undefined: Vec<(TypeRecipeId, ShapeId)>,
    pub most_steps: usize,
    pub grammar: Grammar,
}

impl<'a> GrammarBuilder<'a> {
    pub fn new(recipes: &'a TypeRecipes) -> Self {
        Self {
            recipes,
            by_type: BTreeMap::new(),
            statements: BTreeMap::new(),
            undefined: Vec::new(),
            most_steps: MOST_STEPS,
            grammar: Grammar::default(),
        }
    }

    /// The shape of a target's input: a choice among its variations and its scenarios. With no
    /// choice, that is just the arguments.
    pub fn of_target(&mut self, target: &Target) -> ShapeId {
        let variations = target.call.variations.iter();
        let mut choices: Vec<_> =
            variations.map(|one| self.of_application(&one.application)).collect();
        let vocabulary = target.operations.vocabularies.get(&target.harness);
        choices.extend(vocabulary.map(|vocabulary| self.of_scenario(target, vocabulary)));
        self.define_types();
        if let [only] = choices[..] { only } else { self.grammar.add(Shape::Variants(choices)) }
    }

    /// A record of the openings, the list of statements, and the arguments of the call under test.
    fn of_scenario(&mut self, target: &Target, vocabulary: &Vocabulary) -> ShapeId {
        let openings =
            vocabulary.openings.iter().map(|ways| self.of_choice(target, ways)).collect();
        let item = self.of_choice(target, &vocabulary.statements);
        let fields = vec![
            self.grammar.add(Shape::Record(openings)),
            self.grammar.add(Shape::List { item, min: 0, max: MOST_STATEMENTS }),
            self.of_operation(target, vocabulary.last, false),
        ];
        self.grammar.add(Shape::Record(fields))
    }

    fn of_choice(&mut self, target: &Target, operations: &[OperationId]) -> ShapeId {
        let shapes = operations.iter().map(|&id| match self.statements.get(&id) {
            Some(&known) => known,
            None => {
                let shape = self.of_operation(target, id, true);
                self.statements.insert(id, shape);
                shape
            }
        });
        let shapes = shapes.collect();
        self.grammar.add(Shape::Variants(shapes))
    }

    fn of_operation(&mut self, target: &Target, id: OperationId, is_earlier: bool) -> ShapeId {
        let operation = &target.operations[id];
        let variable = self.grammar.add(Shape::Int(IntRange::of(false, VARIABLE_BITS)));
        let fields = match operation.action {
            Action::Make(ty) => vec![self.of_type(ty)],
            Action::Drop(_) => vec![variable],
            Action::Call { call, variation } => {
                let arguments = &target.calls[call].variations[variation].application.arguments;
                let each = arguments.iter().zip(&operation.operands);
                each.map(|(argument, operand)| match (&argument.recipe, operand) {
                    (_, Some(_)) => variable,
                    // In preparing a call, a `usize` is mostly a size.
                    (Recipe::Int(ty, range), _)
                        if is_earlier
                            && ty.name == "usize"
                            && *range == IntRange::of(false, ty.bits) =>
                    {
                        self.grammar.add(Shape::Int(IntRange { max: LARGEST_SIZE, ..*range }))
                    }
                    (recipe, _) => self.of(recipe),
                })
                .collect()
            }
        };
        self.grammar.add(Shape::Record(fields))
    }

    /// The shape of a choice among makers or steps.
    pub(super) fn of_ways(&mut self, ways: &[Application]) -> ShapeId {
        let shape = self.any_of(ways);
        self.define_types();
        shape
    }

    fn of_application(&mut self, application: &Application) -> ShapeId {
        let fields =
            application.arguments.iter().map(|argument| self.of(&argument.recipe)).collect();
        self.grammar.add(Shape::Record(fields))
    }

    fn any_of(&mut self, options: &[Application]) -> ShapeId {
        let variants = options.iter().map(|option| self.of_application(option)).collect();
        self.grammar.add(Shape::Variants(variants))
    }

    fn of(&mut self, recipe: &Recipe) -> ShapeId {
        let shape = match recipe {
            Recipe::Bool => Shape::Int(IntRange::of(false, 1)),
            Recipe::Char(range) | Recipe::Int(_, range) => Shape::Int(*range),
            &Recipe::Float { single, min, max } => Shape::Float(FloatRange { single, min, max }),
            Recipe::String(max) => Shape::List {
                item: self.grammar.add(Shape::Int(IntRange::CHAR)),
                min: 0,
                max: *max,
            },
            Recipe::Vec(item, max) => Shape::List { item: self.of(item), min: 0, max: *max },
            Recipe::Array(item, len) => Shape::List { item: self.of(item), min: *len, max: *len },
            Recipe::Tuple(fields) => {
                Shape::Record(fields.iter().map(|field| self.of(field)).collect())
            }
            Recipe::Option(some) => {
                Shape::Variants(vec![self.grammar.add(Shape::Record(Vec::new())), self.of(some)])
            }
            Recipe::Reference(to) => return self.of(&to.owner),
            Recipe::Typed(_, inner) | Recipe::Closure(_, inner) => return self.of(inner),
            Recipe::AnyOf(options) => return self.any_of(options),
            Recipe::OfType(id) => return self.of_type(*id),
        };
        self.grammar.add(shape)
    }

    fn of_type(&mut self, id: TypeRecipeId) -> ShapeId {
        *self.by_type.entry(id).or_insert_with(|| {
            let shape = self.grammar.declare(self.recipes[id].height);
            self.undefined.push((id, shape));
            shape
        })
    }

    /// A type is a record of the maker and, if there can be any, the list of steps.
    fn define_types(&mut self) {
        while let Some((id, shape)) = self.undefined.pop() {
            let type_recipe = &self.recipes[id];
            let mut fields = vec![self.any_of(&type_recipe.makers)];
            if !type_recipe.steps.is_empty() {
                let item = self.any_of(&type_recipe.steps);
                fields.push(self.grammar.add(Shape::List { item, min: 0, max: self.most_steps }));
            }
            self.grammar.define(shape, fields);
        }
    }
}
