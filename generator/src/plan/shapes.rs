//! Recipes as the search's grammar.

use std::collections::BTreeMap;

use sbst_search::{FloatRange, Grammar, IntRange, Shape, ShapeId};

use super::{Application, Call, Cookbook, DishId, Recipe};

/// The most calls that change one value.
const MOST_STEPS: usize = 64;

pub struct Shapes<'a> {
    cookbook: &'a Cookbook,
    dishes: BTreeMap<DishId, ShapeId>,
    pub grammar: Grammar,
}

impl<'a> Shapes<'a> {
    pub fn new(cookbook: &'a Cookbook) -> Self {
        Self { cookbook, dishes: BTreeMap::new(), grammar: Grammar::default() }
    }

    /// With one variation, the input is just its arguments.
    pub fn of_call(&mut self, call: &Call) -> ShapeId {
        let shapes: Vec<_> =
            call.variations.iter().map(|one| self.of_application(&one.application)).collect();
        if let [only] = shapes[..] { only } else { self.grammar.add(Shape::Variants(shapes)) }
    }

    fn of_application(&mut self, application: &Application) -> ShapeId {
        let fields =
            application.arguments.iter().map(|argument| self.of(&argument.recipe)).collect();
        self.grammar.add(Shape::Record(fields))
    }

    pub(super) fn any_of(&mut self, options: &[Application]) -> ShapeId {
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
            Recipe::Dish(id) => return self.of_dish(*id),
        };
        self.grammar.add(shape)
    }

    /// A record of the maker and, if there can be any, the list of steps.
    fn of_dish(&mut self, id: DishId) -> ShapeId {
        if let Some(&known) = self.dishes.get(&id) {
            return known;
        }
        let dish = &self.cookbook[id];
        let mut fields = vec![self.any_of(&dish.makers)];
        if !dish.steps.is_empty() {
            let item = self.any_of(&dish.steps);
            fields.push(self.grammar.add(Shape::List { item, min: 0, max: MOST_STEPS }));
        }
        let shape = self.grammar.add(Shape::Record(fields));
        self.dishes.insert(id, shape);
        shape
    }
}
