//! Plans the exploration of a type: its constructors, its methods, and what is asked of a state.

mod constants;
mod fields;
mod moves;
mod queries;
mod target;

use anyhow::Result;

pub use fields::{Field, Hop, Reading};
pub use moves::{Moves, Set, Source};
pub use queries::{Query, Role};
pub use target::{explorable, select_type};

use super::calling::Form;
use super::cook::{Cook, Course, DEEPEST, Missing};
use super::dishes::{as_step, is_usable};
use super::instantiate::Bindings;
use super::recipe::{Argument, Origin};
use super::template::Position;
use super::view::Viewer;
use super::{
    Agenda, Application, Call, Dish, DishId, Extract, FunctionIndex, Kitchen, Planner, Recipe,
    Referent, Variation, cannot_build,
};
use crate::catalogue::{Function, ItemPath, Owner, Type, TypeDefinition, Visibility};
use crate::error::Exit;

/// What the user wants explored. The methods are given by their names.
#[derive(Clone)]
pub struct Question {
    pub target: String,
    pub invariants: Vec<String>,
    pub done: Option<String>,
    pub progress: Option<String>,
}

/// The type that is explored.
pub struct Machine {
    pub name: String,
    /// Where its harness goes, to see its private fields.
    pub module: ItemPath,
    /// Its makers give the first states, and its steps are the transitions.
    pub dish: DishId,
    pub is_copy: bool,
    pub fields: Vec<Field>,
    pub queries: Vec<Query>,
    pub constants: Vec<sbst_search::Constant>,
}

impl Planner<'_> {
    /// A call for each constructor and each `&mut self` method, on the states that those reach.
    pub fn exploration(&self, question: &Question, name: &str) -> Result<Agenda> {
        let (catalogue, mut kitchen) = (self.catalogue, Kitchen::default());
        let own = &catalogue.types[name];
        let label = own.item.path.to_string();
        let module = Some(own.item.path.parent()).filter(|module| self.can_hold_tests(module));
        let module = module.unwrap_or_default();
        let ty = self.concrete(name, &self.cook(&mut kitchen, Some(&module)));
        // A test has to call the invariants too.
        let is_public = own.item.public_path.is_some()
            && queries::plan(
                &self.cook(&mut kitchen, None),
                &ty,
                &question.invariants,
                Role::Invariant,
            )
            .is_ok();
        let home = (!is_public).then(|| module.clone());

        let mut queries = queries::plan(
            &self.cook(&mut kitchen, home.as_ref()),
            &ty,
            &question.invariants,
            Role::Invariant,
        )?;
        for (name, role) in [(&question.done, Role::Done), (&question.progress, Role::Progress)] {
            queries.extend(queries::plan(
                &self.cook(&mut kitchen, Some(&module)),
                &ty,
                name.as_slice(),
                role,
            )?);
        }
        let mut agenda = Agenda { excluded: self.rulebook.excluded.clone(), ..Agenda::default() };
        let mut cook = self.cook(&mut kitchen, home.as_ref());
        let spelled = cook.speller.ty(&ty, Position::Signature);
        let Some(spelled) =
            spelled.filter(|_| !ty.any(|part| matches!(part, Type::Reference { .. })))
        else {
            return Err(Exit::Usage.because(
                format!("`{label}` cannot be explored: sbst finds no types for its parameters"),
                "wrap it in a struct that gives them",
            ));
        };
        let makers = self.makers(&ty, own, &mut cook, &mut agenda);
        let (dish, steps) = self.steps(&ty, own, &mut cook, &mut agenda);
        target::require_calls(&label, !makers.is_empty(), !steps.is_empty(), &agenda, catalogue)?;

        let noun = heck::ToSnakeCase::to_snake_case(own.item.path.name());
        kitchen.cookbook.dishes.push(Dish { home, ty: spelled, noun, makers, steps });
        agenda.calls.sort_by_key(|call| call.function);
        agenda.calls.iter_mut().for_each(|call| queries::hide_invariants(call, &queries));
        agenda.machine = Some(Machine {
            name: label,
            dish,
            is_copy: own.traits.iter().any(|name| name == "Copy"),
            fields: fields::of(&ty, catalogue, &module),
            queries,
            constants: constants::of(&ty, *self),
            module,
        });
        kitchen.serve(agenda)
    }

    /// The type with the first choice for each of its parameters.
    fn concrete(&self, name: &str, cook: &Cook) -> Type {
        let methods = (0..self.catalogue.functions.len()).map(FunctionIndex);
        let methods =
            methods.filter(|at| target::changed_by(&self.catalogue.functions[at.0]) == Some(name));
        let mut forms = methods.filter_map(|at| cook.form(at, Bindings::default(), 0).ok());
        let first = forms.next().map(|form| form.parameters[0].ty.peeled().clone());
        first.unwrap_or_else(|| Type::Named { name: name.into(), arguments: Vec::new() })
    }

    /// Those of the functions that are `wanted`, without the private helpers of a type that has others.
    fn offered(
        &self,
        own: &TypeDefinition,
        wanted: impl Fn(&Function) -> bool,
    ) -> Vec<(FunctionIndex, &Function)> {
        let all = (0..).map(FunctionIndex).zip(&self.catalogue.functions);
        let mut found: Vec<_> =
            all.filter(|(at, one)| wanted(one) && !self.rulebook.excluded.contains(at)).collect();
        let is_helper = |function: &Function| match &function.visibility {
            Visibility::Public => false,
            Visibility::Within(module) => {
                own.item.public_path.is_some() || *module == own.item.path.parent()
            }
        };
        let is_inherent =
            |function: &Function| matches!(function.owner, Owner::Inherent(_) | Owner::Free(_));
        if own.item.public_path.is_some()
            || found.iter().any(|(_, one)| is_inherent(one) && !is_helper(one))
        {
            found.retain(|(_, function)| !is_helper(function));
        }
        found
    }

    /// The factories, or else the constructors and constants, or else the literals.
    fn makers(
        &self,
        ty: &Type,
        own: &TypeDefinition,
        cook: &mut Cook,
        agenda: &mut Agenda,
    ) -> Vec<Application> {
        let gives = |cook: &Cook, function: &Function| {
            let is_success = |step: &Extract| matches!(step, Extract::Some | Extract::Ok(_));
            let takes_one = function.parameters.iter().any(|one| {
                one.ty.any(|part| Bindings::fits(part, ty) && !matches!(part, Type::Parameter(_)))
            });
            cook.extraction(&function.output, ty)
                .filter(|(steps, _)| steps.iter().all(is_success) && !takes_one)
        };
        let mut functions =
            self.offered(own, |function| is_usable(function) && gives(cook, function).is_some());
        let is_factory =
            |at: &FunctionIndex| self.rulebook.factories.iter().any(|one| one.rule == *at);
        let has_factory = functions.iter().any(|(at, _)| is_factory(at));
        functions.retain(|(at, _)| is_factory(at) || !has_factory);

        let (mut makers, course) = (Vec::new(), Course::preparing(DEEPEST, self.max_length));
        for (index, function) in functions {
            let Some((extraction, bindings)) = gives(cook, function) else { continue };
            let form = |cook: &Cook| cook.form(index, bindings.clone(), 0).ok();
            let Some((maker, called)) = form(cook).zip(form(cook)) else { continue };
            match cook
                .application(maker, course)
                .and_then(|maker| Ok((maker, self.call(index, called, cook)?)))
            {
                Ok((maker, call)) => {
                    makers.push(Application { extraction, ..maker });
                    agenda.calls.push(call);
                }
                Err(missing) => drop(agenda.skipped.insert(index, cannot_build(missing))),
            }
        }
        makers.extend(cook.constants(ty, own).into_iter().filter(|_| !has_factory));
        if makers.is_empty() { cook.literals(ty, own, course) } else { makers }
    }

    /// Also gives the number that the dish will have, which comes after those of all the arguments.
    fn steps(
        &self,
        ty: &Type,
        own: &TypeDefinition,
        cook: &mut Cook,
        agenda: &mut Agenda,
    ) -> (DishId, Vec<Application>) {
        let changed = Type::Reference { to: Box::new(ty.clone()), mutable: true, is_static: false };
        let is_method = |one: &Function| {
            (target::changed_by(one).is_some() && Bindings::fits(&one.parameters[0].ty, &changed))
                || target::is_provided(one, ty, self.catalogue)
        };
        let (mut steps, mut calls, course) =
            (Vec::new(), Vec::new(), Course::preparing(DEEPEST, self.max_length));
        for (index, function) in self.offered(own, is_method) {
            let mut bindings = Bindings::default();
            bindings.unify(&function.parameters[0].ty, &changed);
            let form = |cook: &Cook| {
                cook.form(index, bindings.clone(), 0)
                    .ok()
                    .filter(|form| form.parameters[0].ty == changed)
            };
            let planned = match form(cook).zip(form(cook)) {
                _ if !is_usable(function) => {
                    Err("it is `unsafe` or `async`, so it is no transition".into())
                }
                None => Err("no test can call it on this type".into()),
                Some((step, _))
                    if step.parameters[1..].iter().any(|slot| slot.ty.any(|part| part == ty)) =>
                {
                    Err("it takes a second state, so it has no finite set of arguments".into())
                }
                Some((step, mut called)) => {
                    called.parameters.remove(0);
                    let step = cook.application(as_step(step), course);
                    step.and_then(|step| Ok((step, self.call(index, called, cook)?)))
                        .map_err(cannot_build)
                }
            };
            match planned {
                Ok((step, call)) => {
                    steps.push(step);
                    calls.push(call);
                }
                Err(reason) => drop(agenda.skipped.insert(index, reason)),
            }
        }
        for (index, _) in self.offered(own, |function| target::changes_otherwise(function, ty)) {
            agenda.skipped.insert(index, "only a `&mut self` method is a transition".into());
        }
        let (dish, viewer) = (
            DishId(cook.cookbook.dishes.len()),
            Viewer { catalogue: self.catalogue, from: cook.speller.from },
        );
        for call in &mut calls {
            let state = Referent {
                owner: Recipe::Dish(dish),
                is_unsized: false,
                mutable: true,
                is_static: false,
                after: Some(viewer.view(ty)),
            };
            let receiver =
                Argument { name: "self".into(), recipe: Recipe::Reference(Box::new(state)) };
            call.variations[0].application.arguments.insert(0, receiver);
        }
        agenda.calls.extend(calls);
        (dish, steps)
    }

    fn call(&self, function: FunctionIndex, form: Form, cook: &mut Cook) -> Result<Call, Missing> {
        let from = cook.speller.from;
        let (result, is_operator) =
            (Viewer { catalogue: self.catalogue, from }.view(&form.output), form.is_operator);
        let variations = vec![Variation { application: cook.call(form, 0)?, is_operator, result }];
        Ok(Call { function, home: from.cloned(), path: self.path_of(function, from), variations })
    }
}

impl Application {
    /// Whether it is written out, as a variant is.
    pub fn is_literal(&self) -> bool {
        self.origin == Origin::Literal
    }

    /// The function that it calls, if it is no literal or constant.
    pub fn function(&self) -> Option<FunctionIndex> {
        if let Origin::Function(function) = self.origin { Some(function) } else { None }
    }
}
