//! Stage 3: chooses the functions to call, and plans how to build their arguments and how to look
//! at their results. The harness and the written test both follow the same plan, so a value is
//! only ever built in a way that is open to the test.

mod calling;
mod cook;
mod instantiate;
mod recipe;
mod select;
mod shapes;
mod standard;
mod template;
mod view;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use calling::{Form, Obstacle};
use cook::{Cook, Menu};
use instantiate::{Bindings, Chooser};
pub use recipe::{Application, Argument, Cookbook, Dish, DishId, Extract, Recipe, Referent};
pub use select::{Selection, select};
pub use shapes::Shapes;
use template::Speller;
pub use template::{Piece, Template};
pub use view::{Constructor, ListKind, Pointer, TextKind, VariantView, View};

use crate::catalogue::{Catalogue, Function, Item, ItemPath, Owner, Type, Visibility};
use crate::error::Exit;
use crate::source::{Annotation, ModuleEnd, Sources};

/// An iterator may have no end, so a test takes this many items at most.
const MOST_ITEMS: usize = 40;

/// An index into a catalogue's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FunctionIndex(pub usize);

/// How a test calls one function.
pub struct Call {
    pub function: FunctionIndex,
    /// The module whose private items the test needs. Without one, it is a test of the public API.
    pub home: Option<ItemPath>,
    /// The path by which the test knows it.
    pub path: ItemPath,
    pub application: Application,
    /// Whether the call needs parentheses before a `.`.
    pub is_operator: bool,
    pub result: View,
}

impl Call {
    /// Sees the result through `Debug` alone, where rustc rejected a closer look.
    pub fn look_at_less(&mut self) {
        self.result = View::Opaque;
    }
}

/// What will be done with the selected functions of one crate.
#[derive(Default)]
pub struct Agenda {
    pub calls: Vec<Call>,
    pub cookbook: Cookbook,
    /// The private functions that are left to the public ones that call them.
    pub through_callers: BTreeSet<FunctionIndex>,
    /// The functions that are not called, each with the reason.
    pub skipped: BTreeMap<FunctionIndex, String>,
    /// Whether every function is in scope, even one that nothing reaches.
    pub is_whole: bool,
}

enum Plan {
    Call(Box<Call>),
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
        let (mut agenda, mut menu) = (Agenda { is_whole, ..Agenda::default() }, Menu::new());
        for &(index, singled_out) in selected {
            match self.plan(index, singled_out || has_no_api, &mut agenda.cookbook, &mut menu) {
                Plan::Call(mut call) => {
                    self.apply_bounds(
                        &self.catalogue.functions[index.0],
                        &mut call.application.arguments,
                    )?;
                    agenda.calls.push(*call);
                }
                Plan::ThroughCallers => drop(agenda.through_callers.insert(index)),
                Plan::Skip(reason) => drop(agenda.skipped.insert(index, reason)),
            }
        }
        Ok(agenda)
    }

    fn plan(
        &self,
        index: FunctionIndex,
        may_be_private: bool,
        cookbook: &mut Cookbook,
        menu: &mut Menu,
    ) -> Plan {
        let (catalogue, function) = (self.catalogue, &self.catalogue.functions[index.0]);
        let skip = |reason: &str| Plan::Skip(reason.into());
        let form_from =
            |from| calling::form(function, Bindings::default(), Speller { catalogue, from });
        let owner = owner_of(function, catalogue);
        let is_public = owner.is_none_or(|item| item.public_path.is_some())
            && !matches!(form_from(None), Err(Obstacle::Hidden));
        let home = (!is_public).then(|| home_of(function, owner));
        if !is_public && !may_be_private {
            return Plan::ThroughCallers;
        } else if function.is_unsafe {
            return skip("it is `unsafe`, so made-up arguments could be undefined behaviour");
        } else if catalogue.name_of(function) == "main" && !is_public {
            return skip("it is the program's entry point");
        } else if home.as_ref().is_some_and(|home| !self.can_hold_tests(home)) {
            return skip("its file is compiled as more than one module, so it cannot hold tests");
        }
        let mut form = match form_from(home.as_ref()) {
            Ok(form) => form,
            Err(Obstacle::Hidden) => return skip("no test can name it"),
            Err(Obstacle::Bounds(bounds)) => {
                return skip(&format!(
                    "sbst knows no `{bounds}`; call it from a function that is not generic"
                ));
            }
        };
        drive(&mut form, function, catalogue);
        let result = view::Viewer { catalogue, from: home.as_ref() }.view(&form.output);
        let (is_operator, speller) = (form.is_operator, Speller { catalogue, from: home.as_ref() });
        match (Cook { speller, cookbook, menu, max_length: self.max_length }).call(form) {
            Ok(application) => {
                let item = owner
                    .and_then(|item| catalogue.path_from(item, home.as_ref()))
                    .unwrap_or_default();
                let path = if matches!(function.owner, Owner::Free(_)) {
                    item
                } else {
                    item.join(&function.name)
                };
                Plan::Call(Box::new(Call {
                    function: index,
                    home,
                    path,
                    application,
                    is_operator,
                    result,
                }))
            }
            Err((name, ty)) => skip(&format!("sbst cannot build a `{ty}` for `{name}`")),
        }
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

/// The function itself, or the crate's own type or trait that it belongs to.
fn owner_of<'c>(function: &'c Function, catalogue: &'c Catalogue) -> Option<&'c Item> {
    let own = |ty: &Type| catalogue.definition(ty.peeled()).map(|own| &own.item);
    match &function.owner {
        Owner::Free(item) | Owner::Trait(item) => Some(item),
        Owner::Inherent(on) => own(on),
        Owner::TraitImpl { on, of } => own(on).or_else(|| catalogue.traits.get(&of.name)),
    }
}

/// The module from which a private function can be called: its own, or that of its `impl`.
fn home_of(function: &Function, owner: Option<&Item>) -> ItemPath {
    let own = owner.map(|item| item.path.parent()).unwrap_or_default();
    match &function.visibility {
        Visibility::Within(module) if !function.visibility.includes(Some(&own)) => module.clone(),
        _ => own,
    }
}

/// A future or an iterator does nothing until it is asked to.
fn drive(form: &mut Form, function: &Function, catalogue: &Catalogue) {
    let item = Chooser::new(catalogue).associated(&form.output, "Item", Some("Iterator"));
    let (notation, output) = match item {
        _ if function.is_async => (
            "$(future::Future)::poll($(pin::pin)!($$), &mut $(task::Context)::from_waker($(task::Waker)::noop()))".into(),
            Type::from_std("task::Poll", Vec::new()),
        ),
        Some(item) if !form.is_operator => (format!("$$.take({MOST_ITEMS}).collect::<$(vec::Vec)<_>>()"), Type::from_std("vec::Vec", vec![item])),
        _ => return,
    };
    (form.template, form.output) = (Template::new(&notation, &[&form.template]), output);
}
