//! Works out which files of formats 1 and 2 go into which file of format 3.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::merge::{Merger, Obstacle};
use crate::existing::generated::{Header, header, index};
use crate::existing::{self, Contents, GeneratedFile, GeneratedFiles, Subjects};
use crate::files::placement::Placement;
use crate::project::{self, Unit, rustfmt};
use crate::util;

/// The files that stay as they are, each with the reason.
pub type Staying = BTreeMap<PathBuf, Obstacle>;

/// The generated files as they would be.
pub struct Plan {
    pub generated: GeneratedFiles,
    pub groups: BTreeMap<PathBuf, Group>,
}

/// What goes into one file.
#[derive(Default)]
pub struct Group {
    /// The files of single functions, in the order of the source.
    pub sources: Vec<PathBuf>,
    /// The file of format 3 that they are added to, by its path on the disk.
    pub host: Option<PathBuf>,
}

pub struct Planner<'a> {
    pub unit: &'a Unit,
    pub subjects: &'a Subjects,
    pub on_disk: &'a GeneratedFiles,
}

impl Planner<'_> {
    /// The old files that cannot move, whatever they would be merged with.
    pub fn immovable(&self) -> Staying {
        let indexes: BTreeSet<_> = self.on_disk.files.values().map(|file| &file.index).collect();
        let texts = indexes.into_iter().map(|it| (it, self.on_disk.text(it).unwrap_or_default()));
        let texts: BTreeMap<_, _> = texts.collect();
        let modules = texts.iter().map(|(&index, text)| {
            (index, (index::bare_modules(text), self.named_modules(index, text)))
        });
        let modules: BTreeMap<_, _> = modules.collect();
        let obstacle = |(path, file): (&PathBuf, &GeneratedFile)| {
            let (bare, named) = &modules[&file.index];
            let reason = match index::module_name(path) {
                _ if !Contents::of(&file.original).has_gate_of(self.unit) => {
                    "its `cfg` is not that of this build; give the features that it was made with"
                }
                module if !bare.contains(module) => "its `mod` line has an attribute or a comment",
                module if named.contains(module) => "other code names its module",
                _ => return None,
            };
            Some((path.clone(), reason.into()))
        };
        let old = self.on_disk.files.iter().filter(|(_, file)| file.header.is_of_one_function());
        old.filter_map(obstacle).collect()
    }

    /// The modules of an index that it, or a file beside it, may have a path to.
    fn named_modules(&self, index: &Path, text: &str) -> BTreeSet<String> {
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        let before = text.match_indices("::").map(|(at, _)| &text[..at]);
        let mut named: BTreeSet<_> =
            before.filter_map(|it| it.rsplit(|c| !is_letter(c)).next()).map(String::from).collect();
        let is_root = index == project::api_index(self.unit);
        for module in index::modules(text) {
            let text = self.on_disk.text(&index.with_file_name(format!("{module}.rs")));
            for start in ["super::"].into_iter().chain(is_root.then_some("crate::")) {
                let after = text.iter().flat_map(|text| text.split(start).skip(1));
                named.extend(
                    after.filter_map(|it| it.split(|c| !is_letter(c)).next()).map(String::from),
                );
            }
        }
        named
    }

    /// Moves every old file that is not `staying`, and adds to those any that cannot be merged.
    pub fn plan(&self, staying: &mut Staying) -> Result<Plan> {
        loop {
            let mut plan = self.place(staying);
            let mut texts = BTreeMap::new();
            let known = staying.len();
            for (path, group) in &plan.groups {
                match self.merge(plan.generated.text(path), group) {
                    Ok(text) => drop(texts.insert(path.clone(), text)),
                    Err((source, obstacle)) => drop(staying.insert(source, obstacle)),
                }
            }
            // A file that stays keeps its name, which another may have been given.
            if staying.len() == known {
                self.format(&mut texts, &plan.groups)?;
                self.enter(&mut plan, texts);
                return Ok(plan);
            }
        }
    }

    /// Takes the old files away, and finds each one's group.
    fn place(&self, staying: &Staying) -> Plan {
        let moves = |path: &Path, file: &GeneratedFile| {
            file.header.is_of_one_function() && !staying.contains_key(path)
        };
        let mut generated = self.on_disk.clone();
        generated.discard(moves);
        let mut sources: Vec<_> =
            self.on_disk.files.iter().filter(|(path, file)| moves(path, file)).collect();
        sources.sort_by_cached_key(|(_, GeneratedFile { header, .. })| {
            (self.subjects.rank(&header.label).unwrap_or(usize::MAX), &header.label)
        });
        let mut placement = Placement::new(self.unit, &generated, self.subjects);
        let mut groups = BTreeMap::<_, Group>::new();
        for (path, file) in sources {
            let destination = placement.file_of_function(&file.index, &file.header.label);
            let host = generated.text(&destination).map(|_| destination.clone());
            let group = groups.entry(destination).or_insert(Group { host, ..Group::default() });
            group.sources.push(path.clone());
        }
        // A file was numbered if an old one had its name, which is free now.
        for host in Vec::from_iter(groups.values().filter_map(|group| group.host.clone())) {
            let Some(name) = index::module_name(&host).strip_suffix("_2") else { continue };
            let plain = host.with_file_name(format!("{name}.rs"));
            if generated.revisions.get(&plain) == Some(&None)
                && !groups.contains_key(&plain)
                && generated.relocate(&host, name)
            {
                let group = groups.remove(&host).unwrap_or_default();
                groups.insert(plain, group);
            }
        }
        Plan { generated, groups }
    }

    /// The text of a group's file, or the first of its sources that does not fit.
    fn merge(&self, host: Option<String>, group: &Group) -> Result<String, (PathBuf, Obstacle)> {
        let first = &self.on_disk.files[&group.sources[0]];
        let old = host.unwrap_or_else(|| {
            let subject = self.subjects.subject(&first.header.label);
            let empty = header::with_header(&subject.label(), &existing::gate(self.unit));
            let empty = empty.replace('\n', util::line_ending(&first.original));
            Contents::of(empty).with_everything_listed()
        });
        let mut merger = Merger::new(Contents::of(old), self.subjects);
        for path in &group.sources {
            let GeneratedFile { header, original, .. } = &self.on_disk.files[path];
            merger.add(&header.label, &Contents::of(original)).map_err(|it| (path.clone(), it))?;
        }
        Ok(merger.finish())
    }

    /// Formats each text whose parts were all formatted. Any other keeps their layout.
    fn format(
        &self,
        texts: &mut BTreeMap<PathBuf, String>,
        groups: &BTreeMap<PathBuf, Group>,
    ) -> Result<()> {
        let paths: Vec<_> = groups.values().flat_map(Group::earlier_files).collect();
        let original = |path: &PathBuf| &self.on_disk.files[path].original;
        let originals = paths.iter().map(|path| original(path));
        let mut formatted: Vec<_> = originals.chain(texts.values()).cloned().collect();
        rustfmt::format(&mut formatted, self.unit)?;
        let merged = formatted.split_off(paths.len());
        let formatted: BTreeMap<_, _> = paths.into_iter().zip(formatted).collect();
        for ((path, text), merged) in texts.iter_mut().zip(merged) {
            if groups[path].earlier_files().all(|path| formatted[path] == *original(path)) {
                *text = merged;
            }
        }
        Ok(())
    }

    /// Gives the groups' files their texts, and declares them.
    fn enter(&self, Plan { generated, groups }: &mut Plan, texts: BTreeMap<PathBuf, String>) {
        let mut indexes = BTreeMap::<_, Vec<_>>::new();
        for ((path, group), text) in groups.iter().zip(texts.into_values()) {
            let index = &self.on_disk.files[&group.sources[0]].index;
            indexes.entry(index).or_default().push(index::module_name(path));
            let label =
                self.subjects.subject(&self.on_disk.files[&group.sources[0]].header.label).label();
            let header = Header { label, format: header::FORMAT };
            let file = GeneratedFile { header, index: index.clone(), original: String::new() };
            generated.files.entry(path.clone()).or_insert(file);
            generated.revisions.insert(path.clone(), Some(text));
        }
        for (index, modules) in indexes {
            let text = generated.index_with(index, &modules, "");
            let text = text.replacen(index::TITLE_OF_FORMAT_2, index::TITLE, 1);
            generated.revisions.insert(index.clone(), Some(text));
        }
    }
}

impl Group {
    /// The files on the disk that have the group's tests.
    pub fn earlier_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.sources.iter().chain(&self.host)
    }
}
