//! The ways to make a first state and to get from one state to the next, and those that are left out.

use std::collections::BTreeMap;

use super::access::{Access, Survey};
use super::gaps::Gap;
use super::statement::{self, Statements};
use crate::model::{
    self, Application, Argument, Call, Function, FunctionIndex, Recipe, Referent, Type,
    TypeRecipeId, Visibility,
};
use crate::plan::bindings::Bindings;
use crate::plan::builder::{BuildContext, Missing, RecipeBuilder};
use crate::plan::calling::Form;
use crate::plan::shape_finder::ShapeFinder;
use crate::plan::variations::cannot_build;
use crate::plan::{Planner, TestPlan};

pub struct Ways<'a, 'c> {
    pub planner: Planner<'a>,
    pub survey: &'a Survey<'a>,
    pub builder: RecipeBuilder<'c>,
    pub plan: &'c mut TestPlan,
    pub gaps: Vec<Gap>,
    /// For each call that takes a state, the position of that parameter and its type.
    pub receivers: BTreeMap<FunctionIndex, (usize, String, Type)>,
}

impl Ways<'_, '_> {
    fn context(&self) -> BuildContext {
        BuildContext::of_exploration(self.planner.max_length)
    }

    /// The factories, or else the constructors, the constants and the literals.
    pub fn makers(&mut self) -> Vec<Application> {
        let Survey { ty, own, .. } = self.survey;
        let context = self.context();
        let mut functions = self.survey.offered(Access::Makes);
        let factories = &self.planner.user_rules.factories;
        let is_factory = |at: &FunctionIndex| factories.iter().any(|one| one.rule == *at);
        let has_factory = functions.iter().any(|(at, _)| is_factory(at));
        functions.retain(|(at, _)| is_factory(at) || !has_factory);

        let mut makers = Vec::new();
        for (index, function) in functions {
            match self.check(index, function).and_then(|()| self.maker(index, function)) {
                Ok(maker) => makers.push(maker),
                Err(reason) => self.skip(index, reason, false),
            }
        }
        if has_factory {
            return makers;
        }
        let catalogue = self.planner.catalogue;
        let from = self.builder.speller.from;
        let constants = self.builder.constants(
            ty,
            own,
            usize::MAX,
            BuildContext::of_exploration(self.planner.max_length),
        );
        let declared = catalogue.constants.iter().filter(|constant| {
            constant.visibility.includes(from) && constant.ty.any(|part| self.survey.is_it(part))
        });
        let has_default = own.implements("Default");
        if declared.count() + usize::from(has_default) > constants.len() {
            self.gaps.push(Gap::in_first_states("not every constant was a first state".into()));
        }
        makers.extend(constants);
        // The literals of a struct are also reached by assigning to its fields.
        if own.is_enum || makers.is_empty() {
            let literals = self.builder.literals(ty, own, context);
            if own.is_enum && literals.len() < own.variants.len() {
                self.gaps.push(Gap::in_first_states("not every variant was a first state".into()));
            }
            makers.extend(literals);
        }
        makers
    }

    fn maker(&mut self, index: FunctionIndex, function: &Function) -> Result<Application, String> {
        let output = self.survey.resolved(function, &function.output);
        let found = self.builder.extraction(&output, &self.survey.ty);
        let (extraction, mut bindings) =
            found.ok_or_else(|| format!("sbst cannot take a state out of a `{output}`"))?;
        if output != function.output {
            bindings.unify(&Type::Parameter("Self".into()), &self.survey.ty);
        }
        let form = self.builder.form(index, bindings, 0).map_err(|_| "no test can call it")?;
        let maker = self.builder.application(form.clone(), self.context()).map_err(cannot_build)?;
        self.call(index, form).map_err(cannot_build)?;
        if self.survey.states_in(&output) > 1 || self.survey.owns_holder(&output) {
            let reason = format!("`{}` gives more states than the first", function.name);
            self.gaps.push(Gap::in_first_states(reason));
        }
        self.note_generics(function, false);
        Ok(Application { extraction, ..maker })
    }

    /// The calls that change a state or give another, and the assignments to its public fields.
    pub fn steps(&mut self) -> Vec<Application> {
        let mut steps = Vec::new();
        for (index, function) in self.survey.offered(Access::Changes) {
            match self.check(index, function).and_then(|()| self.transitions(index, function)) {
                Ok(transitions) => steps.extend(transitions),
                Err(reason) => self.skip(index, reason, true),
            }
        }
        let Survey { own, ty, .. } = self.survey;
        let arguments = if let Type::Named { arguments, .. } = ty { &arguments[..] } else { &[] };
        let variants = own.variants.iter().filter(|_| !own.is_enum);
        for (at, field) in variants.flat_map(|only| &only.fields).enumerate() {
            let is_restricted = self.survey.is_restricted(at, &field.name, &field.visibility);
            if field.visibility != Visibility::Public && !is_restricted {
                continue;
            }
            let ty = field.ty.substitute(&own.type_parameters, arguments);
            let form = statement::assignment(&field.name, ty);
            let step = self.builder.application(form, self.context()).ok();
            match step.filter(|_| !is_restricted || own.item.public_path.is_none()) {
                Some(step) => steps.push(step),
                None => self.gaps.push(Gap::in_transitions(format!(
                    "other code can set the field `{}`, and sbst did not",
                    field.name
                ))),
            }
        }
        steps
    }

    fn transitions(
        &mut self,
        index: FunctionIndex,
        function: &Function,
    ) -> Result<Vec<Application>, String> {
        let survey = self.survey;
        let mut bindings = Bindings::default();
        let is_state = |ty: &Type| match ty {
            Type::Reference { to, is_static: false, .. } => survey.is_it(to),
            other => survey.is_it(other),
        };
        let mut types = function.parameters.iter().map(|one| survey.resolved(function, &one.ty));
        let at =
            types.position(|ty| is_state(&ty)).ok_or("it takes a state inside another type")?;
        bindings.unify(function.parameters[at].ty.peeled(), &survey.ty);
        let form = self.builder.form(index, bindings, 0).ok();
        let form = form.filter(|form| *form.parameters[at].ty.peeled() == survey.ty);
        let mut form = form.ok_or("no test can call it on this type")?;

        let Statements { forms, mut is_partial } = statement::of(&form, at, survey);
        let mut steps = Vec::new();
        let mut missing = None;
        for (form, is_shared) in forms {
            match self.builder.application(form, self.context()) {
                Ok(step) if is_shared => {
                    steps.push(Application { receiver: model::Access::Shared, ..step })
                }
                Ok(step) => steps.push(step),
                Err(part) => (is_partial, missing) = (true, Some(cannot_build(part))),
            }
        }
        if steps.is_empty() {
            let no_result = || format!("sbst cannot take a state out of a `{}`", form.output);
            return Err(missing.unwrap_or_else(no_result));
        }
        let state = form.parameters.remove(at);
        let output = form.output.clone();
        self.call(index, form).map_err(cannot_build)?;
        self.receivers.insert(index, (at, state.name, state.ty));
        if is_partial {
            let reason =
                format!("the `{output}` from `{}` may lead to other states", function.name);
            self.gaps.push(Gap::in_transitions(reason));
        }
        self.note_generics(function, true);
        Ok(steps)
    }

    /// A call of an invariant gives the search the branches in it to aim at.
    pub fn add_invariant(&mut self, index: FunctionIndex) {
        let state = Type::shared(self.survey.ty.clone());
        let mut bindings = Bindings::default();
        bindings.unify(&self.planner.catalogue.functions[index.0].parameters[0].ty, &state);
        // A passing test must not assert that it is broken, so it gets none of its own. But a type
        // that has only public fields needs one function, in whose file a finding can go.
        if self.plan.calls.iter().any(|call| call.function != index) {
            self.plan.excluded.insert(index);
        }
        if !self.receivers.contains_key(&index)
            && let Ok(mut form) = self.builder.form(index, bindings, 0)
        {
            let receiver = form.parameters.remove(0);
            if self.call(index, form).is_ok() {
                self.receivers.insert(index, (0, receiver.name, state));
            }
        }
    }

    /// Gives each call its state. The type recipe comes after those of all the other arguments.
    pub fn add_receivers(&mut self) -> TypeRecipeId {
        let type_recipe = TypeRecipeId(self.builder.recipes.by_type.len());
        let finder =
            ShapeFinder { catalogue: self.planner.catalogue, from: self.builder.speller.from };
        for call in &mut self.plan.calls {
            let Some((at, name, ty)) = self.receivers.get(&call.function).cloned() else {
                continue;
            };
            let recipe = match ty {
                Type::Reference { mutable, .. } => Recipe::Reference(Box::new(Referent {
                    owner: Recipe::OfType(type_recipe),
                    is_unsized: false,
                    mutable,
                    is_static: false,
                    after: mutable.then(|| finder.shape(&self.survey.ty)),
                    owner_type: self.builder.speller.exact(&self.survey.ty),
                })),
                _ => Recipe::OfType(type_recipe),
            };
            call.variations[0].application.arguments.insert(at, Argument::new(&name, ty, recipe));
        }
        type_recipe
    }

    /// The error says why a function must not be called.
    fn check(&self, index: FunctionIndex, function: &Function) -> Result<(), String> {
        let is_public = self.survey.own.item.public_path.is_some();
        let reason = match function {
            _ if self.planner.user_rules.excluded.contains(&index) => "sbst.toml excludes it",
            Function { is_unsafe: true, .. } => "it is `unsafe`",
            Function { is_async: true, .. } => "it is `async`",
            _ if is_public && function.visibility != Visibility::Public => {
                "only its own crate can call it"
            }
            _ => return Ok(()),
        };
        Err(reason.into())
    }

    fn skip(&mut self, index: FunctionIndex, reason: String, hides_transitions: bool) {
        let name = &self.planner.catalogue.functions[index.0].name;
        let cause = reason.split(';').next().unwrap_or_default();
        self.gaps.push(Gap {
            reason: format!("`{name}` was not called, as {cause}"),
            hides_transitions,
        });
        if !self.planner.user_rules.excluded.contains(&index) {
            self.plan.skipped.insert(index, reason);
        }
    }

    fn note_generics(&mut self, function: &Function, hides_transitions: bool) {
        let is_open = |ty: &Type| match ty {
            Type::Parameter(name) => {
                let fixes = |one: &Type| self.survey.is_it(one) && one.any(|part| part == ty);
                let types = function.parameters.iter().map(|one| &one.ty).chain([&function.output]);
                name != "Self" && !types.into_iter().any(|ty| ty.any(fixes))
            }
            other => matches!(other, Type::Impl(_) | Type::Dyn(_)),
        };
        if function.own_generics > 0 || function.parameters.iter().any(|one| one.ty.any(is_open)) {
            let reason = format!("`{}` was called with one choice of types", function.name);
            self.gaps.push(Gap { reason, hides_transitions });
        }
    }

    fn call(&mut self, function: FunctionIndex, form: Form) -> Result<(), Missing> {
        let home = self.builder.speller.from.cloned();
        let variations = vec![self.builder.variation(form, 0)?];
        self.plan.calls.push(Call { function, home, variations });
        Ok(())
    }
}
