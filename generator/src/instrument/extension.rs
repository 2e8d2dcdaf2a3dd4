//! Code that a command adds to the harness, beside the calls and the type recipes.

use anyhow::Result;

use crate::codegen::harness;
use crate::error::Exit;
use crate::model::{ItemPath, TypeRecipeId, TypeRecipes};
use crate::plan::Machine;

/// An addition to the harness. It comes in pieces, so that rustc's errors can be blamed on one.
pub trait HarnessExtension {
    /// Each piece of code, with the module whose items it uses.
    fn pieces(&self, recipes: &TypeRecipes) -> Vec<(ItemPath, String)>;

    /// The type recipe whose code the pieces call, if there is one.
    fn type_recipe(&self) -> Option<TypeRecipeId>;

    /// Does without the piece with this index, which rustc rejected with `message`, or fails.
    fn give_up(&mut self, piece: usize, message: &str) -> Result<()>;
}

/// The harness of a search, which adds nothing.
pub struct NoExtension;

impl HarnessExtension for NoExtension {
    fn pieces(&self, _: &TypeRecipes) -> Vec<(ItemPath, String)> {
        Vec::new()
    }

    fn type_recipe(&self) -> Option<TypeRecipeId> {
        None
    }

    fn give_up(&mut self, _: usize, _: &str) -> Result<()> {
        Ok(())
    }
}

/// The index of the piece that reads a state's fields. It only makes an exploration smaller.
const FIELDS: usize = 1;

impl HarnessExtension for Machine {
    fn pieces(&self, recipes: &TypeRecipes) -> Vec<(ItemPath, String)> {
        let recipe = &recipes[self.type_recipe];
        [harness::machine_code(self, recipe), harness::fields_code(self, recipe)]
            .map(|code| (self.module.clone(), code))
            .into()
    }

    fn type_recipe(&self) -> Option<TypeRecipeId> {
        Some(self.type_recipe)
    }

    fn give_up(&mut self, piece: usize, message: &str) -> Result<()> {
        if piece == FIELDS {
            self.fields.clear();
            return Ok(());
        }
        Err(Exit::Usage.because(
            format!("`{}` cannot be explored: {message}", self.name),
            "it has to be `Clone + Eq + Hash` with the types that sbst chose; wrap it in a struct that gives them",
        ))
    }
}
