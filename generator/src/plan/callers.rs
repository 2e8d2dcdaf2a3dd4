//! Finds the functions in which a change may show. It goes by names, and a wrong guess only costs time.

use std::collections::BTreeSet;

use super::select::Candidate;
use crate::analysis::{Catalogue, Diff};
use crate::model::{Function, FunctionIndex, Owner, Type};

pub struct Callers<'a> {
    catalogue: &'a Catalogue,
    diff: &'a Diff,
    /// The words in each function.
    words: Vec<BTreeSet<&'a str>>,
    /// The names of the crate's statics.
    statics: BTreeSet<&'a str>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

impl<'a> Callers<'a> {
    pub fn new(&Candidate { catalogue, sources, .. }: &Candidate<'a>, diff: &'a Diff) -> Self {
        let code = catalogue.functions.iter().map(|it| sources.code_of(it).unwrap_or_default());
        let declarations = sources.files.values().flat_map(|file| {
            file.text.split(" static ").skip(1).chain(file.text.split("\nstatic ").skip(1))
        });
        let statics =
            declarations.filter_map(|rest| words(rest).find(|word| !["mut", "ref"].contains(word)));
        Self {
            catalogue,
            diff,
            words: code.map(|text| words(text).collect()).collect(),
            statics: statics.filter(|name| name.starts_with(char::is_uppercase)).collect(),
        }
    }

    /// The functions that have the name of one in them.
    pub fn by_name(&self, at: usize) -> Vec<usize> {
        let function = &self.catalogue.functions[at];
        let mut names = self.diff.aliases(&function.name);
        // An operator, `?` or `{}` calls a trait's method without its name.
        if matches!(function.owner, Owner::TraitImpl { .. }) {
            names.extend(self.catalogue.owner_of(function).map(|ty| ty.path.name()));
        }
        self.all(|caller, _| !self.words[caller].is_disjoint(&names))
    }

    /// The functions that have changed, all that call those, and all that can see what any of them leaves behind.
    pub fn reaching_a_change(&self) -> BTreeSet<FunctionIndex> {
        let mut pending = self.all(|_, it| self.diff.touches(&it.place, &it.name));
        let (mut reaching, mut implementors) = (BTreeSet::new(), BTreeSet::new());
        while let Some(at) = pending.pop() {
            if !reaching.insert(at) {
                continue;
            }
            pending.extend(self.by_name(at));
            // Such a method may be called on a field, where neither it nor its type is named.
            if let Owner::TraitImpl { on, .. } = &self.catalogue.functions[at].owner {
                let new = on.names().into_iter().filter(|name| implementors.insert(name.clone()));
                let holders = self.holders(new.collect());
                pending.extend(
                    self.all(|_, it| it.parameters.iter().any(|it| has_any(&it.ty, &holders))),
                );
            }
        }
        let states = self.holders(reaching.iter().flat_map(|&at| self.left_behind(at)).collect());
        let used = reaching.iter().flat_map(|&at| self.words[at].intersection(&self.statics));
        let statics = BTreeSet::from_iter(used.copied());
        reaching.extend(self.all(|at, function| {
            function.parameters.iter().any(|it| has_any(&it.ty, &states))
                || !self.words[at].is_disjoint(&statics)
        }));
        reaching.into_iter().map(FunctionIndex).collect()
    }

    fn all(&self, is_wanted: impl Fn(usize, &Function) -> bool) -> Vec<usize> {
        let functions = self.catalogue.functions.iter().enumerate();
        functions.filter(|(at, function)| is_wanted(*at, function)).map(|(at, _)| at).collect()
    }

    /// The types with private fields that a function gives, or may change.
    fn left_behind(&self, at: usize) -> Vec<String> {
        let function = &self.catalogue.functions[at];
        let is_a_cell = |ty: &Type| {
            let ends = ["Cell", "Mutex", "RwLock", "Lock"];
            ty.standard().is_some_and(|(name, _)| {
                name.starts_with("Atomic") || ends.iter().any(|it| name.ends_with(it))
            })
        };
        let fields = |name: &str| {
            self.catalogue
                .types
                .get(name)
                .into_iter()
                .flat_map(|it| &it.variants)
                .flat_map(|it| &it.fields)
        };
        let changed = function.parameters.iter().map(|it| &it.ty).filter(|ty| {
            matches!(ty, Type::Reference { mutable: true, .. })
                || ty.names().iter().any(|name| fields(name).any(|it| it.ty.any(is_a_cell)))
        });
        let mut names = Vec::from_iter(changed.chain([&function.output]).flat_map(Type::names));
        names.retain(|name| fields(name).any(|it| !it.visibility.includes(None)));
        names
    }

    /// Those of these types that are the crate's own, and all that have one of those in a field.
    fn holders(&self, mut names: BTreeSet<String>) -> BTreeSet<String> {
        names.retain(|name| self.catalogue.types.contains_key(name));
        loop {
            let others = self.catalogue.types.iter().filter(|(name, _)| !names.contains(*name));
            let holding = others.filter(|(_, own)| {
                own.variants.iter().flat_map(|it| &it.fields).any(|it| has_any(&it.ty, &names))
            });
            let new = Vec::from_iter(holding.map(|(name, _)| name.clone()));
            if new.is_empty() {
                return names;
            }
            names.extend(new);
        }
    }
}

fn has_any(ty: &Type, names: &BTreeSet<String>) -> bool {
    !names.is_empty()
        && ty.any(|part| matches!(part, Type::Named { name, .. } if names.contains(name)))
}
