//! The code that has changed since a revision, and all that depends on it.
//!
//! Items are compared, and not lines. So a moved file, a new layout or a comment is no change.

mod cfg;
mod git;
mod items;
mod outside;
mod users;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use cfg::Cfg;
pub use git::Base;
use git::OldFiles;
use items::{Item, Kind, items};
use users::{Graph, Located};

use super::Place;
use crate::project::{Invocation, Project, Unit};
use crate::util;

#[derive(Clone, Default)]
pub struct Diff {
    /// The items that have changed or depend on a change, by the real path of their file.
    affected: BTreeMap<PathBuf, Vec<Item>>,
    aliases: BTreeMap<String, BTreeSet<String>>,
    pub out_of_scope: Vec<OutOfScope>,
}

/// Changed code that the run does not look at.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct OutOfScope {
    pub file: PathBuf,
    /// There is none where the whole file is meant.
    pub line: Option<usize>,
    pub name: Option<String>,
    pub reason: String,
}

impl std::fmt::Display for OutOfScope {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        let name = self.name.as_ref().map(|name| format!(": {name}")).unwrap_or_default();
        write!(f, "{}{line}{name}: {}", self.file.display(), self.reason)
    }
}

/// git knows a file by the path that has no symbolic link in it.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| util::normalise(path))
}

fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "rs")
}

impl Diff {
    pub fn since(base: &Base, project: &Project, units: &[&Unit]) -> Result<Self> {
        let (mut files, target) = (base.old_files()?, real(&project.target_folder));
        files.retain(|path, _| !path.starts_with(&target));
        let inputs = |invocation: &Invocation| -> BTreeSet<_> {
            invocation.inputs.iter().map(|input| real(input)).collect()
        };
        let own: BTreeSet<_> = units.iter().flat_map(|unit| inputs(&unit.invocation)).collect();
        let dependencies =
            units.iter().flat_map(|unit| &unit.dependencies).map(|(_, invocation)| invocation);
        let changed_dependencies =
            dependencies.filter(|one| inputs(one).iter().any(|input| files.contains_key(input)));
        let (mut compiled, mut history) = (BTreeMap::new(), History::new(&files));
        for invocation in units.iter().map(|unit| &unit.invocation).chain(changed_dependencies) {
            let cfg = Cfg::of(invocation)?;
            for path in inputs(invocation) {
                if !compiled.contains_key(&path) {
                    compiled.insert(path.clone(), history.versions(&path, &cfg)?);
                }
            }
        }
        let mut diff = Self::following(&compiled);
        for (path, old) in &files {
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
            .retain(|one| !history.moved.iter().any(|path| util::shown_path(path) == one.file));
        for (path, file) in compiled.iter().filter(|(path, _)| own.contains(*path)) {
            diff.out_of_scope.extend(file.inactive_changes(path));
        }
        Ok(diff)
    }

    fn following(files: &BTreeMap<PathBuf, Versions>) -> Self {
        let (mut all, mut changed, mut gone) = (Vec::new(), Vec::new(), Vec::new());
        let changed_files: Vec<_> =
            files.iter().filter(|(_, file)| file.is_changed).map(|(path, _)| path).collect();
        for (file, Versions { old, new, .. }) in files {
            let is_compiled = |item: &&Item| item.condition.is_none();
            let keys = |items: &'_ [Item]| -> BTreeSet<_> {
                items
                    .iter()
                    .filter(|item| is_compiled(item))
                    .map(|item| (item.module.clone(), item.code.clone()))
                    .collect()
            };
            let (before, after) = (keys(old), keys(new));
            for item in new.iter().filter(is_compiled) {
                let located = Located { file, item };
                let is_new = !before.contains(&(item.module.clone(), item.code.clone()));
                changed.extend(
                    (is_new || changed_files.iter().any(|path| located.includes(path)))
                        .then_some(all.len()),
                );
                all.push(located);
            }
            for item in old
                .iter()
                .filter(is_compiled)
                .filter(|item| !after.contains(&(item.module.clone(), item.code.clone())))
            {
                let is_edited = new
                    .iter()
                    .filter(is_compiled)
                    .any(|one| (&one.names, &one.owner) == (&item.names, &item.owner));
                // Without a trait's method, its callers get the default one.
                let kind =
                    if item.implements_a_trait && !is_edited { Kind::Type } else { item.kind };
                gone.push((file, Item { kind, ..item.clone() }));
            }
        }
        let removed: Vec<_> = gone.iter().map(|(file, item)| Located { file, item }).collect();
        let graph = Graph::new(all);
        let mut diff = Self { aliases: graph.aliases(), ..Self::default() };
        for Located { file, item } in
            graph.affected(changed, &removed).into_iter().map(|at| graph.items[at])
        {
            if !item.is_import() && item.kind != Kind::Module {
                diff.affected.entry(file.into()).or_default().push(item.clone());
            }
        }
        diff
    }

    /// Whether the function of this name at a place has changed, or depends on a change.
    pub fn touches(&self, place: &Place, name: &str) -> bool {
        self.affected.get(&real(&place.file)).into_iter().flatten().any(|item| {
            // Another function may start on the same line.
            let is_another = item.is_function()
                && item.mentions.iter().all(|one| one.name.trim_start_matches("r#") != name);
            item.lines().contains(&place.line) && !is_another
        })
    }

    /// A name, and those of the macros, tables and imports through which code can reach it.
    pub fn aliases<'a>(&'a self, name: &'a str) -> BTreeSet<&'a str> {
        let (mut names, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            if names.insert(name) {
                pending.extend(self.aliases.get(name).into_iter().flatten().map(String::as_str));
            }
        }
        names
    }
}

/// A file at the base and now.
struct Versions {
    is_changed: bool,
    old: Vec<Item>,
    new: Vec<Item>,
}

impl Versions {
    fn has_other_code(&self, path: &Path) -> bool {
        let code = |items: &[Item]| -> Vec<_> {
            items
                .iter()
                .map(|item| (item.code.clone(), item.condition.clone(), item.inactive.clone()))
                .collect()
        };
        self.is_changed && (!is_rust(path) || code(&self.old) != code(&self.new))
    }

    /// The changes that `cfg` keeps out of this build.
    fn inactive_changes(&self, path: &Path) -> Vec<OutOfScope> {
        let changes = self.new.iter().filter(|_| self.is_changed).filter_map(|item| {
            let earlier =
                || self.old.iter().filter(|old| old.names == item.names && old.owner == item.owner);
            let is_same = |old: &Item| {
                (&old.code, &old.inactive, &old.condition)
                    == (&item.code, &item.inactive, &item.condition)
            };
            let condition = match &item.condition {
                Some(condition) => (!earlier().any(is_same)).then_some(condition)?,
                None => {
                    &item
                        .inactive
                        .iter()
                        .find(|part| earlier().all(|old| !old.inactive.contains(part)))?
                        .0
                }
            };
            Some(OutOfScope {
                file: util::shown_path(path),
                line: Some(item.first_line),
                name: item.names.first().cloned(),
                reason: format!(
                    "the change is under `cfg({})`, which is off in this build",
                    condition.replace(" (", "(").replace(" ,", ",")
                ),
            })
        });
        changes.collect()
    }
}

/// Finds what a file held at the base, under whichever name.
struct History<'a> {
    files: &'a OldFiles,
    deleted: Vec<&'a Path>,
    texts: BTreeMap<&'a Path, Vec<u8>>,
    /// The deleted files that live on under another name.
    moved: BTreeSet<&'a Path>,
}

impl<'a> History<'a> {
    fn new(files: &'a OldFiles) -> Self {
        let deleted = files.iter().filter(|(path, old)| old.is_some() && !path.exists());
        Self {
            files,
            deleted: deleted.map(|(path, _)| path.as_path()).collect(),
            texts: BTreeMap::new(),
            moved: BTreeSet::new(),
        }
    }

    fn old_text(&mut self, path: &'a Path) -> Result<Vec<u8>> {
        if let Some(Some(blob)) = self.files.get(path).filter(|_| !self.texts.contains_key(path)) {
            self.texts.insert(path, blob.read()?);
        }
        Ok(self.texts.get(path).cloned().unwrap_or_default())
    }

    fn versions(&mut self, path: &Path, cfg: &Cfg) -> Result<Versions> {
        let read = |bytes: &[u8]| {
            let text = String::from_utf8_lossy(bytes);
            // A file of items may have any name, for `include!` or `#[path]`.
            if is_rust(path) || syn::parse_file(&text).is_ok() {
                items(&text, cfg)
            } else {
                Vec::new()
            }
        };
        let now = std::fs::read(path).unwrap_or_default();
        let new = read(&now);
        let before = match self.files.get_key_value(path) {
            None => return Ok(Versions { is_changed: false, old: new.clone(), new }),
            Some((path, Some(_))) => self.old_text(path)?,
            Some((_, None)) => self.origin(path, &now)?,
        };
        Ok(Versions { is_changed: before != now, old: read(&before), new })
    }

    /// The text of the deleted file that has the most of a new file's lines.
    fn origin(&mut self, path: &Path, now: &[u8]) -> Result<Vec<u8>> {
        fn lines(text: &[u8]) -> BTreeSet<&[u8]> {
            text.split(|&byte| byte == b'\n')
                .map(<[u8]>::trim_ascii)
                .filter(|line| line.len() > 1)
                .collect()
        }
        let (own, mut best) = (lines(now), (0, None));
        for old in self.deleted.clone() {
            if old.file_name() == path.file_name() || (is_rust(old) && is_rust(path)) {
                let shared = lines(&self.old_text(old)?).intersection(&own).count();
                best = best.max((shared, Some(old)));
            }
        }
        let Some(old) = best.1.filter(|_| best.0 > 0) else { return Ok(Vec::new()) };
        self.moved.insert(old);
        self.old_text(old)
    }
}
