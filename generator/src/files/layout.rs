//! Gives each function's tests a file.
//!
//! Tests of the public API are modules of the test target `tests/sbst_generated/`. Those of a
//! module's private functions are in `sbst_tests/<module>/` beside its file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Context, Result};
use sbst_search::TargetId;

use super::append::{self, ALLOW_DEPRECATED};
use super::change::FileChange;
use super::declare;
use crate::analysis::{ModuleEnd, Outline};
use crate::codegen::{self, Dialect};
use crate::existing::generated::{authorship, header, index};
use crate::existing::{self, GeneratedFiles, file_name};
use crate::model::{FunctionIndex, ItemPath, Target, TestCase};
use crate::plan::Planner;
use crate::project::{self, Revisions, TEST_MODULE, Unit, rustfmt};
use crate::util;

pub struct Layout<'a> {
    pub unit: &'a Unit,
    pub planner: Planner<'a>,
    pub targets: &'a [Target<'a>],
    pub generated: &'a GeneratedFiles,
    /// Whether other shards write into the same test target.
    pub is_shared: bool,
    /// Each place for tests, with a module for every function that any shard calls.
    folders: BTreeMap<Option<ItemPath>, Folder>,
    modules: BTreeMap<FunctionIndex, String>,
}

/// The files for some tests, none of them written yet.
pub struct Draft {
    pub files: Vec<TestFile>,
    folders: BTreeMap<Option<ItemPath>, Folder>,
    /// The user's source files, with their test modules declared.
    declarations: BTreeMap<PathBuf, String>,
}

#[derive(Clone)]
pub struct TestFile {
    pub target: TargetId,
    pub path: PathBuf,
    /// The new tests as a file of their own, so that they are judged alone.
    pub alone: String,
    /// The file with whatever it had before.
    text: String,
    /// The path of each case's test within its crate, in order.
    pub test_paths: Vec<String>,
}

#[derive(Clone)]
struct Folder {
    index: PathBuf,
    /// The text that a new index starts with.
    opening: String,
    modules: Vec<String>,
}

impl<'a> Layout<'a> {
    /// A shard also knows the functions that it leaves to the `others`, so that all agree on the names.
    pub fn new(
        unit: &'a Unit,
        planner: Planner<'a>,
        targets: &'a [Target<'a>],
        others: Option<&[Target]>,
        generated: &'a GeneratedFiles,
    ) -> Result<Self> {
        let mut layout = Self {
            unit,
            planner,
            targets,
            generated,
            is_shared: others.is_some(),
            folders: BTreeMap::new(),
            modules: BTreeMap::new(),
        };
        let mut everyone: Vec<_> = targets.iter().chain(others.unwrap_or_default()).collect();
        everyone.sort_by_key(|target| target.call.function);
        for target in everyone {
            let home = &target.call.home;
            let mut folder =
                layout.folders.remove(home).map_or_else(|| layout.folder(home.as_ref()), Ok)?;
            let module = layout.module_for(target, &folder);
            folder.modules.push(module.clone());
            layout.folders.insert(home.clone(), folder);
            layout.modules.insert(target.call.function, module);
        }
        Ok(layout)
    }

    /// The cases must be in the order of their targets. Those of the `deprecated` ones allow that.
    pub fn draft(&self, cases: &[TestCase], deprecated: &BTreeSet<TargetId>) -> Result<Draft> {
        let mut files = Vec::new();
        let mut pieces = Vec::new();
        for cases in cases.chunk_by(|a, b| a.target == b.target) {
            let id = cases[0].target;
            let target = &self.targets[id.0];
            let home = &target.call.home;
            let module = &self.modules[&target.call.function];
            let path = self.folders[home].file(module);
            let old = self.generated.text(&path);
            let rendered =
                codegen::render(target, cases, &self.dialect(home.is_some(), old.as_deref()));
            let prefix = home
                .as_ref()
                .map_or_else(ItemPath::default, |home| home.join(TEST_MODULE))
                .join(module);
            let test_paths =
                rendered.test_names.iter().map(|name| prefix.join(name).to_string()).collect();
            let allow = if deprecated.contains(&id) { ALLOW_DEPRECATED } else { "" };
            pieces.push(format!("{}{allow}\n{}", existing::gate(self.unit), rendered.alone));
            pieces.extend(
                old.iter().flat_map(|_| [rendered.imports.clone(), rendered.items.clone()]),
            );
            files.push((
                TestFile {
                    target: id,
                    path,
                    alone: String::new(),
                    text: String::new(),
                    test_paths,
                },
                old,
            ));
        }
        rustfmt::format(&mut pieces, self.unit)?;
        let mut pieces = pieces.into_iter();
        let mut next = || pieces.next().unwrap_or_default();
        for (file, old) in &mut files {
            let alone = header::with_header(&self.targets[file.target.0].entry.label(), &next());
            file.alone = authorship::with_additions("", &alone);
            file.text = match old {
                Some(old) => {
                    let is_deprecated = deprecated.contains(&file.target);
                    let new = append::appended(old, &next(), &next(), is_deprecated);
                    authorship::with_additions(old, &new)
                }
                None => file.alone.clone(),
            };
        }
        Ok(self.assemble(files.into_iter().map(|(file, _)| file).collect()))
    }

    /// Adds what declares the files.
    fn assemble(&self, files: Vec<TestFile>) -> Draft {
        let mut folders = BTreeMap::new();
        for Target { call, .. } in files.iter().map(|file| &self.targets[file.target.0]) {
            let empty = || Folder { modules: Vec::new(), ..self.folders[&call.home].clone() };
            folders
                .entry(call.home.clone())
                .or_insert_with(empty)
                .modules
                .push(self.modules[&call.function].clone());
        }
        Draft { files, declarations: self.declarations(&folders), folders }
    }

    fn folder(&self, home: Option<&ItemPath>) -> Result<Folder> {
        let Some(home) = home else {
            let index = project::api_index(self.unit);
            let mut opening =
                "//! Tests generated by sbst, a module for each function.\n\n".to_owned();
            if self.unit.edition() == "2015" {
                opening += &format!("extern crate {};\n\n", self.unit.crate_name());
            }
            return Ok(Folder { index, opening, modules: Vec::new() });
        };
        let end = self
            .planner
            .module_end(home)
            .with_context(|| format!("cannot find the source of `{home}`"))?;
        let stem = end.file.file_stem().unwrap_or_default().to_string_lossy();
        let name = if home.0.is_empty() { format!("{stem}_rs") } else { home.to_string() };
        let index = match declare::declared_index(&self.planner.sources.files[end.file].text, end) {
            Some(declared) => end.file.with_file_name(declared),
            None => end.file.with_file_name(TEST_MODULE).join(file_name(&name)).join("mod.rs"),
        };
        let opening = "// Tests generated by sbst, a module for each function.\n\n".into();
        Ok(Folder { index, opening, modules: Vec::new() })
    }

    /// The name of the file that has this function's tests, or else the first that is free.
    fn module_for(&self, target: &Target, folder: &Folder) -> String {
        let home = target.call.home.as_ref().map(|home| format!("{home}::")).unwrap_or_default();
        let label = util::printable(&target.entry.label());
        let own = self
            .generated
            .files
            .iter()
            .filter(|(_, file)| file.index == folder.index && file.label == label);
        let own = own.filter(|(path, _)| {
            self.generated.text(path).is_some_and(|text| existing::has_gate_of(&text, self.unit))
        });
        let own = own.filter_map(|(path, _)| Some(path.file_stem()?.to_str()?.to_owned()));
        let is_free = |name: &String| {
            // Another shard may have written it since the generated files was read.
            let is_written = self.generated.text(&folder.file(name)).is_some_and(|text| {
                header::read(&text).is_some_and(|header| header.label == label)
                    && existing::has_gate_of(&text, self.unit)
            });
            *name != self.unit.crate_name()
                && (is_written || !self.generated.has_module(&folder.index, name))
        };
        let path = target.call.path.to_string();
        let of_trait = target.entry.of_trait.as_deref().unwrap_or_default();
        let path = path.strip_prefix(&home).unwrap_or(&path);
        let long = file_name(&format!("{path} {of_trait}"));
        // Before edition 2018 a module would clash with the crate of its name.
        let long = if long == self.unit.crate_name() { long + "_fn" } else { long };
        // A method's name tells its trait, unless many traits or many `impl`s have that method.
        let short = match path.strip_suffix("::fmt") {
            Some(owner) if !of_trait.is_empty() => file_name(&format!("{owner} {of_trait}")),
            _ if of_trait.contains('<') => long.clone(),
            _ => file_name(path),
        };
        own.chain([short].into_iter().chain(codegen::numbered(&long)).filter(is_free))
            .find(|name| !folder.modules.contains(name))
            .unwrap_or_default()
    }

    fn dialect(&self, is_inside: bool, old: Option<&str>) -> Dialect {
        let files = &self.planner.sources.files;
        let root = files.get(&self.unit.invocation.resolve(&self.unit.invocation.root));

        Dialect {
            root: if is_inside { "crate".into() } else { self.unit.crate_name() },
            paths_start_at_root: self.unit.edition() == "2015",
            is_no_std: is_inside && root.is_some_and(|root| root.is_no_std),
            macros: if is_inside { self.planner.sources.macro_names() } else { BTreeSet::new() },
            captures_in_formats: self.unit.edition() >= "2021",
            namespace: old.and_then(Outline::of).unwrap_or_default().namespace,
        }
    }

    /// Where each folder is declared, and the path to its index from there. They go from the end of
    /// a file backwards, so that the offsets still hold.
    fn declared_at(
        &self,
        folders: &BTreeMap<Option<ItemPath>, Folder>,
    ) -> Vec<(ModuleEnd<'a>, String)> {
        let ends = folders.iter().filter_map(|(home, Folder { index, .. })| {
            let end = self.planner.module_end(home.as_ref()?)?;
            let index = index.strip_prefix(end.file.with_file_name("")).unwrap_or(index);
            Some((end, index.to_string_lossy().into_owned()))
        });
        let mut ends: Vec<_> = ends.collect();
        ends.sort_by_key(|(end, _)| std::cmp::Reverse(end.offset));
        ends
    }

    fn declarations(
        &self,
        folders: &BTreeMap<Option<ItemPath>, Folder>,
    ) -> BTreeMap<PathBuf, String> {
        let mut texts = BTreeMap::new();
        for (end, index) in self.declared_at(folders) {
            let text = texts
                .entry(end.file.to_owned())
                .or_insert_with(|| self.planner.sources.files[end.file].text.clone());
            declare::test_module(text, end, &index);
        }
        texts
    }

    pub fn is_inside(&self, file: &TestFile) -> bool {
        self.targets[file.target.0].call.home.is_some()
    }

    /// The revisions that give the crate with probes just these files. Their modules are declared
    /// in its `texts`.
    pub fn probed(&self, files: &[TestFile], texts: &mut BTreeMap<PathBuf, String>) -> Revisions {
        let draft = self.assemble(files.to_vec());
        for (end, index) in self.declared_at(&draft.folders) {
            if let Some(text) = texts.get_mut(end.file)
                && let Some(end) = self.planner.sources.files[end.file].end_in_copy(end, text)
            {
                declare::test_module(text, end, &index);
            }
        }
        draft.alone()
    }

    /// The changes to the project, each file before whatever declares it.
    pub fn changes(&self, files: &[TestFile]) -> Result<Vec<FileChange>> {
        let mut draft = self.assemble(files.to_vec());
        // Every shard writes the same index, so each function needs a file, even one without tests.
        if let Some(folder) = self.folders.get(&None).filter(|_| self.is_shared) {
            for (at, target) in
                self.targets.iter().enumerate().filter(|(_, one)| one.call.home.is_none())
            {
                let path = folder.file(&self.modules[&target.call.function]);
                if self.generated.text(&path).is_none()
                    && files.iter().all(|file| file.path != path)
                {
                    let mut gate = [existing::gate(self.unit)];
                    rustfmt::format(
                        &mut gate[..usize::from(!self.unit.unusual_features.is_empty())],
                        self.unit,
                    )?;
                    let text = header::with_header(&target.entry.label(), &gate[0]);
                    let text = authorship::with_additions("", &text);
                    draft.files.push(TestFile {
                        target: TargetId(at),
                        path,
                        alone: text.clone(),
                        text,
                        test_paths: Vec::new(),
                    });
                }
            }
            draft.folders.insert(None, folder.clone());
        }
        for path in draft.declarations.keys() {
            let is_same = util::read_text(path)? == self.planner.sources.files[path].text;
            anyhow::ensure!(
                is_same,
                "{} changed while sbst was running, so nothing was written",
                path.display()
            );
        }
        let mut texts = self.with_earlier_tests(&draft.files)?;
        texts.extend(draft.folders.values().map(|folder| {
            (
                folder.index.clone(),
                self.generated.index_with(&folder.index, &folder.names(), &folder.opening),
            )
        }));
        texts.extend(draft.declarations);
        if draft.folders.contains_key(&None) {
            texts.extend(declare::test_target(self.unit)?);
        }
        let mut revisions = self.generated.revisions.clone();
        let mut changes: Vec<_> = texts
            .into_iter()
            .map(|(path, text)| FileChange {
                replaces: revisions.remove(&path).is_some(),
                path,
                text: Some(text),
            })
            .collect();
        changes.extend(revisions.into_iter().map(|(path, text)| FileChange {
            path,
            text,
            replaces: true,
        }));
        changes.sort_by_key(|change| {
            (change.text.is_none(), !self.generated.files.contains_key(&change.path))
        });
        for change in &mut changes {
            change.replaces &=
                self.generated.files.contains_key(&change.path) && change.path.exists();
            self.generated.check_unchanged(&change.path)?;
        }
        Ok(changes)
    }

    /// The formatted text of each file, with the tests that it had. Only the whole file shows
    /// rustfmt where a new import belongs.
    fn with_earlier_tests(&self, files: &[TestFile]) -> Result<Vec<(PathBuf, String)>> {
        let (grown, new): (Vec<_>, Vec<_>) = files.iter().partition(|file| file.text != file.alone);
        let edits = grown
            .iter()
            .map(|file| [self.generated.text(&file.path).unwrap_or_default(), file.text.clone()]);
        let grown = grown
            .iter()
            .map(|file| file.path.clone())
            .zip(rustfmt::format_edits(edits.collect(), self.unit)?);
        Ok(new
            .into_iter()
            .map(|file| (file.path.clone(), file.text.clone()))
            .chain(grown)
            .collect())
    }
}

impl Draft {
    /// The files without any tests from earlier runs.
    pub fn alone(&self) -> Revisions {
        let files = self.files.iter().map(|file| (file.path.clone(), file.alone.clone()));
        let indexes = self.folders.values().map(|folder| {
            (folder.index.clone(), index::with_modules(&folder.opening, &folder.names(), |_| false))
        });
        files
            .chain(indexes)
            .chain(self.declarations.clone())
            .map(|(path, text)| (path, Some(text)))
            .collect()
    }
}

impl Folder {
    fn names(&self) -> Vec<&str> {
        self.modules.iter().map(String::as_str).collect()
    }

    fn file(&self, module: &str) -> PathBuf {
        self.index.with_file_name(format!("{module}.rs"))
    }
}
