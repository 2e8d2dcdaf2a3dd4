//! What each file held at the base and holds now.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::Result;

use super::items::{SourceItem, items};
use super::{is_rust, module_name};
use crate::analysis::syntax::Cfg;
use crate::model::OutOfScope;
use crate::project::OldFiles;
use crate::util;

/// A file at the base and now.
pub struct Versions {
    pub is_changed: bool,
    pub old: Vec<SourceItem>,
    pub new: Vec<SourceItem>,
    /// The present lines of each edit that is not only of layout or comments.
    pub edits: Vec<RangeInclusive<usize>>,
}

impl Versions {
    /// The compiled items that are new, and those that are gone. A path through a module that has
    /// one of the new `names` is the same path.
    pub fn differences(&self, names: &BTreeMap<&str, &str>) -> [Vec<&SourceItem>; 2] {
        let key = |item: &SourceItem| (item.module.clone(), item.code.clone());
        let respelled = |item: &SourceItem| {
            let mut words: Vec<_> = item.code.split(' ').collect();
            for at in 0..words.len() {
                let is_module =
                    words[at + 1..].starts_with(&[":", ":"]) || words[..at].ends_with(&["mod"]);
                words[at] = names.get(words[at]).filter(|_| is_module).unwrap_or(&words[at]);
            }
            (item.module.clone(), words.join(" "))
        };
        let [old, new] =
            [&self.old, &self.new].map(|all| all.iter().filter(|one| one.is_compiled()));
        let before: BTreeSet<_> =
            old.clone().flat_map(|item| [key(item), respelled(item)]).collect();
        let after: BTreeSet<_> = new.clone().map(key).collect();
        [
            new.filter(|item| !before.contains(&key(item))).collect(),
            old.filter(|item| !after.contains(&key(item)) && !after.contains(&respelled(item)))
                .collect(),
        ]
    }

    pub fn has_other_code(&self, path: &Path) -> bool {
        let code = |items: &[SourceItem]| -> Vec<_> {
            items
                .iter()
                .map(|item| (item.code.clone(), item.condition.clone(), item.inactive.clone()))
                .collect()
        };
        self.is_changed && (!is_rust(path) || code(&self.old) != code(&self.new))
    }

    /// The changes that `cfg` keeps out of this build.
    pub fn inactive_changes(&self, path: &Path) -> Vec<OutOfScope> {
        let changes = self
            .new
            .iter()
            .filter(|item| self.is_changed && !item.is_import())
            .filter_map(|item| {
                let earlier = || {
                    self.old.iter().filter(|old| old.names == item.names && old.owner == item.owner)
                };
                let is_same = |old: &SourceItem| {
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
                        "the change is under `cfg({condition})`, which is off in this build"
                    ),
                })
            });
        changes.collect()
    }
}

/// Finds what a file held at the base, under whichever name.
pub struct History<'a> {
    files: &'a OldFiles,
    deleted: Vec<&'a Path>,
    texts: BTreeMap<&'a Path, Vec<u8>>,
    /// The deleted files that live on, each with its new path.
    pub moved: BTreeMap<&'a Path, &'a Path>,
}

impl<'a> History<'a> {
    pub fn new(files: &'a OldFiles) -> Self {
        let deleted = files.iter().filter(|(path, old)| old.is_some() && !path.exists());
        Self {
            files,
            deleted: deleted.map(|(path, _)| path.as_path()).collect(),
            texts: BTreeMap::new(),
            moved: BTreeMap::new(),
        }
    }

    /// The new name of each module whose file has moved.
    pub fn module_names(&self) -> BTreeMap<&'a str, &'a str> {
        self.moved.iter().map(|(old, new)| (module_name(old), module_name(new))).collect()
    }

    fn old_text(&mut self, path: &'a Path) -> Result<Vec<u8>> {
        if let Some(Some(blob)) = self.files.get(path).filter(|_| !self.texts.contains_key(path)) {
            self.texts.insert(path, blob.read()?);
        }
        Ok(self.texts.get(path).cloned().unwrap_or_default())
    }

    pub fn versions(&mut self, path: &Path, cfg: &Cfg) -> Result<Versions> {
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
            None => {
                return Ok(Versions {
                    is_changed: false,
                    old: new.clone(),
                    new,
                    edits: Vec::new(),
                });
            }
            Some((path, Some(_))) => self.old_text(path)?,
            Some((path, None)) => self.origin(path, &now)?,
        };
        Ok(Versions {
            is_changed: before != now,
            old: read(&before),
            new,
            edits: edits(&before, &now),
        })
    }

    /// The text of the deleted file that has the most of a new file's lines.
    fn origin(&mut self, path: &'a Path, now: &[u8]) -> Result<Vec<u8>> {
        fn lines(text: &[u8]) -> BTreeSet<&[u8]> {
            text.split(|&byte| byte == b'\n')
                .map(<[u8]>::trim_ascii)
                .filter(|line| line.len() > 1)
                .collect()
        }
        let own = lines(now);
        let mut best = (0, None);
        for old in self.deleted.clone() {
            if old.file_name() == path.file_name() || (is_rust(old) && is_rust(path)) {
                let shared = lines(&self.old_text(old)?).intersection(&own).count();
                best = best.max((shared, Some(old)));
            }
        }
        let Some(old) = best.1.filter(|_| best.0 > 0) else { return Ok(Vec::new()) };
        self.moved.insert(old, path);
        self.old_text(old)
    }
}

fn edits(before: &[u8], now: &[u8]) -> Vec<RangeInclusive<usize>> {
    let code = |bytes| -> (Vec<usize>, Vec<String>) {
        let text = String::from_utf8_lossy(bytes);
        let lines = (1..).zip(text.lines().map(|line| line.split_whitespace().collect::<String>()));
        lines.filter(|(_, line)| !line.is_empty() && !line.starts_with("//")).unzip()
    };
    let ((_, old), (numbers, new)) = (code(before), code(now));
    let edits = similar::capture_diff_slices(similar::Algorithm::Patience, &old, &new);
    let edited =
        edits.iter().filter(|it| it.tag() != similar::DiffTag::Equal).map(|it| it.new_range());
    // Lines that are only removed count as an edit of the next one.
    edited
        .filter_map(|at| Some(*numbers.get(at.start)?..=numbers[at.end.max(at.start + 1) - 1]))
        .collect()
}
