//! Lays new tests out as files, one for each module or type.
//!
//! Tests of the public API are modules of the test target `tests/sbst_generated/`. Those of a
//! module's private functions are in `sbst_tests/<module>/` beside its file.

mod changes;
mod folder;
mod shards;
mod test_file;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use heck::ToSnakeCase;
use sbst_search::TargetId;

pub use test_file::TestFile;

use super::append::Addition;
use super::declare;
use super::placement::Placement;
use crate::analysis::Namespace;
use crate::codegen::{self, Dialect, Needs};
use crate::existing::generated::{Fingerprints, header, index};
use crate::existing::{self, Contents, GeneratedFiles, Subjects};
use crate::model::{ItemPath, Stable, Target, TestCase};
use crate::plan::Planner;
use crate::project::{Revisions, TEST_MODULE, Unit, rustfmt};
use folder::{Folder, Folders};

const ALLOW_DEPRECATED: &str = "#![allow(deprecated)]";
const FEWEST_USES_OF_A_HELPER: usize = 4;

pub struct Layout<'a> {
    pub unit: &'a Unit,
    pub planner: Planner<'a>,
    pub targets: &'a [Target<'a>],
    pub generated: &'a GeneratedFiles,
    /// Whether other shards write into the same test target.
    pub is_shared: bool,
    /// The functions that those shards call.
    others: &'a [Target<'a>],
    subjects: Subjects,
    /// Each place for tests, with a file for every function that any shard calls.
    folders: Folders,
    /// The file for each target's new tests.
    paths: Vec<PathBuf>,
    /// The names that each of those files has already.
    namespaces: BTreeMap<PathBuf, Namespace>,
}

/// The files for some tests, none of them written yet.
pub struct Draft {
    pub files: Vec<TestFile>,
    folders: Folders,
    /// The user's source files, with their test modules declared.
    declarations: BTreeMap<PathBuf, String>,
}

impl<'a> Layout<'a> {
    /// A shard also knows the functions that it leaves to the `others`, so that all agree on the names.
    pub fn new(
        unit: &'a Unit,
        planner: Planner<'a>,
        targets: &'a [Target<'a>],
        others: Option<&'a [Target<'a>]>,
        generated: &'a GeneratedFiles,
    ) -> Result<Self> {
        let (is_shared, others) = (others.is_some(), others.unwrap_or_default());
        let subjects = Subjects::of(planner.catalogue);
        let mut placement = Placement::new(unit, generated, &subjects);
        let mut everyone: Vec<_> = targets.iter().chain(others).collect();
        everyone.sort_by_key(|target| target.call.function);
        let mut folders = Folders::new();
        let mut paths = BTreeMap::new();
        for target in everyone {
            let home = &target.module.cloned();
            let folder = match folders.entry(home.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Folder::of(home.as_ref(), unit, planner)?),
            };
            // Files are dealt to shards by their subjects.
            let path = match is_shared {
                true => placement.file_of_subject(&folder.index, &target.label()),
                false => placement.file_of_function(&folder.index, &target.label()),
            };
            folder.files.push(path.clone());
            paths.insert((target.call.function, target.module), path);
        }
        let paths: Vec<_> =
            targets.iter().map(|it| paths[&(it.call.function, it.module)].clone()).collect();
        let namespaces = BTreeSet::from_iter(&paths).into_iter().filter_map(|path| {
            Some((path.clone(), Contents::of(generated.text(path)?).outline.namespace))
        });
        let namespaces = namespaces.collect();
        Ok(Self {
            unit,
            planner,
            targets,
            generated,
            is_shared,
            others,
            subjects,
            folders,
            paths,
            namespaces,
        })
    }

    /// Puts cases in the order of their files, and within a file in the order of the source.
    pub fn sort(&self, cases: &mut [TestCase]) {
        cases.sort_by_cached_key(|TestCase { target, .. }| {
            (&self.paths[target.0], self.subjects.rank(&self.targets[target.0].label()), *target)
        });
    }

    /// The cases must be [sorted](Self::sort). A file with a `deprecated` target allows that.
    pub fn draft(&self, cases: &[TestCase], deprecated: &BTreeSet<TargetId>) -> Result<Draft> {
        let mut dialects = [false, true].map(|is_inside| self.dialect(is_inside));
        let mut files = Vec::new();
        for cases in cases.chunk_by(|a, b| self.paths[a.target.0] == self.paths[b.target.0]) {
            let is_inside = self.targets[cases[0].target.0].module.is_some();
            let allows_deprecated = cases.iter().any(|case| deprecated.contains(&case.target));
            let dialect = &mut dialects[usize::from(is_inside)];
            dialect.repeated_set_ups.clear();
            let file = self.render(cases, dialect, allows_deprecated);
            dialect.repeated_set_ups = repeated_set_ups(&file);
            files.push(match dialect.repeated_set_ups.is_empty() {
                true => file,
                false => self.render(cases, dialect, allows_deprecated),
            });
        }
        let paths: BTreeSet<_> = files.iter().map(|file| &file.path).collect();
        ensure!(paths.len() == files.len(), "the cases are not in the order of their files");
        let mut texts: Vec<_> = files.iter().map(|file| self.alone(file)).collect();
        rustfmt::format(&mut texts, self.unit)?;
        files.iter_mut().zip(texts).for_each(|(file, text)| file.alone = text);
        Ok(self.assemble(files))
    }

    /// Writes the cases of one file. Each function's tests keep clear of the names before them.
    fn render(
        &self,
        cases: &[TestCase],
        dialect: &mut Dialect,
        allows_deprecated: bool,
    ) -> TestFile {
        let path = self.paths[cases[0].target.0].clone();
        let home = self.targets[cases[0].target.0].module.cloned();
        dialect.namespace = self.namespaces.get(&path).cloned().unwrap_or_default();
        let subject = self.subjects.subject(&self.targets[cases[0].target.0].label());
        dialect.subject = Some(subject.path().name().to_snake_case());
        dialect.code = codegen::essence(&self.generated.text(&path).unwrap_or_default());
        let module = home.as_ref().map_or_else(ItemPath::default, |home| home.join(TEST_MODULE));
        let module = module.join(index::module_name(&path));
        let mut functions = Vec::new();
        let mut test_paths = Vec::new();
        for cases in cases.chunk_by(|a, b| a.target == b.target) {
            let rendered = codegen::render(&self.targets[cases[0].target.0], cases, dialect);
            dialect.add(&rendered.needs);
            dialect.namespace.items.extend(rendered.test_names.iter().cloned());
            test_paths.extend(rendered.test_names.iter().map(|name| format!("{module}::{name}")));
            functions.push((cases[0].target, rendered));
        }
        let (alone, parts) = Default::default();
        TestFile { path, home, functions, alone, test_paths, allows_deprecated, parts }
    }

    fn alone(&self, file: &TestFile) -> String {
        let empty = Contents::of(self.opening(file.functions[0].0));
        let mut addition = preamble(file, &empty);
        for (target, rendered) in &file.functions {
            addition.push(&self.targets[target.0].label(), &rendered.code, Fingerprints::new());
        }
        addition.appended_to(&empty, |_| None)
    }

    /// The file of a target before it has any test.
    fn opening(&self, target: TargetId) -> String {
        let subject = self.subjects.subject(&self.targets[target.0].label());
        header::with_header(&subject.label(), &existing::gate(self.unit))
    }

    /// Adds what declares the files.
    fn assemble(&self, files: Vec<TestFile>) -> Draft {
        let mut folders = Folders::new();
        for TestFile { home, path, .. } in &files {
            let empty = || Folder { files: Vec::new(), ..self.folders[home].clone() };
            folders.entry(home.clone()).or_insert_with(empty).files.push(path.clone());
        }
        Draft { files, declarations: folder::declarations(&folders, self.planner), folders }
    }

    fn dialect(&self, is_inside: bool) -> Dialect {
        let files = &self.planner.sources.files;
        let root = files.get(&self.unit.invocation.resolve(&self.unit.invocation.root));
        Dialect {
            root: if is_inside {
                "crate".into()
            } else {
                ItemPath::identifier(&self.unit.crate_name())
            },
            paths_start_at_root: self.unit.edition() == "2015",
            is_no_std: is_inside && root.is_some_and(|root| root.is_no_std),
            macros: if is_inside { self.planner.sources.macro_names() } else { BTreeSet::new() },
            rust: self.unit.rust_version(),
            has_prelude_of_2021: self.unit.edition() >= "2021",
            captures_in_formats: self.unit.edition() >= "2021"
                && self.unit.rust_version().has(Stable::CapturesInFormats),
            has_unsafe_variables: self.unit.edition() >= "2024",
            ambiguous_traits: self.subjects.ambiguous_traits().map(String::from).collect(),
            ..Dialect::default()
        }
    }

    /// The revisions that give the crate with probes just these files. Their modules are declared
    /// in its `texts`.
    pub fn probed(&self, files: &[TestFile], texts: &mut BTreeMap<PathBuf, String>) -> Revisions {
        let draft = self.assemble(files.to_vec());
        for (end, index) in folder::declared_at(&draft.folders, self.planner) {
            if let Some(text) = texts.get_mut(end.file)
                && let Some(end) = self.planner.sources.files[end.file].end_in_copy(end, text)
            {
                declare::test_module(text, end, &index);
            }
        }
        draft.alone()
    }
}

fn repeated_set_ups(file: &TestFile) -> BTreeSet<String> {
    let mut uses = BTreeMap::<&String, usize>::new();
    for set_up in file.functions.iter().flat_map(|(_, rendered)| &rendered.needs.set_ups) {
        *uses.entry(set_up).or_default() += 1;
    }
    uses.into_iter().filter(|it| it.1 >= FEWEST_USES_OF_A_HELPER).map(|it| it.0.clone()).collect()
}

/// What a file's new tests need, and its `old` text lacks.
fn preamble(file: &TestFile, old: &Contents) -> Addition {
    let mut needs = Needs::default();
    file.functions.iter().for_each(|(_, rendered)| needs.extend(&rendered.needs));
    let Namespace { imports, items } = &old.outline.namespace;
    let mut addition = Addition::default();
    if file.allows_deprecated && !old.text.contains(ALLOW_DEPRECATED) {
        addition.attributes += &format!("{ALLOW_DEPRECATED}\n\n");
    }
    for name in needs.crates.difference(items) {
        addition.attributes += &format!("extern crate {name};\n");
    }
    needs.imports.retain(|short, _| !imports.contains_key(short));
    addition.imports = needs.imports.into_values().collect();
    needs.helpers.retain(|helper, _| !items.contains(helper));
    addition.helpers = needs.helpers.into_values().collect();
    addition
}

impl Draft {
    /// The files without any tests from earlier runs.
    pub fn alone(&self) -> Revisions {
        let files = self.files.iter().map(|file| (file.path.clone(), file.alone.clone()));
        let indexes = self.folders.values().map(|folder| {
            let text = index::with_modules(&folder.opening, &folder.modules(), |_| false);
            (folder.index.clone(), text)
        });
        files
            .chain(indexes)
            .chain(self.declarations.clone())
            .map(|(path, text)| (path, Some(text)))
            .collect()
    }
}
