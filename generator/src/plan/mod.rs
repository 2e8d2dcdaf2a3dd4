//! Stage 3: chooses the functions to call, and plans how to build their arguments and how to look
//! at their results. The harness and the written test both follow the same plan, so a value is
//! only ever built in a way that is open to the test.

mod recipe;
mod select;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

pub use recipe::{Recipe, Referent};
pub use select::{Selection, select};
pub use view::{Constructor, ListKind, Pointer, TextKind, VariantView, View};

use crate::catalogue::{Catalogue, Function, Item, ItemPath, Owner, Visibility};
use crate::error::Exit;
use crate::source::{Annotation, ModuleEnd, Sources};

/// An index into a catalogue's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionIndex(pub usize);

/// How a test calls one function.
pub struct Call {
    pub function: FunctionIndex,
    /// The module whose private items the test needs. Without one, it is a test of the public API.
    pub home: Option<ItemPath>,
    /// The function itself, or the type that it belongs to.
    pub item: ItemPath,
    /// The function's name, if it belongs to a type.
    pub associated: Option<String>,
    pub arguments: Vec<Argument>,
    pub result: View,
}

impl Call {
    /// Sees the result through `Debug` alone, where rustc rejected a closer look.
    pub fn look_at_less(&mut self) {
        self.result = View::Opaque;
    }
}

pub struct Argument {
    pub name: String,
    pub recipe: Recipe,
}

/// What will be done with the selected functions of one crate.
#[derive(Default)]
pub struct Agenda {
    pub calls: Vec<Call>,
    /// The private functions that are left to the public ones that call them.
    pub through_callers: BTreeSet<FunctionIndex>,
    /// The functions that are not called, each with the reason.
    pub skipped: BTreeMap<FunctionIndex, String>,
    /// Whether every function is in scope, even one that nothing reaches.
    pub is_whole: bool,
}

enum Plan {
    Call(Call),
    ThroughCallers,
    Skip(String),
}

/// What a plan is made from.
#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub catalogue: &'a Catalogue,
    pub sources: &'a Sources,
    /// The most items in a list, or characters in a string.
    pub max_length: usize,
}

impl<'a> Planner<'a> {
    /// Where items can be added to a module.
    pub fn module_end(&self, module: &ItemPath) -> Option<ModuleEnd<'a>> {
        self.sources.module_end(self.catalogue.modules.get(module)?.place.as_ref()?, module.name())
    }

    pub fn annotation(&self, function: &Function) -> Option<&Annotation> {
        self.sources.function(&function.place, &function.name)?.annotation.as_ref()
    }

    /// A private function is called if it was singled out, or the crate `has_no_api`.
    pub fn agenda(
        &self,
        selected: &[(FunctionIndex, bool)],
        has_no_api: bool,
        is_whole: bool,
    ) -> Result<Agenda> {
        let mut agenda = Agenda { is_whole, ..Agenda::default() };
        for &(index, singled_out) in selected {
            match self.plan(index, singled_out || has_no_api)? {
                Plan::Call(call) => agenda.calls.push(call),
                Plan::ThroughCallers => drop(agenda.through_callers.insert(index)),
                Plan::Skip(reason) => drop(agenda.skipped.insert(index, reason)),
            }
        }
        Ok(agenda)
    }

    fn plan(&self, index: FunctionIndex, may_be_private: bool) -> Result<Plan> {
        let function = &self.catalogue.functions[index.0];
        let skip = |reason: &str| Ok(Plan::Skip(reason.into()));
        let (item, associated) = match &function.owner {
            Owner::Free(item) => (item, None),
            Owner::Inherent(ty) => match self.catalogue.definition(ty) {
                Some(own) if own.type_parameters.is_empty() => {
                    (&own.item, Some(function.name.clone()))
                }
                _ => {
                    return skip(
                        "sbst cannot yet call the functions of a generic type or a trait object",
                    );
                }
            },
            Owner::TraitImpl { .. } | Owner::Trait(_) => {
                return skip("sbst cannot yet call trait methods");
            }
        };
        let is_public = item.public_path.is_some() && function.visibility == Visibility::Public;
        if !is_public && !may_be_private {
            return Ok(Plan::ThroughCallers);
        } else if function.is_unsafe {
            return skip("it is `unsafe`, so made-up arguments could be undefined behaviour");
        } else if item.path.to_string() == "main" && !is_public {
            return skip("it is the program's entry point");
        } else if function.is_generic {
            return skip("sbst cannot yet call generic functions");
        } else if function.is_async {
            return skip("sbst cannot yet call async functions");
        }
        let home = (!is_public).then(|| home_of(function, item));
        if home.as_ref().is_some_and(|home| !self.can_hold_tests(home)) {
            return skip("its file is compiled as more than one module, so it cannot hold tests");
        }
        let Some(path) = self.catalogue.path_from(item, home.as_ref()) else {
            return skip("no test can name it");
        };
        let viewer = view::Viewer { catalogue: self.catalogue, from: home.as_ref() };
        let mut arguments = Vec::new();
        for parameter in &function.parameters {
            match Recipe::of(&parameter.ty, &viewer, self.max_length) {
                Ok(recipe) => arguments.push(Argument { name: parameter.name.clone(), recipe }),
                Err(ty) => {
                    return skip(&format!("sbst cannot build a `{ty}` for `{}`", parameter.name));
                }
            }
        }
        self.apply_bounds(function, &mut arguments)?;
        let result = viewer.view(&function.output);
        Ok(Plan::Call(Call { function: index, item: path, associated, arguments, result, home }))
    }

    fn can_hold_tests(&self, home: &ItemPath) -> bool {
        let end = |module| self.module_end(module).map(|end| (end.file, end.offset));
        let own = end(home);
        own.is_some()
            && self.catalogue.modules.keys().filter(|module| end(module) == own).count() == 1
    }

    fn apply_bounds(&self, function: &Function, arguments: &mut [Argument]) -> Result<()> {
        let mut bounded = Vec::new();
        for bound in self.annotation(function).into_iter().flat_map(|a| a.bounds.iter().rev()) {
            let applied =
                match arguments.iter_mut().find(|argument| argument.name == bound.parameter) {
                    _ if bounded.contains(&&bound.parameter) => Ok(()),
                    Some(argument) => argument.recipe.restrict(bound),
                    None if bound.inherited => Ok(()),
                    None => Err("there is no such parameter"),
                };
            bounded.push(&bound.parameter);
            applied.map_err(|reason| {
                let (name, place) = (&bound.parameter, &function.place);
                let message = format!(
                    "cannot bound `{name}`: {reason}\n  --> {}:{}",
                    place.file.display(),
                    place.line
                );
                Exit::DoesNotCompile.because(message, "correct the `#[sbst::instrument]` attribute")
            })?;
        }
        Ok(())
    }
}

/// The module from which a private function can be called: its own, or that of its `impl`.
fn home_of(function: &Function, item: &Item) -> ItemPath {
    let own = item.path.parent();
    match &function.visibility {
        Visibility::Within(module) if !function.visibility.includes(Some(&own)) => module.clone(),
        _ => own,
    }
}
