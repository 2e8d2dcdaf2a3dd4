//! The calls of an exploration, with the values of their arguments.

use sbst_search::Value;

use crate::codegen;
use crate::model::{ArgumentSource, ExploredArgument, ExploredCall, Recipe, TypeRecipes};
use crate::plan::Way;

pub fn explored_call(
    Way { application, name, sets, found }: &Way,
    recipes: &TypeRecipes,
) -> ExploredCall {
    let each = application.arguments.iter().zip(sets).enumerate();
    let arguments = each.map(|(at, (argument, set))| {
        let text = |value: &Value| codegen::value_text(recipes, &argument.recipe, value);
        let found = found.iter().map(|row| &row.items()[at]);
        let mut searched: Vec<_> =
            found.filter(|one| !set.values.contains(one)).map(text).collect();
        searched.sort_by_key(|text| (text.len(), text.clone()));
        searched.dedup();
        ExploredArgument {
            name: argument.name.clone(),
            source: set.source,
            values: set.values.iter().map(text).collect(),
            searched,
            whole: match argument.recipe {
                Recipe::Int(ty, _)
                    if set.source == ArgumentSource::Type && ty.bits <= u16::BITS =>
                {
                    Some(ty.name)
                }
                _ => None,
            },
        }
    });
    ExploredCall { name: name.clone(), arguments: arguments.collect() }
}
