//! Compiles and runs a crate's generated tests, and replaces their text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::edit;
use super::generated::{Contents, GeneratedFiles, index};
use crate::execute::{Ran, TestProgram};
use crate::model::{Failure, FailureKind, RunSetup};
use crate::project::{
    self, BuildVariant, Invocation, Project, Revisions, TEST_TARGET, Tests, Unit, rustfmt,
};
use crate::util;

/// A test that is merely slow must not be taken for a regression.
const PATIENCE: u32 = 3;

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

    /// Runs these tests, and returns those that fail even in a process of their own.
    pub fn failures<'t>(
        &self,
        built: &TestProgram,
        paths: Vec<&'t str>,
    ) -> Result<Vec<(&'t str, Failure)>> {
        let mut failures = Vec::new();
        if built.pass(&paths, |_| ())? {
            return Ok(failures);
        }
        let run = |(): &mut (), path| (path, built.alone(path, PATIENCE));
        for (path, ran) in util::in_parallel(&mut vec![(); self.jobs], paths, run) {
            let failure = match ran?.0 {
                Ran::Passed => continue,
                Ran::Failed(failure) => failure,
                Ran::Refused => Failure {
                    message: Some("it tries something that the sandbox forbids".into()),
                    ..Failure::of(FailureKind::Crash)
                },
            };
            failures.push((path, failure));
        }
        Ok(failures)
    }

    /// Discards what sbst wrote for the functions that `is_picked`. Returns a note on each file in
    /// which they still have tests.
    pub fn start_afresh(
        &self,
        generated: &mut GeneratedFiles,
        is_picked: impl Fn(&str) -> bool,
    ) -> Result<Vec<String>> {
        let mut texts = BTreeMap::new();
        let mut notes = Vec::new();
        for (path, file) in &generated.files {
            let contents = Contents::of(&file.original);
            let mut picked: Vec<_> = contents.sections.iter().collect();
            picked.retain(|section| section.function.as_deref().is_some_and(&is_picked));
            if picked.is_empty() || !contents.has_gate_of(self.unit) {
                continue;
            }
            let removals = picked.iter().flat_map(|it| edit::remove_generated_tests(&contents, it));
            let removals: Vec<_> = removals.collect();
            let tests: usize = picked.iter().map(|it| contents.tests_in(it).len()).sum();
            if tests > removals.len() {
                notes.push(format!(
                    "{} keeps {} that you may have written or edited; delete any that --fresh should replace",
                    util::shown_path(path).display(),
                    util::counted(tests - removals.len(), "test")
                ));
            }
            let functions = picked.iter().filter_map(|section| section.function.clone());
            generated.restarted.insert(path.clone(), functions.collect());
            // Even a section that loses no test is tidied, so that an empty one goes.
            let sections = picked.iter().map(|it| (contents.position(it.heading.start), [].into()));
            let rest = edit::revise(&contents, removals, sections.collect());
            texts.insert(path.clone(), [contents.text, rest]);
        }
        self.replace(generated, texts)?;
        Ok(notes)
    }

    /// Removes those of some tests that are as sbst wrote them, and returns their paths.
    pub fn remove_tests<'t>(
        &self,
        generated: &mut GeneratedFiles,
        tests: impl Iterator<Item = (&'t Path, &'t str)>,
    ) -> Result<Vec<String>> {
        let mut removed = Vec::new();
        for (file, path) in tests {
            let Some(contents) = generated.contents(file) else { continue };
            let mut own = contents.outline.tests.iter().filter(|it| contents.wrote_test(it));
            let Some(test) = own.find(|it| path.rsplit("::").next() == Some(&it.name)) else {
                continue;
            };
            let edits = vec![edit::remove_item(&contents.text, &test.extent)];
            let rest = edit::revise(&contents, edits, Default::default());
            generated.restarted.entry(file.into()).or_default();
            self.replace(generated, [(file.into(), [contents.text, rest])].into())?;
            removed.push(path.into());
        }
        Ok(removed)
    }

    /// Gives each file the second of its texts, or drops it if that has no test and nothing of the user's.
    pub(super) fn replace(
        &self,
        generated: &mut GeneratedFiles,
        texts: BTreeMap<PathBuf, [String; 2]>,
    ) -> Result<()> {
        let is_spent = |text: &str| {
            let contents = Contents::of(text);
            contents.outline.tests.is_empty() && edit::is_all_generated(&contents)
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
    pub fn revisions(&self, generated: &GeneratedFiles, program: &Invocation) -> Revisions {
        let mut revisions = generated.revisions.clone();
        let index = project::api_index(self.unit);
        let inputs: BTreeSet<_> = program.inputs.iter().map(|it| util::normalise(it)).collect();
        let is_missing = |module: &str| {
            let file = index.with_file_name(format!("{module}.rs"));
            file.exists() && !inputs.contains(&file)
        };
        let declared = index::with_modules(&generated.index_with(&index, &[], ""), &[], is_missing);
        revisions.insert(index, Some(declared));
        revisions.extend(generated.foreign.keys().map(|path| (path.clone(), Some(String::new()))));
        revisions
    }
}
