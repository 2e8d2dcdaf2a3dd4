//! Builds a double, with answers that the search chooses.

use super::builder::{BuildContext, RecipeBuilder};
use super::calling::{Form, Slot};
use super::double_declaration::{Answers, CALLS, fields, has, records};
use super::helpers::{self, CALL_LOG};
use crate::model::{Argument, LOGGED, Piece, Recipe, ResultShape, Template, TraitBound, Type};

impl RecipeBuilder<'_> {
    /// A method whose answers cannot be built has none, so only the inputs that call it are lost.
    pub(super) fn double(
        &mut self,
        double: &[TraitBound],
        context: BuildContext,
    ) -> Option<Recipe> {
        let of = self.speller.double(double)?;
        let is_given_away = !context.is_lent && context.answers == 0;
        let context = context.of_answers()?;
        let list = if has(double, "Clone") {
            "$(sync::Arc)::new($(sync::Mutex)::new($$))"
        } else {
            "$(sync::Mutex)::new($$)"
        };
        let mut whole =
            self.application(Form::of(Template::default(), Vec::new()), context).ok()?;
        let mut given = Vec::new();
        let all = fields(double, self.speller.catalogue);
        for Answers { field, ty } in &all {
            let Some(answers) = self.answers(field, ty, context) else { continue };
            given.push(Template::new(
                &format!("$$: {list}"),
                &[&Template::name(field), &Piece::Value(given.len()).into()],
            ));
            whole.arguments.push(answers);
        }
        let records = records(double, self.speller.catalogue);
        let has_more = given.len() < all.len() || (records && !is_given_away);
        if records && is_given_away {
            let slot = Slot::new("log", Type::shared(helpers::named(CALL_LOG)), false);
            let mut log = self
                .application(Form::of(Template::default(), vec![slot]), context)
                .ok()?
                .arguments
                .pop()?;
            log.recipe.referent_mut()?.after = Some(ResultShape::lines(LOGGED));
            given.push(Template::new(&format!("{CALLS}: @{}.0.clone()", given.len()), &[]));
            whole.arguments.push(log);
        }
        whole.template = Piece::Answers { of, has_more, fields: given }.into();
        Some(Recipe::AnyOf(vec![whole]))
    }

    /// A short list of answers.
    pub(super) fn answers(
        &mut self,
        name: &str,
        ty: &Type,
        context: BuildContext,
    ) -> Option<Argument> {
        const MOST_ANSWERS: usize = 8;
        let slot = Slot::new(name, Type::from_std("vec::Vec", vec![ty.clone()]), false);
        let slot = Slot { is_static: true, ..slot };
        let mut list = self
            .application(Form::of(Template::default(), vec![slot]), context)
            .ok()?
            .arguments
            .pop()?;
        if let Recipe::Vec(_, most) = &mut list.recipe {
            *most = MOST_ANSWERS.min(*most);
        }
        Some(list)
    }
}
