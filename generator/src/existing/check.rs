//! Compiles a crate's generated tests, and replaces their text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::edit;
use super::generated::{GeneratedFile, GeneratedFiles, index};
use crate::analysis::Outline;
use crate::model::RunSetup;
use crate::project::{
    self, BuildVariant, Invocation, Project, Revisions, TEST_MODULE, TEST_TARGET, Tests, Unit,
    rustfmt,
};
use crate::util;

/// The crate whose tests are run, and how.
#[derive(Clone, Copy)]
pub struct RegressionCheck<'a> {
    pub project: &'a Project,
    pub unit: &'a Unit,
    pub setup: &'a RunSetup,
    /// The crate without its secrets, if it has any.
    pub masked: Option<&'a BuildVariant>,
    pub jobs: usize,
}

impl RegressionCheck<'_> {
    /// How to compile each program that has generated tests in it.
    pub fn programs(&self, generated: &GeneratedFiles) -> Result<Vec<Invocation>> {
        let index = project::api_index(self.unit);
        let (api, inside): (Vec<_>, Vec<_>) =
            generated.remaining().partition(|(_, file, _)| file.index == index);
        let api = (!api.is_empty()).then(|| {
            let direct = project::api_tests(self.unit)?;
            match direct.inputs.iter().any(|path| {
                path.is_dir() || generated.text(path).is_some_and(|text| self.needs_cargo(&text))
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
        generated: &mut GeneratedFiles,
        is_picked: impl Fn(&GeneratedFile) -> bool,
    ) -> Result<Vec<String>> {
        let picked = generated.files.iter().filter(|(_, file)| is_picked(file));
        let texts = picked.map(|(path, GeneratedFile { original, .. })| {
            let rest =
                edit::revise(original, edit::remove_generated_tests(original), Default::default());
            (path.clone(), [original.clone(), rest])
        });
        let texts: BTreeMap<_, _> = texts.collect();
        let paths: Vec<_> = texts.keys().cloned().collect();
        self.replace(generated, texts)?;
        generated.restarted =
            paths.into_iter().filter(|path| generated.text(path).is_some()).collect();
        let note = |path: &PathBuf| {
            let tests = Outline::of(&generated.text(path)?)?.tests.len();
            (tests > 0).then(|| format!(
                "{} keeps {} that you may have written or edited; delete any that --fresh should replace",
                util::shown_path(path).display(),
                util::counted(tests, "test")
            ))
        };
        Ok(generated.restarted.iter().filter_map(note).collect())
    }

    /// Gives each file the second of its texts, or drops it if that has no test and nothing of the user's.
    pub(super) fn replace(
        &self,
        generated: &mut GeneratedFiles,
        texts: BTreeMap<PathBuf, [String; 2]>,
    ) -> Result<()> {
        let is_spent = |text: &str| {
            Outline::of(text).is_some_and(|outline| outline.tests.is_empty())
                && edit::is_all_generated(text)
        };
        let (spent, texts): (BTreeMap<_, _>, _) =
            texts.into_iter().partition(|(_, [_, new])| is_spent(new));
        let (paths, texts): (Vec<_>, _) = texts.into_iter().unzip();
        let texts = rustfmt::format_edits(texts, self.unit)?;
        generated.revisions.extend(paths.into_iter().zip(texts.into_iter().map(Some)));
        generated.discard(|path, _| spent.contains_key(path));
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
    pub(super) fn revisions(&self, generated: &GeneratedFiles, program: &Invocation) -> Revisions {
        let mut revisions = generated.revisions.clone();
        let index = project::api_index(self.unit);
        let is_missing = |module: &str| {
            let file = index.with_file_name(format!("{module}.rs"));
            file.exists() && !program.inputs.iter().any(|input| util::normalise(input) == file)
        };
        let declared = index::with_modules(&generated.index_with(&index, &[], ""), &[], is_missing);
        revisions.insert(index, Some(declared));
        revisions.extend(generated.foreign.iter().map(|path| (path.clone(), Some(String::new()))));
        revisions
    }
}

/// The generated file that has the test with this path, and the test's name.
pub(super) fn locate<'s, 't>(
    generated: &'s GeneratedFiles,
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
            && generated.text(path).is_some_and(|text| text.contains(&format!("fn {name}(")))
    };
    let paths = || generated.files.keys();
    Some((paths().find(|path| path.ends_with(&ending)).or_else(|| paths().find(is_moved))?, name))
}
