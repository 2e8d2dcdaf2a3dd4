//! The code that has changed since a revision, and all that depends on it.
//!
//! Items are compared, and not lines. So a moved file, a new layout or a comment is no change.

mod history;
mod items;
mod outside;
mod users;
mod versions;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::syntax::Cfg;
use crate::model::{OutOfScope, Place};
use crate::project::{Base, Invocation, OldFiles, Project, Unit};
use crate::util::{self, real};
use history::{History, Versions};
use items::{Kind, SourceItem, items};
use users::{Graph, Located};

#[derive(Clone, Default)]
pub struct Diff {
    /// By the real path of their file.
    affected: BTreeMap<PathBuf, Vec<Affected>>,
    aliases: BTreeMap<String, BTreeSet<String>>,
    pub out_of_scope: Vec<OutOfScope>,
}

/// An item that has changed, or depends on a change.
#[derive(Clone)]
struct Affected {
    item: SourceItem,
    /// Where each edit in it starts, or else one that it depends on.
    edits: Vec<Place>,
    /// The kind of the item that those are in.
    origin: Kind,
}

/// Gives the place of a change outside the compiled files, if an item of a file depends on one.
type Outside<'a> = &'a dyn Fn(Located, &[SourceItem]) -> Option<Place>;

fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "rs")
}

fn module_name(file: &Path) -> &str {
    let stem = if file.ends_with("mod.rs") {
        file.parent().and_then(Path::file_name)
    } else {
        file.file_stem()
    };
    stem.and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// The predicate that keeps a module of a file out of the tests of a build, if one does.
pub fn module_condition(text: &str, module: &str, invocation: &Invocation) -> Option<String> {
    let cfg = text.contains("cfg(").then(|| Cfg::of(invocation).ok())??;
    items(text, &cfg)
        .into_iter()
        .find(|item| item.kind == Kind::Module && item.names == [module])?
        .condition
}

impl Diff {
    pub fn since(base: &Base, project: &Project, units: &[&Unit]) -> Result<Self> {
        let mut files = base.old_files()?;
        let target = real(&project.target_folder);
        files.retain(|path, _| !path.starts_with(&target));
        Self::of(&files, project, units, &|_, _| None)
    }

    fn of(files: &OldFiles, project: &Project, units: &[&Unit], outside: Outside) -> Result<Self> {
        let inputs = |invocation: &Invocation| -> BTreeSet<_> {
            invocation.inputs.iter().map(|input| real(input)).collect()
        };
        let own: BTreeSet<_> = units.iter().flat_map(|unit| inputs(&unit.invocation)).collect();
        let dependencies =
            units.iter().flat_map(|unit| &unit.dependencies).map(|(_, invocation)| invocation);
        let changed_dependencies =
            dependencies.filter(|one| inputs(one).iter().any(|input| files.contains_key(input)));
        let mut compiled = BTreeMap::new();
        let mut history = History::new(files);
        for invocation in units.iter().map(|unit| &unit.invocation).chain(changed_dependencies) {
            let cfg = Cfg::of(invocation)?;
            for path in inputs(invocation) {
                if !compiled.contains_key(&path) {
                    compiled.insert(path.clone(), history.versions(&path, &cfg)?);
                }
            }
        }
        let mut diff = Self::following(&compiled, &history.module_names(), outside);
        for (path, old) in files {
            let is_compiled = compiled.get(path).is_some_and(|file| file.is_changed);
            let reason = outside::reason(path, old.is_none(), project, units);
            let reason =
                reason.or_else(|| is_compiled.then(|| "it is part of a dependency".into()));
            if let Some(reason) = reason.filter(|_| !own.contains(path))
                && history.versions(path, &Cfg::default())?.has_other_code(path)
            {
                diff.out_of_scope.push(OutOfScope {
                    file: util::shown_path(path),
                    line: None,
                    name: None,
                    reason,
                });
            }
        }
        diff.out_of_scope
            .retain(|one| !history.moved.keys().any(|path| util::shown_path(path) == one.file));
        for (path, file) in compiled.iter().filter(|(path, _)| own.contains(*path)) {
            diff.out_of_scope.extend(file.inactive_changes(path));
        }
        Ok(diff)
    }

    fn following(
        files: &BTreeMap<PathBuf, Versions>,
        new_names: &BTreeMap<&str, &str>,
        outside: Outside,
    ) -> Self {
        let mut edited = Vec::new();
        let mut gone = Vec::new();
        let changed_files: Vec<_> = files.iter().filter(|(_, file)| file.is_changed).collect();
        for &(file, versions) in &changed_files {
            let [new, old] = versions.differences(new_names);
            for item in old {
                let is_edited =
                    new.iter().any(|one| (&one.names, &one.owner) == (&item.names, &item.owner));
                // Without a trait's method, its callers get the default one.
                let kind =
                    if item.implements_a_trait && !is_edited { Kind::Type } else { item.kind };
                gone.push((file, SourceItem { kind, ..item.clone() }));
            }
            edited.extend(new.into_iter().map(|item| Located { file, item }));
        }
        let all = files.iter().flat_map(|(file, versions)| {
            versions.new.iter().filter(|item| item.is_compiled()).map(|item| Located { file, item })
        });
        let all: Vec<_> = all.collect();
        let is_changed = |one: Located| {
            // A file that has not changed is new to the build if its `mod` is.
            let declares_it = |other: &Located| {
                other.item.kind == Kind::Module
                    && other.item.names == [module_name(one.file)]
                    && one.file.starts_with(other.file.with_file_name(""))
                    && !files[one.file].is_changed
                    && !new_names.values().any(|name| *name == module_name(one.file))
            };
            edited.iter().any(|other| std::ptr::eq(other.item, one.item) || declares_it(other))
                || changed_files.iter().any(|(path, _)| one.includes(path))
        };
        let own_edits = |Located { file, item }: Located| {
            let inside = files[file].edits.iter().filter(|lines| {
                *lines.start() <= item.last_line && item.first_line <= *lines.end()
            });
            let mut lines = Vec::from_iter(inside.map(|lines| item.first_line.max(*lines.start())));
            lines.extend(lines.is_empty().then_some(item.first_line));
            Vec::from_iter(lines.into_iter().map(|line| Place { file: file.into(), line }))
        };
        let changed = all.iter().enumerate().filter_map(|(at, &one)| match is_changed(one) {
            true => Some((at, own_edits(one))),
            false => Some((at, vec![outside(one, &files[one.file].new)?])),
        });
        let changed = BTreeMap::from_iter(changed);
        let removed: Vec<_> = gone.iter().map(|(file, item)| Located { file, item }).collect();
        let graph = Graph::new(all);
        let mut diff = Self { aliases: graph.aliases(), ..Self::default() };
        for (at, origin) in graph.affected(changed.keys().copied().collect(), &removed) {
            let Located { file, item } = graph.items[at];
            let mut edits =
                changed.get(&origin).cloned().unwrap_or_else(|| own_edits(graph.items[origin]));
            edits.truncate(if origin == at { usize::MAX } else { 1 });
            // Of the other items, a macro or a value can hold a function, and a type can derive one.
            if item.is_function() || matches!(item.kind, Kind::Macro | Kind::Value | Kind::Type) {
                diff.affected.entry(file.into()).or_default().push(Affected {
                    item: item.clone(),
                    edits,
                    origin: graph.items[origin].item.kind,
                });
            }
        }
        diff
    }

    /// Whether the function of this name at a place has changed, or depends on a change.
    pub fn touches(&self, place: &Place, name: &str) -> bool {
        !self.edits(place, name).is_empty()
    }

    /// Where each edit in that function starts, or else one that it depends on.
    pub fn edits(&self, place: &Place, name: &str) -> &[Place] {
        let found = self.affected.get(&real(&place.file)).into_iter().flatten().find(
            |Affected { item, .. }| {
                // Another function may start on the same line.
                let is_another = item.is_function()
                    && item.mentions.iter().all(|one| one.name.trim_start_matches("r#") != name);
                item.lines().contains(&place.line) && !is_another
            },
        );
        found.map_or(&[], |it| &it.edits)
    }

    /// Whether a constant or a static of this name has changed, or is computed from what has.
    pub fn touches_a_value(&self, name: &str) -> bool {
        let mut values = self.affected.values().flatten().filter(|it| it.item.kind == Kind::Value);
        values.any(|it| it.origin != Kind::Type && it.item.names == [name])
    }

    /// A name, with the names of the macros, tables and imports through which code can reach it.
    pub fn aliases<'a>(&'a self, name: &'a str) -> BTreeSet<&'a str> {
        let mut names = BTreeSet::new();
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            if names.insert(name) {
                pending.extend(self.aliases.get(name).into_iter().flatten().map(String::as_str));
            }
        }
        names
    }
}
