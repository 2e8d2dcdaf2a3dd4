//! The calls that come after environment variables or the current folder have been set.

use super::builder::{BuildContext, DEEPEST, RecipeBuilder};
use super::calling::{Form, Slot};
use super::standard;
use crate::model::{
    Application, Argument, Extract, Function, Piece, Recipe, Template, Type, Variation,
};

const MOST_VARIABLES: usize = 8;

impl RecipeBuilder<'_> {
    /// The `usual` call after those are set, if the function may depend on them.
    pub(super) fn with_variables(
        &mut self,
        usual: &Variation,
        function: &Function,
    ) -> Option<Variation> {
        let used = &self.speller.catalogue.variables;
        let context = BuildContext::preparing(DEEPEST, self.max_length);
        let mut ways = Vec::new();
        if used.in_current_folder.has(function) {
            ways.extend(self.in_a_temp_path(
                "$(env::set_current_dir)(@0.path())",
                &[Extract::Ok(true)],
                context,
            ));
        }
        if used.readers.has(function) {
            let set = Piece::SetVariable.into();
            let text = |name| Slot::new(name, Type::shared(Type::Str), false);
            let known = used.names.iter().map(|name| {
                let template =
                    Template::new("$$($$, $0)", &[&set, &Template::text(format!("{name:?}"))]);
                Form::of(
                    template,
                    vec![text(if standard::names_a_path(name) { "path" } else { "value" })],
                )
            });
            let any =
                Form::of(Template::new("$$($0, $1)", &[&set]), vec![text("name"), text("value")]);
            ways.extend(known.chain([any]).filter_map(|form| self.application(form, context).ok()));
        }
        (!ways.is_empty()).then_some(())?;
        let list = Recipe::Vec(Box::new(Recipe::AnyOf(ways)), MOST_VARIABLES);
        let ty = Type::from_std("vec::Vec", vec![Type::UNIT]);
        let spelled = self.speller.lasting(&ty);
        let variables =
            Argument { is_set_up: true, spelled, ..Argument::new("variables", ty, list) };
        let Application { template, arguments, .. } = &usual.application;
        let application = Application {
            template: template.shifted(),
            arguments: [&[variables], &arguments[..]].concat(),
            ..usual.application.clone()
        };
        Some(Variation { application, ..usual.clone() })
    }
}
