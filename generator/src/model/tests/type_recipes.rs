//! Settling recipes that need each other.

use crate::model::fixtures::application;
use crate::model::{Inputs, Recipe, TypeRecipe, TypeRecipeId, TypeRecipes};

/// Recipes whose makers each take one argument.
fn settled<const N: usize>(types: [Vec<Recipe>; N]) -> TypeRecipes {
    let type_recipe = |makers: Vec<Recipe>| TypeRecipe {
        makers: makers.into_iter().map(|one| application("$0", vec![one])).collect(),
        ..TypeRecipe::default()
    };
    let mut recipes = TypeRecipes { by_type: types.map(type_recipe).into() };
    recipes.settle();
    recipes
}

fn of(at: usize) -> Recipe {
    Recipe::OfType(TypeRecipeId(at))
}

#[test]
fn the_first_maker_ends_a_recursion() {
    let list = Recipe::Vec(Box::new(of(1)), 9);
    let recipes = settled([vec![of(0), of(1)], vec![of(0), list]]);
    assert_eq!([0, 1].map(|at| recipes.by_type[at].height), [2, 1]);
    let firsts = [0, 1].map(|at| recipes.by_type[at].makers[0].needs(Inputs::Simplest));
    assert_eq!(firsts, [vec![TypeRecipeId(1)], Vec::new()]);
}

#[test]
fn types_that_only_make_each_other_are_given_up_with_all_that_needs_them() {
    let list = Recipe::Vec(Box::new(of(0)), 9);
    let recipes = settled([vec![of(1)], vec![of(0)], vec![list], vec![of(2), Recipe::Bool]]);
    assert_eq!([0, 1, 2, 3].map(|at| recipes.by_type[at].makers.len()), [0, 0, 0, 1]);
}
