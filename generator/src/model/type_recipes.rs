//! The ways to build the crate's own types. There is one recipe for each type, so recipes may need
//! each other in a circle, and an input decides how deeply its values nest.

use std::collections::BTreeSet;

use sbst_search::Value;
use serde::{Deserialize, Serialize};

use super::path::ItemPath;
use super::recipe::{Application, Inputs, Recipe, TypeRecipeId};
use super::result_shape::ResultShape;
use super::template::Template;

/// What decides how a variable of some type may be used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ownership {
    pub is_copy: bool,
    /// Whether the type has a lifetime, so that a value may borrow what it was made from.
    pub borrows: bool,
    /// Whether a value can change behind a `&`, and so also through another value.
    pub shares_state: bool,
}

#[derive(Clone, Default)]
pub struct TypeRecipes {
    pub by_type: Vec<TypeRecipe>,
}

/// A value that is made in one way, and then changed by a sequence of steps.
#[derive(Clone, Default)]
pub struct TypeRecipe {
    /// The module whose private items it may use.
    pub home: Option<ItemPath>,
    pub ty: Template,
    /// A name for a variable that holds it.
    pub noun: String,
    /// How many literals it takes to write every value.
    pub variants: usize,
    /// The simplest is first. Its simplest input needs only recipes of a smaller height.
    pub makers: Vec<Application>,
    /// The calls that change the value. In each template, the place after the last argument is the
    /// value itself.
    pub steps: Vec<Application>,
    /// The fewest type recipes that a value has inside each other, its own included.
    pub height: u32,
    pub ownership: Ownership,
}

impl std::ops::Index<TypeRecipeId> for TypeRecipes {
    type Output = TypeRecipe;

    fn index(&self, id: TypeRecipeId) -> &TypeRecipe {
        &self.by_type[id.0]
    }
}

impl TypeRecipe {
    pub fn ways(&self) -> impl Iterator<Item = &Application> {
        self.makers.iter().chain(&self.steps)
    }
}

impl TypeRecipes {
    /// Removes each way that needs a type which no finite input makes, and finds the heights.
    pub fn settle(&mut self) {
        loop {
            let heights = self.heights();
            let is_possible =
                |way: &Application| way.needs(Inputs::All).iter().all(|id| heights[id.0].is_some());
            if self.by_type.iter().flat_map(TypeRecipe::ways).all(is_possible) {
                return self.put_lowest_first(&heights);
            }
            for type_recipe in &mut self.by_type {
                type_recipe.makers.retain(is_possible);
                type_recipe.steps.retain(is_possible);
            }
        }
    }

    /// The height of each recipe, unless it cannot be made.
    fn heights(&self) -> Vec<Option<u32>> {
        let needs = |one: &TypeRecipe| -> Vec<_> {
            one.makers.iter().map(|maker| maker.needs(Inputs::Simplest)).collect()
        };
        let needs: Vec<_> = self.by_type.iter().map(needs).collect();
        let mut heights = vec![None; needs.len()];
        for height in 1.. {
            let is_met = |ids: &Vec<TypeRecipeId>| ids.iter().all(|id| heights[id.0].is_some());
            let new: Vec<_> = (0..needs.len())
                .filter(|&at| heights[at].is_none() && needs[at].iter().any(is_met))
                .collect();
            if new.is_empty() {
                break;
            }
            new.into_iter().for_each(|at| heights[at] = Some(height));
        }
        heights
    }

    fn put_lowest_first(&mut self, heights: &[Option<u32>]) {
        for (type_recipe, &height) in self.by_type.iter_mut().zip(heights) {
            let is_lowest = |maker: &Application| {
                maker.needs(Inputs::Simplest).iter().all(|id| heights[id.0] < height)
            };
            if let Some(at) = type_recipe.makers.iter().position(is_lowest) {
                type_recipe.makers[..=at].rotate_right(1);
            }
            type_recipe.height = height.unwrap_or_default();
        }
    }

    /// These type recipes, and all those that they need, directly or through others.
    pub fn reachable(&self, roots: impl Iterator<Item = TypeRecipeId>) -> BTreeSet<TypeRecipeId> {
        let mut reached = BTreeSet::new();
        let mut pending: Vec<_> = roots.collect();
        while let Some(id) = pending.pop() {
            if !self[id].makers.is_empty() && reached.insert(id) {
                pending.extend(self[id].ways().flat_map(|way| way.needs(Inputs::All)));
            }
        }
        reached
    }

    /// Adds the shapes of what a call may change through the values that it is lent, in the order in
    /// which they are lent.
    pub fn add_changed<'r>(
        &'r self,
        recipe: &'r Recipe,
        value: &Value,
        shapes: &mut Vec<&'r ResultShape>,
    ) {
        let mut chosen = |ways: &'r [Application], choice: &Value| {
            let &Value::Variant(at, ref input) = choice else { return };
            for (argument, value) in ways[at].arguments.iter().zip(input.items()) {
                self.add_changed(&argument.recipe, value, shapes)
            }
        };
        match (recipe, value) {
            (Recipe::AnyOf(ways), _) => chosen(ways, value),
            // In a scenario, the value may be the number of a variable.
            (&Recipe::OfType(id), Value::List(parts)) => {
                chosen(&self[id].makers, &parts[0]);
                parts
                    .iter()
                    .skip(1)
                    .flat_map(Value::items)
                    .for_each(|it| chosen(&self[id].steps, it))
            }
            (Recipe::Vec(item, _) | Recipe::Array(item, _), _) => {
                value.items().iter().for_each(|one| self.add_changed(item, one, shapes))
            }
            (Recipe::Tuple(fields), _) => fields
                .iter()
                .zip(value.items())
                .for_each(|(of, one)| self.add_changed(of, one, shapes)),
            (Recipe::Option(some), Value::Variant(1, inner)) => {
                self.add_changed(some, inner, shapes)
            }
            (Recipe::Typed(_, inner) | Recipe::Closure(_, inner), _) => {
                self.add_changed(inner, value, shapes)
            }
            (Recipe::Reference(to), _) => {
                self.add_changed(&to.owner, value, shapes);
                shapes.extend(&to.after);
            }
            _ => {}
        }
    }

    pub fn can_build(&self, application: &Application) -> bool {
        application.needs(Inputs::All).iter().all(|&id| !self[id].makers.is_empty())
    }
}
