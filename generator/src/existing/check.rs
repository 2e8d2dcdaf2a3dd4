//! Runs a crate's generated tests, and replaces their text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::edit;
use super::generated::{Contents, GeneratedFiles};
use crate::execute::{Ran, TestProgram};
use crate::model::{Failure, FailureKind, RunSetup};
use crate::project::{BuildVariant, Project, Unit, rustfmt};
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
}
