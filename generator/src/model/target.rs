//! A function under test.

use super::call::Call;
use super::function::Function;
use super::inventory::{Entry, Inventory};
use super::type_recipes::TypeRecipes;
use crate::util;

/// A function that is called, with all that the stages know of it. A list of targets is indexed by
/// `TargetId`.
pub struct Target<'a> {
    /// The number of the function's harness in the library.
    pub harness: usize,
    pub call: &'a Call,
    pub recipes: &'a TypeRecipes,
    pub function: &'a Function,
    pub entry: &'a Entry,
    pub inventory: &'a Inventory,
}

impl Target<'_> {
    /// Whether a generated file with this label in its header tests this function.
    pub fn has_label(&self, label: &str) -> bool {
        util::printable(&self.entry.label()) == label
    }
}

/// The number of each target's harness.
pub fn harnesses(targets: &[Target]) -> Vec<usize> {
    targets.iter().map(|target| target.harness).collect()
}
