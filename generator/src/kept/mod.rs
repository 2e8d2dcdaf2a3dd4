//! Stage 5: the tests that the project already has. The generated ones must still pass, and what
//! any of them covers needs no new test.

mod audit;
mod disclose;
mod edit;
mod measure;
mod remedy;
mod rename;
mod trace;
mod update;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use remedy::{Regression, Remedy};
pub use rename::Successors;
pub use trace::{Traced, Tracer};

use crate::execute::Setting;
use crate::libtest;
use crate::project::{Invocation, Project, Tests, Unit, rustfmt};
use crate::shelf::{self, KeptFile, Outline, Revisions, Shelf, TEST_MODULE, TEST_TARGET, index};
use crate::util;
use crate::variant::Variant;

/// The crate whose tests are run, and how.
#[derive(Clone, Copy)]
pub struct Keeper<'a> {
    pub project: &'a Project,
    pub unit: &'a Unit,
    pub setting: &'a Setting,
    /// The crate without its secrets, if it has any.
    pub masked: Option<&'a Variant>,
    pub jobs: usize,
}

impl Keeper<'_> {
    /// How to compile each program that has generated tests in it.
    pub fn programs(&self, shelf: &Shelf) -> Result<Vec<Invocation>> {
        let index = shelf::api_index(self.unit);
        let (api, inside): (Vec<_>, Vec<_>) =
            shelf.remaining().partition(|(_, file, _)| file.index == index);
        let api = (!api.is_empty()).then(|| {
            let direct = libtest::api_tests(self.unit)?;
            match direct.inputs.iter().any(|path| {
                path.is_dir() || shelf.text(path).is_some_and(|text| self.needs_cargo(&text))
            }) {
                true => self.project.test(self.unit, Tests::Target(TEST_TARGET)),
                false => Ok(direct),
            }
        });
        api.into_iter()
            .chain((!inside.is_empty()).then(|| self.project.test(self.unit, Tests::Inside)))
            .collect()
    }

    /// Discards what sbst wrote in the files that `is_picked`. Returns a note on each that stays.
    pub fn start_afresh(
        &self,
        shelf: &mut Shelf,
        is_picked: impl Fn(&KeptFile) -> bool,
    ) -> Result<Vec<String>> {
        let picked = shelf.files.iter().filter(|(_, file)| is_picked(file));
        let texts = picked.map(|(path, KeptFile { original, .. })| {
            let rest =
                edit::revise(original, edit::remove_generated_tests(original), Default::default());
            (path.clone(), [original.clone(), rest])
        });
        let texts: BTreeMap<_, _> = texts.collect();
        let paths: Vec<_> = texts.keys().cloned().collect();
        self.replace(shelf, texts)?;
        shelf.restarted = paths.into_iter().filter(|path| shelf.text(path).is_some()).collect();
        let note = |path: &PathBuf| {
            let tests = Outline::of(&shelf.text(path)?)?.tests.len();
            (tests > 0).then(|| format!(
                "{} keeps {} that you may have written or edited; delete any that --fresh should replace",
                util::shown_path(path).display(),
                util::counted(tests, "test")
            ))
        };
        Ok(shelf.restarted.iter().filter_map(note).collect())
    }

    /// Gives each file the second of its texts, or drops it if that has no test and nothing of the user's.
    fn replace(&self, shelf: &mut Shelf, texts: BTreeMap<PathBuf, [String; 2]>) -> Result<()> {
        let is_spent = |text: &str| {
            Outline::of(text).is_some_and(|outline| outline.tests.is_empty())
                && edit::is_all_generated(text)
        };
        let (spent, texts): (BTreeMap<_, _>, _) =
            texts.into_iter().partition(|(_, [_, new])| is_spent(new));
        let (paths, texts): (Vec<_>, _) = texts.into_iter().unzip();
        let texts = rustfmt::format_edits(texts, self.unit)?;
        shelf.revisions.extend(paths.into_iter().zip(texts.into_iter().map(Some)));
        shelf.discard(|path, _| spent.contains_key(path));
        Ok(())
    }

    /// Whether someone has made a test use what sbst's own never do.
    fn needs_cargo(&self, text: &str) -> bool {
        let for_tests = self
            .unit
            .package
            .dependencies
            .iter()
            .filter(|one| one.kind == cargo_metadata::DependencyKind::Development);
        let names = for_tests.map(|one| one.rename.as_ref().unwrap_or(&one.name).replace('-', "_"));
        names
            .chain(["#[path", "include!", "include_", "env!"].map(String::from))
            .any(|words| text.contains(&words))
    }

    /// The files as they will be, but for those of other shards, which may not be there yet.
    fn revisions(&self, shelf: &Shelf, program: &Invocation) -> Revisions {
        let (mut revisions, index) = (shelf.revisions.clone(), shelf::api_index(self.unit));
        let is_missing = |module: &str| {
            let file = index.with_file_name(format!("{module}.rs"));
            file.exists() && !program.inputs.iter().any(|input| util::normalise(input) == file)
        };
        let declared = index::with_modules(&shelf.index_with(&index, &[], ""), &[], is_missing);
        revisions.insert(index, Some(declared));
        revisions.extend(shelf.foreign.iter().map(|path| (path.clone(), Some(String::new()))));
        revisions
    }
}

/// The generated file that has the test with this path, and the test's name.
fn locate<'s, 't>(
    shelf: &'s Shelf,
    test: &'t str,
    program: &Invocation,
) -> Option<(&'s Path, &'t str)> {
    let (modules, name) = test.rsplit_once("::")?;
    let (folder, module) = match modules.rsplit_once(&format!("{TEST_MODULE}::")) {
        Some(("", module)) => {
            (index::file_name(&format!("{}_rs", program.root.file_stem()?.to_str()?)), module)
        }
        Some((home, module)) => (index::file_name(home), module),
        None if program.crate_name() == TEST_TARGET => (TEST_TARGET.into(), modules),
        None => return None,
    };
    let ending = Path::new(&folder).join(format!("{module}.rs"));
    // A module that was renamed keeps the folder of its old name.
    let is_moved = |path: &&PathBuf| {
        folder != TEST_TARGET
            && path.ends_with(format!("{module}.rs"))
            && path.iter().any(|part| part == TEST_MODULE)
            && shelf.text(path).is_some_and(|text| text.contains(&format!("fn {name}(")))
    };
    let paths = || shelf.files.keys();
    Some((paths().find(|path| path.ends_with(&ending)).or_else(|| paths().find(is_moved))?, name))
}
