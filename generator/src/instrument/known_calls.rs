//! What the macro cannot see of the functions that the crate calls: their siblings, and which
//! arguments could be exchanged.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{DependencyMethod, dependency_methods};
use crate::model::{Function, ItemPath, Owner, Parameter, Type};
use crate::plan::Planner;
use crate::project::Unit;

/// For each name, its entry in the attribute's `calls(…)`.
pub struct KnownCalls(BTreeMap<String, String>);

impl KnownCalls {
    pub fn of(unit: &Unit, Planner { catalogue, sources, .. }: Planner) -> Self {
        let mut by_name = BTreeMap::<&str, Vec<&Function>>::new();
        let mut by_type = BTreeMap::<String, Vec<&Function>>::new();
        for function in catalogue.functions.iter().filter(|it| !implements_a_standard_trait(it)) {
            by_name.entry(&function.name).or_default().push(function);
            if let Owner::Inherent(on) = &function.owner {
                by_type.entry(on.to_string()).or_default().push(function);
            }
        }
        let entry = |(name, functions): (&str, Vec<&Function>)| {
            let facts = match functions[..] {
                [only] if !only.is_unsafe && !only.is_async => {
                    let members = only.self_type().and_then(|on| by_type.get(&on.to_string()));
                    facts(only, members.map_or(&[], Vec::as_slice))
                }
                // The macro could not tell which of them is called.
                _ => "none 0 () ()".into(),
            };
            (name.to_owned(), facts)
        };
        let mut all = of_dependencies(&dependency_methods(unit, sources));
        all.extend(by_name.into_iter().map(entry));
        for (name, facts) in &mut all {
            *facts = format!("{} {facts},", ItemPath::identifier(name));
        }
        Self(all)
    }

    /// The entries of the functions that some code may call.
    pub fn named_in(&self, code: &str) -> String {
        let words = code.split(|it: char| !it.is_alphanumeric() && it != '_');
        BTreeSet::from_iter(words.filter_map(|word| self.0.get(word)))
            .into_iter()
            .cloned()
            .collect()
    }
}

/// The facts of each method that has a sibling, unless two types disagree on them.
fn of_dependencies(methods: &[DependencyMethod]) -> BTreeMap<String, String> {
    let mut by_name = BTreeMap::<&String, BTreeSet<Option<String>>>::new();
    for method @ DependencyMethod { name, receiver, arguments, .. } in methods {
        let sibling = methods.iter().find(|it| {
            (&it.on, &it.signature) == (&method.on, &method.signature)
                && differ_in_one_word(name, &it.name)
        });
        let facts = sibling.map(|it| format!("{receiver} {arguments} ({}) ()", it.name));
        by_name.entry(name).or_default().insert(facts);
    }
    let agreed = by_name.into_iter().filter(|(_, all)| all.len() == 1);
    agreed.filter_map(|(name, mut only)| Some((name.clone(), only.pop_first()??))).collect()
}

/// Such a method has the siblings that the standard library's has.
fn implements_a_standard_trait(function: &Function) -> bool {
    matches!(&function.owner, Owner::TraitImpl { of, .. } if of.standard().is_some())
}

fn facts(function: &Function, members: &[&Function]) -> String {
    let (receiver, parameters) = match &function.parameters[..] {
        [Parameter { name, ty, .. }, rest @ ..] if name == "self" => match ty {
            Type::Reference { mutable: true, .. } => ("mutable", rest),
            Type::Reference { .. } => ("shared", rest),
            _ => ("owned", rest),
        },
        all => ("none", all),
    };
    let sibling = members.iter().find(|it| receiver != "none" && are_siblings(function, it));
    let sibling = sibling.map(|it| ItemPath::identifier(&it.name)).unwrap_or_default();
    let alike = parameters.windows(2).enumerate().filter(|(_, pair)| pair[0].ty == pair[1].ty);
    let alike: String = alike.map(|(at, _)| format!("{at},")).collect();
    format!("{receiver} {} ({sibling}) ({alike})", parameters.len())
}

fn are_siblings(a: &Function, b: &Function) -> bool {
    a.parameters.iter().map(|it| &it.ty).eq(b.parameters.iter().map(|it| &it.ty))
        && a.output == b.output
        && !a.output.any(|part| matches!(part, Type::Impl(_)))
        && a.visibility == b.visibility
        && a.own_generics + b.own_generics == 0
        && !(b.is_unsafe || b.is_async)
        && differ_in_one_word(&a.name, &b.name)
}

fn differ_in_one_word(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| Vec::from_iter(name.split('_')));
    a.len() > 1 && a.len() == b.len() && a.iter().zip(&b).filter(|(a, b)| a != b).count() == 1
}

#[test]
fn the_names_of_siblings_share_all_words_but_one() {
    assert!(differ_in_one_word("pad_left", "pad_right"));
    assert!(!differ_in_one_word("width", "height"));
    assert!(!differ_in_one_word("pad_left", "pad_left"));
    assert!(!differ_in_one_word("pad_left", "pad_left_with"));
}
