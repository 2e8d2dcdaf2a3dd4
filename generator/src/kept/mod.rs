//! Stage 5: the tests that the project already has. The generated ones must still pass, and what
//! any of them covers needs no new test.

mod audit;
mod edit;
mod remedy;
mod trace;
mod update;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use audit::Regression;
pub use remedy::Remedy;
pub use trace::{Traced, Tracer};

use crate::execute::Setting;
use crate::libtest;
use crate::project::{Invocation, Project, Tests, Unit};
use crate::shelf::{self, Revisions, Shelf, TEST_MODULE, TEST_TARGET, index};
use crate::util;

/// The crate whose tests are run, and how.
#[derive(Clone, Copy)]
pub struct Keeper<'a> {
    pub project: &'a Project,
    pub unit: &'a Unit,
    pub setting: &'a Setting,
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
