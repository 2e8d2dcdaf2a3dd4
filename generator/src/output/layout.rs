//! Gives each function's tests a file.
//!
//! Tests of the public API are modules of the test target `tests/sbst_generated/`. Those of a
//! module's private functions are in `sbst_tests/<module>/` beside its file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use heck::ToSnakeCase;
use sbst_search::TargetId;

use super::declare::{self, TEST_TARGET};
use super::{Change, header, rustfmt};
use crate::catalogue::ItemPath;
use crate::plan::{FunctionIndex, Planner};
use crate::project::Unit;
use crate::suite::{self, Dialect, Subject, Test};
use crate::util;

pub struct Layout<'a> {
    pub unit: &'a Unit,
    pub planner: Planner<'a>,
    pub subjects: &'a [Subject<'a>],
    /// Whether other shards write into the same test target.
    is_shared: bool,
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
    pub text: String,
    /// Each test's path within its crate, in order.
    pub test_paths: Vec<String>,
}

#[derive(Clone)]
struct Folder {
    index: PathBuf,
    /// What a new index starts with.
    opening: String,
    modules: Vec<String>,
}

impl<'a> Layout<'a> {
    /// A shard also knows the functions that it leaves to the `others`, so that all agree on the names.
    pub fn new(
        unit: &'a Unit,
        planner: Planner<'a>,
        subjects: &'a [Subject<'a>],
        others: Option<&[Subject]>,
    ) -> Result<Self> {
        let mut layout = Self {
            unit,
            planner,
            subjects,
            is_shared: others.is_some(),
            folders: BTreeMap::new(),
            modules: BTreeMap::new(),
        };
        let mut everyone: Vec<_> = subjects.iter().chain(others.unwrap_or_default()).collect();
        everyone.sort_by_key(|subject| subject.call.function);
        for subject in everyone {
            let home = &subject.call.home;
            let mut folder =
                layout.folders.remove(home).map_or_else(|| layout.folder(home.as_ref()), Ok)?;
            let module = layout.module_for(subject, &folder);
            folder.modules.push(module.clone());
            layout.folders.insert(home.clone(), folder);
            layout.modules.insert(subject.call.function, module);
        }
        Ok(layout)
    }

    /// The tests must be in the order of their targets. Those of the `deprecated` ones allow that.
    pub fn draft(&self, tests: &[Test], deprecated: &BTreeSet<TargetId>) -> Result<Draft> {
        let (mut files, mut bodies) = (Vec::new(), Vec::new());
        for tests in tests.chunk_by(|a, b| a.target == b.target) {
            let (target, subject) = (tests[0].target, &self.subjects[tests[0].target.0]);
            let (home, module) = (&subject.call.home, &self.modules[&subject.call.function]);
            let rendered = suite::render(subject, tests, &self.dialect(home.is_some()));
            let prefix = home
                .as_ref()
                .map_or_else(ItemPath::default, |home| home.join("sbst_tests"))
                .join(module);
            let test_paths =
                rendered.test_names.iter().map(|name| prefix.join(name).to_string()).collect();
            files.push(TestFile {
                target,
                path: self.folders[home].file(module),
                text: String::new(),
                test_paths,
            });
            bodies.push(self.attributes(deprecated.contains(&target)) + &rendered.text);
        }
        rustfmt::format(&mut bodies, self.unit)?;
        for (file, body) in files.iter_mut().zip(bodies) {
            file.text = header::with_header(&self.subjects[file.target.0].entry.label(), &body);
        }
        Ok(self.assemble(files))
    }

    /// Adds what declares the files.
    fn assemble(&self, files: Vec<TestFile>) -> Draft {
        let mut folders = BTreeMap::new();
        for Subject { call, .. } in files.iter().map(|file| &self.subjects[file.target.0]) {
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
            let index = self.unit.package_root().join("tests").join(TEST_TARGET).join("main.rs");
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
        let index = end.file.with_file_name("sbst_tests").join(file_name(&name)).join("mod.rs");
        let opening = "// Tests generated by sbst, a module for each function.\n\n".into();
        Ok(Folder { index, opening, modules: Vec::new() })
    }

    /// The first name that is free, or that holds this function's tests as sbst left them.
    fn module_for(&self, subject: &Subject, folder: &Folder) -> String {
        let home = subject.call.home.as_ref().map(|home| format!("{home}::")).unwrap_or_default();
        let label = subject.entry.label();
        let is_usable = |name: &String| {
            let is_ours = || {
                std::fs::read_to_string(folder.file(name))
                    .is_ok_and(|text| header::is_untouched(&text, &label))
            };
            let is_free =
                !folder.file(name).exists() && !folder.file(name).with_extension("").exists();
            *name != self.unit.crate_name()
                && !folder.modules.contains(name)
                && (is_free || is_ours())
        };
        let path = format!(
            "{} {}",
            subject.call.path,
            subject.entry.of_trait.as_deref().unwrap_or_default()
        );
        let name = file_name(path.strip_prefix(&home).unwrap_or(&path));
        // Before edition 2018 a module would clash with the crate of its name.
        let name = if name == self.unit.crate_name() { name + "_fn" } else { name };
        suite::numbered(&name).find(is_usable).unwrap_or_default()
    }

    fn dialect(&self, is_inside: bool) -> Dialect {
        let files = &self.planner.sources.files;
        let root = files.get(&self.unit.invocation.resolve(&self.unit.invocation.root));

        Dialect {
            root: if is_inside { "crate".into() } else { self.unit.crate_name() },
            paths_start_at_root: self.unit.edition() == "2015",
            is_no_std: is_inside && root.is_some_and(|root| root.is_no_std),
            macros: if is_inside { self.planner.sources.macro_names() } else { BTreeSet::new() },
        }
    }

    /// Tests made with other features than the default ones must not break a plain `cargo test`.
    fn attributes(&self, allow_deprecated: bool) -> String {
        let features = self.unit.unusual_features.iter().map(|(name, on)| match on {
            true => format!("feature = {name:?}"),
            false => format!("not(feature = {name:?})"),
        });
        let gate = match &features.collect::<Vec<_>>()[..] {
            [] => String::new(),
            [only] => format!("#![cfg({only})]\n"),
            several => format!("#![cfg(all({}))]\n", several.join(", ")),
        };
        gate + if allow_deprecated { "#![allow(deprecated)]\n\n" } else { "\n" }
    }

    fn declarations(
        &self,
        folders: &BTreeMap<Option<ItemPath>, Folder>,
    ) -> BTreeMap<PathBuf, String> {
        let ends = folders
            .iter()
            .filter_map(|(home, folder)| Some((self.planner.module_end(home.as_ref()?)?, folder)));
        let mut ends: Vec<_> = ends.collect();
        // From the end of a file backwards, so that the offsets still hold.
        ends.sort_by_key(|(end, _)| std::cmp::Reverse(end.offset));
        let mut texts = BTreeMap::new();
        for (end, folder) in ends {
            let text = texts
                .entry(end.file.to_owned())
                .or_insert_with(|| self.planner.sources.files[end.file].text.clone());
            let index =
                folder.index.strip_prefix(end.file.with_file_name("")).unwrap_or(&folder.index);
            declare::test_module(text, end, &index.to_string_lossy());
        }
        texts
    }

    /// What to write into the project, each file before whatever declares it.
    pub fn changes(&self, files: &[TestFile]) -> Result<Vec<Change>> {
        let mut draft = self.assemble(files.to_vec());
        // Every shard writes the same index, so each function needs a file, even one without tests.
        if let Some(folder) = self.folders.get(&None).filter(|_| self.is_shared) {
            for (at, subject) in
                self.subjects.iter().enumerate().filter(|(_, one)| one.call.home.is_none())
            {
                let path = folder.file(&self.modules[&subject.call.function]);
                if !path.exists() && files.iter().all(|file| file.path != path) {
                    let text = header::with_header(&subject.entry.label(), "");
                    draft.files.push(TestFile {
                        target: TargetId(at),
                        path,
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
        let mut changes = draft.changes(|folder| std::fs::read_to_string(&folder.index).ok());
        if draft.folders.contains_key(&None) {
            changes.extend(declare::test_target(self.unit)?);
        }
        Ok(changes)
    }
}

impl Draft {
    /// The changes without any tests from earlier runs, so that these are judged alone.
    pub fn changes_alone(&self) -> Vec<Change> {
        self.changes(|_| None)
    }

    /// The root of the test target, if there are tests of the public API.
    pub fn test_root(&self) -> Option<&Path> {
        self.folders.get(&None).map(|folder| folder.index.as_path())
    }

    fn changes(&self, old_index: impl Fn(&Folder) -> Option<String>) -> Vec<Change> {
        let files = self.files.iter().map(|file| (file.path.clone(), file.text.clone()));
        let indexes = self.folders.values().map(|folder| {
            let old = old_index(folder).unwrap_or_else(|| folder.opening.clone());
            let modules: Vec<_> = folder.modules.iter().map(String::as_str).collect();
            let is_gone = |name: &str| {
                !old.contains("#[path")
                    && !folder.file(name).exists()
                    && !folder.index.with_file_name(name).exists()
            };
            (folder.index.clone(), declare::index(&old, &modules, is_gone))
        });
        files
            .chain(indexes)
            .chain(self.declarations.clone())
            .map(|(path, text)| Change { path, text })
            .collect()
    }
}

impl Folder {
    fn file(&self, module: &str) -> PathBuf {
        self.index.with_file_name(format!("{module}.rs"))
    }
}

/// A name that suits a module and a file on any system. rustc finds only ASCII ones by itself.
fn file_name(label: &str) -> String {
    let ascii = |c: char| if c.is_ascii() { c.to_string() } else { format!("u{:x}", u32::from(c)) };
    let name: String = label
        .to_snake_case()
        .chars()
        .flat_map(|c| ascii(c).into_bytes())
        .take(80)
        .map(char::from)
        .collect();
    let name = name.trim_end_matches('_');
    let is_taken = ["main", "std", "core"].contains(&name) || ItemPath::identifier(name) != name;
    match name {
        _ if !name.starts_with(|first: char| first.is_ascii_alphabetic()) => format!("fn_{name}"),
        _ if is_taken => format!("{name}_fn"),
        _ => name.to_owned(),
    }
}
