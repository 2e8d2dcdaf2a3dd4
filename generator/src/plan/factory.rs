//! Values that come from a function that the user named.

use anyhow::Result;

use super::bindings::Bindings;
use super::builder::{BuildContext, RecipeBuilder};
use super::calling::{self, Form, Obstacle};
use super::instantiate;
use super::rules::Stated;
use super::standard;
use crate::model::{Application, FunctionIndex, Recipe, Type};

impl RecipeBuilder<'_> {
    /// A call of a function, whose generic parameters have the types that their factories give.
    pub(super) fn form(
        &self,
        index: FunctionIndex,
        mut bindings: Bindings,
        turn: usize,
    ) -> Result<Form, Obstacle> {
        let function = self.speller.catalogue.function(index.0);
        let factories = self.user_rules.of(index).map(|rules| &rules.factories);
        let product = |name: &str| Some(self.product(factories?.get(name)?.rule));
        for parameter in &function.parameters {
            if let Some(product) = product(&parameter.name) {
                bindings.unify(parameter.ty.peeled(), &product);
            }
        }
        let mut form = calling::form(function, bindings, self.speller, self.chooser(turn))?;
        for (slot, parameter) in form.parameters.iter_mut().zip(&function.parameters) {
            if let (Type::Impl(_), Some(product)) = (parameter.ty.peeled(), product(&slot.name)) {
                slot.ty = parameter
                    .ty
                    .map(&mut |ty| if ty == *parameter.ty.peeled() { product.clone() } else { ty });
            }
        }
        Ok(Form { function: Some(index), ..form })
    }

    pub(super) fn product(&self, factory: FunctionIndex) -> Type {
        instantiate::product(self.speller.catalogue.function(factory.0))
    }

    /// The parameter's own factory if that gives this type, or else all those for the type.
    pub(super) fn by_factory(&mut self, ty: &Type, context: BuildContext) -> Option<Recipe> {
        let own = context.factory.and_then(|factory| self.call_factory(factory, ty, context));
        let general = self.user_rules.factories.iter();
        let ways: Vec<_> = match own {
            Some(own) => vec![own],
            None => {
                general.filter_map(|factory| self.call_factory(factory.rule, ty, context)).collect()
            }
        };
        (!ways.is_empty()).then_some(Recipe::AnyOf(ways))
    }

    fn call_factory(
        &mut self,
        factory: FunctionIndex,
        ty: &Type,
        context: BuildContext,
    ) -> Option<Application> {
        let output = &self.speller.catalogue.function(factory.0).output;
        // The error of a factory is not what it is there to make.
        Bindings::fits(&self.product(factory), ty).then_some(())?;
        let (extraction, bindings) = self.extraction(output, ty)?;
        let form = self.form(factory, bindings, 0).ok()?;
        // A factory that takes the type which it gives must not be nested without end.
        let depth = if form.parameters.iter().any(|slot| slot.ty.any(|part| part == ty)) {
            0
        } else {
            context.depth
        };
        (context.depth > 0).then_some(())?;
        let way = self
            .application(form, BuildContext::preparing(depth.saturating_sub(1), self.max_length))
            .ok()?;
        Some(Application { extraction, ..way })
    }

    /// Whether a test can call the factory. If it is for a parameter, it has to give that `ty`.
    pub(super) fn check_factory(
        &mut self,
        factory: &Stated<FunctionIndex>,
        ty: Option<&Type>,
    ) -> Result<()> {
        let catalogue = self.speller.catalogue;
        let product = self.product(factory.rule);
        let name = catalogue.name_of(catalogue.function(factory.rule.0));
        let is_given = |part: &Type| {
            matches!(part, Type::Parameter(_) | Type::Impl(_) | Type::Dyn(_))
                || Bindings::fits(&product, &standard::holder_of(part))
        };
        let reason = match self.form(factory.rule, Bindings::default(), 0) {
            _ if product == Type::UNIT => "returns nothing".into(),
            _ if ty.is_some_and(|ty| !ty.any(is_given)) => {
                format!("gives `{product}`, but the parameter is `{}`", ty.unwrap_or(&Type::UNIT))
            }
            Err(Obstacle::Hidden) => {
                "is private to another module than the tests are in; make it and its module `pub(crate)`".into()
            }
            Err(Obstacle::Bounds(bounds)) => {
                format!("takes an `{bounds}`, which sbst cannot choose")
            }
            Ok(form) => match self.call(form, 0) {
                Ok(_) => return Ok(()),
                Err((parameter, ty)) => {
                    format!("takes a `{ty}` for `{parameter}`, which sbst cannot build")
                }
            },
        };
        Err(factory.mistake(format!("the factory `{name}` {reason}")))
    }
}
