//! Finds the one successor that fits the tests of a function, by compiling and running them with each.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Uses;
use super::missing::{BrokenFile, Missing, last_name};
use super::replace::{Replacement, replaced};
use super::successors::Successors;
use crate::execute::{Ran, TestProgram};
use crate::existing::check::RegressionCheck;
use crate::existing::edit;
use crate::existing::generated::{Contents, GeneratedFiles};
use crate::existing::locate::Locator;
use crate::project::{self, Invocation};
use crate::util;

/// Each trial compiles the tests.
const MOST_TRIALS: usize = 8;

/// One section of a file, in which successors are tried.
pub struct Trial<'a> {
    pub check: &'a RegressionCheck<'a>,
    pub successors: &'a Successors<'a>,
    pub generated: &'a GeneratedFiles,
    pub program: &'a Invocation,
    pub file: &'a Path,
    pub section: usize,
    /// The files that would keep the program from compiling.
    pub broken: &'a BTreeMap<PathBuf, BrokenFile>,
    pub missed: &'a BTreeMap<Missing, Uses>,
}

impl Trial<'_> {
    pub fn choose(
        &self,
        missing: &Missing,
        places: &[Range<usize>],
        candidates: Vec<String>,
    ) -> Result<Option<String>> {
        if let (Missing::Item(old), [only]) = (missing, &candidates[..])
            && last_name(old) == last_name(only)
        {
            return Ok(Some(only.clone()));
        }
        let mut fitting = Vec::new();
        for new in candidates.iter().take(MOST_TRIALS) {
            let text = replaced(&self.broken[self.file], &[Replacement { missing, places, new }]);
            let passes = self.run(self.isolated(&Contents::of(text)))?;
            fitting.extend(passes.map(|passes| (new, passes)));
        }
        let mut agreeing = fitting.iter().filter(|(_, passes)| !passes.contains(&false));
        Ok(match (agreeing.next(), agreeing.next(), &fitting[..]) {
            (Some((new, _)), None, _) => Some((*new).clone()),
            // A function that has long been there may have the same signature, but hardly the same values.
            (None, _, [(new, passes)])
                if candidates.len() <= MOST_TRIALS
                    && (passes.contains(&true) || self.successors.is_new(last_name(new))) =>
            {
                Some((*new).clone())
            }
            _ => None,
        })
    }

    /// The file without the other sections' tests and without the imports that are still missing,
    /// since several functions of one file may have new names.
    fn isolated(&self, contents: &Contents) -> String {
        let Contents { text, outline, .. } = contents;
        let others = outline.tests.iter().map(|test| &test.extent);
        let others = others.filter(|test| contents.position(test.start) != self.section);
        let mut edits: Vec<_> = others.map(|test| (test.clone(), String::new())).collect();
        for import in &outline.imports {
            let mut leaves: Vec<_> = import.leaves.iter().collect();
            leaves.retain(|leaf| self.missed.contains_key(&Missing::Item(leaf.source().into())));
            edits.extend(edit::remove_leaves(text, import, &leaves));
        }
        util::apply_edits(text, edits)
    }

    /// Whether each test of the file passes with this text, if that compiles.
    fn run(&self, text: String) -> Result<Option<Vec<bool>>> {
        let mut revisions =
            crate::existing::revisions(self.check.unit, self.generated, self.program);
        revisions.extend(self.broken.keys().map(|file| (file.clone(), Some(String::new()))));
        revisions.insert(self.file.into(), Some(text));
        let (built, said) =
            project::compile_tests(self.check.unit, self.program, &revisions, |_| ())?;
        if said.iter().any(|said| said.is_error) {
            return Ok(None);
        }
        let built = TestProgram::new(built, self.check.setup)?;
        let locator = Locator::new(self.generated, self.program);
        let mut passes = Vec::new();
        for (test, is_ignored) in built.tests()? {
            if !is_ignored && locator.locate(test).is_some_and(|(file, _)| file == self.file) {
                passes.push(matches!(built.alone(test, 1)?.0, Ran::Passed));
            }
        }
        Ok(Some(passes))
    }
}
