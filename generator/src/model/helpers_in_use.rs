//! Finds the helpers that the parts of a plan name.

use std::collections::BTreeMap;

use super::call::Variation;
use super::recipe::{Application, Recipe};
use super::template::{Helper, HelperId, Piece, Template};

#[derive(Default)]
pub struct HelpersInUse(pub BTreeMap<HelperId, Helper>);

impl HelpersInUse {
    pub fn add_variation(&mut self, variation: &Variation) {
        variation.result_type.iter().for_each(|ty| self.add_template(ty));
        self.add_application(&variation.application)
    }

    pub fn add_application(&mut self, application: &Application) {
        for argument in &application.arguments {
            argument.spelled.iter().for_each(|ty| self.add_template(ty));
            self.add_recipe(&argument.recipe);
        }
        self.add_template(&application.template)
    }

    pub fn add_template(&mut self, template: &Template) {
        for piece in &template.0 {
            match piece {
                Piece::Helper(helper) if self.0.insert(helper.id(), helper.clone()).is_none() => {
                    self.add_template(&helper.declaration)
                }
                Piece::Either { in_harness, .. } => self.add_template(in_harness),
                Piece::Switch(_, parts) => parts.iter().for_each(|it| self.add_template(it)),
                Piece::Answers { of, fields, .. } => {
                    fields.iter().chain([of]).for_each(|it| self.add_template(it))
                }
                _ => {}
            }
        }
    }

    fn add_recipe(&mut self, recipe: &Recipe) {
        match recipe {
            Recipe::Vec(inner, _) | Recipe::Array(inner, _) | Recipe::Option(inner) => {
                self.add_recipe(inner)
            }
            Recipe::Tuple(fields) => fields.iter().for_each(|field| self.add_recipe(field)),
            Recipe::Reference(to) => {
                to.owner_type.iter().for_each(|ty| self.add_template(ty));
                self.add_recipe(&to.owner)
            }
            Recipe::Typed(ty, inner) => {
                self.add_template(ty);
                self.add_recipe(inner)
            }
            Recipe::Closure(parameters, bodies) => {
                parameters.iter().for_each(|ty| self.add_template(ty));
                self.add_recipe(bodies)
            }
            Recipe::AnyOf(options) => options.iter().for_each(|it| self.add_application(it)),
            _ => {}
        }
    }
}
