//! The calls that lead to a dead end, or to a state that breaks an invariant.

use sbst_search::Value;

use super::recipe::TypeRecipeId;
use super::template::Template;

#[derive(Clone)]
pub struct Replay {
    pub type_recipe: TypeRecipeId,
    /// The input of the type recipe.
    pub state: Value,
    pub check: ReplayCheck,
}

/// What a test checks once it has reached the state.
#[derive(Clone)]
pub enum ReplayCheck {
    /// `has_value` is false for an invariant that panics instead of returning a `bool`.
    Invariant { template: Template, has_value: bool },
    /// The `idle` calls leave the state as it is.
    DeadEnd { idle: Vec<Value>, is_copy: bool },
}
