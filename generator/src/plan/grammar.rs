//! Recipes as the search's grammar.

use std::collections::BTreeMap;

use sbst_search::{FloatRange, Grammar, IntRange, Shape, ShapeId};

use crate::model::{Application, Call, Recipe, TypeRecipeId, TypeRecipes};

/// The most calls that change one value.
const MOST_STEPS: usize = 64;

pub struct GrammarBuilder<'a> {
    recipes: &'a TypeRecipes,
    by_type: BTreeMap<TypeRecipeId, ShapeId>,
    /// The types whose shapes are declared, and have no fields yet.
    undefined: Vec<(TypeRecipeId, ShapeId)>,
    pub grammar: Grammar,
}

impl<'a> GrammarBuilder<'a> {
    pub fn new(recipes: &'a TypeRecipes) -> Self {
        Self {
            recipes,
            by_type: BTreeMap::new(),
            undefined: Vec::new(),
            grammar: Grammar::default(),
        }
    }

    /// The shape of a call's input. With one variation, that is just the arguments.
    pub fn of_call(&mut self, call: &Call) -> ShapeId {
        let builder: Vec<_> =
            call.variations.iter().map(|one| self.of_application(&one.application)).collect();
        self.define_types();
        if let [only] = builder[..] { only } else { self.grammar.add(Shape::Variants(builder)) }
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
                fields.push(self.grammar.add(Shape::List { item, min: 0, max: MOST_STEPS }));
            }
            self.grammar.define(shape, fields);
        }
    }
}
