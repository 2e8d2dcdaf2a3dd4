//! What has been planned so far, whether or not a way was found. Without the failures, a type that
//! cannot be built would be tried again for each function that takes it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::instantiate::Choices;
use crate::model::{ItemPath, Recipe, Type, TypeRecipeId};

/// A type, as the tests in one module see it. Those of the public API are in no module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SeenType {
    pub from: Option<ItemPath>,
    pub ty: Type,
}

#[derive(Clone, Copy)]
pub enum Verdict {
    Makeable(TypeRecipeId),
    /// No way to make the type nests this many new types, or fewer.
    NotWithin(usize),
}

#[derive(Default)]
pub struct TypeCache {
    pub verdicts: HashMap<SeenType, Verdict>,
    /// The recipes that have only the one maker which showed that their type can be made.
    pub incomplete: BTreeMap<TypeRecipeId, SeenType>,
    /// The recipes of the types that no documented way makes.
    pub undocumented: BTreeSet<TypeRecipeId>,
    /// The calls that give a reference to a type that no test can own, by their depth.
    pub lenders: HashMap<(SeenType, usize), Option<Recipe>>,
    pub choices: Choices,
}
