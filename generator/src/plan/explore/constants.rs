//! The constants in the code of one type, without those of its neighbours in the file.

use std::collections::BTreeSet;

use sbst_search::Constant;

use crate::model::{Function, Owner, Type};
use crate::plan::Planner;

/// Functions and constants that name further ones are followed this far.
const ROUNDS: usize = 4;

/// The constants in a type's methods and in the methods of its fields' types, in the free functions
/// and the `const` items that these name, and the lengths of its arrays.
pub(super) fn of(ty: &Type, Planner { catalogue, sources, .. }: Planner) -> Vec<Constant> {
    let mut found = Vec::new();
    let mut words = BTreeSet::new();
    let mut types = ty.names();
    let fields = catalogue
        .definition(ty)
        .into_iter()
        .flat_map(|own| &own.variants)
        .flat_map(|one| &one.fields);
    for part in fields.map(|field| &field.ty).chain([ty]) {
        types.extend(part.names());
        part.map(&mut |part| {
            match &part {
                Type::Array(_, len) => found.push(Constant::Integer((*len as u128).into())),
                Type::Const(value) => {
                    found.extend(value.parse::<u128>().map(|n| Constant::Integer(n.into())))
                }
                Type::GenericArray(_, len) => words.extend(words_in(len)),
                _ => {}
            }
            part
        });
    }
    let mut lines = BTreeSet::new();
    for _ in 0..ROUNDS {
        let is_wanted = |function: &&Function| match &function.owner {
            Owner::Inherent(on) | Owner::TraitImpl { on, .. } => {
                matches!(on, Type::Named { name, .. } if types.contains(name))
                    && function.name != "fmt"
            }
            Owner::Free(_) | Owner::Trait(_) => words.contains(&function.name),
        };
        for Function { place, name, .. } in catalogue.functions.iter().filter(is_wanted) {
            let spot = sources.function(place, name);
            lines.extend(
                spot.into_iter()
                    .flat_map(|spot| spot.lines.clone())
                    .map(|line| (&place.file, line)),
            );
        }
        for (path, file) in &sources.files {
            for (line, text) in (1..).zip(file.text.lines()) {
                let declared = text.split_once("const ").and_then(|(_, rest)| rest.split_once(':'));
                if lines.contains(&(path, line))
                    || declared.is_some_and(|(name, _)| words.contains(name.trim()))
                {
                    lines.insert((path, line));
                    words.extend(words_in(text.split("//").next().unwrap_or(text)));
                }
            }
        }
    }
    for (path, file) in &sources.files {
        let literals = file.literals.iter().filter(|(line, _)| lines.contains(&(path, *line)));
        found.extend(literals.map(|(_, constant)| constant.clone()));
    }
    found
}

fn words_in(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from)
}
