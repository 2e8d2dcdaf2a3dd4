//! Finds the one successor that fits the tests of a file, by compiling and running them with each.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Uses;
use super::missing::{self, Missing, last_name};
use super::successors::Successors;
use crate::execute::{Ran, TestProgram};
use crate::existing::check::{RegressionCheck, locate};
use crate::existing::edit;
use crate::existing::generated::{Fingerprints, GeneratedFiles};
use crate::project::{self, Invocation};

/// Each trial compiles the tests.
const MOST_TRIALS: usize = 8;

pub fn replaced(text: &str, missing: &Missing, places: &[Range<usize>], new: &str) -> String {
    match missing {
        Missing::Item(old) => missing::with_item(text, old, new),
        Missing::Member { .. } => {
            let edits = places.iter().map(|place| (place.clone(), new.into()));
            edit::revise(text, edits.collect(), Fingerprints::new())
        }
    }
}

/// One file, in which successors are tried.
pub struct Trial<'a> {
    pub check: &'a RegressionCheck<'a>,
    pub successors: &'a Successors,
    pub generated: &'a GeneratedFiles,
    pub program: &'a Invocation,
    pub file: &'a Path,
    /// The files that would keep the program from compiling.
    pub broken: &'a BTreeSet<PathBuf>,
}

impl Trial<'_> {
    pub fn choose(
        &self,
        missing: &Missing,
        uses: &Uses,
        candidates: Vec<String>,
    ) -> Result<Option<String>> {
        if let (Missing::Item(old), [only]) = (missing, &candidates[..])
            && last_name(old) == last_name(only)
        {
            return Ok(Some(only.clone()));
        }
        let text = self.generated.text(self.file).unwrap_or_default();
        let mut fitting = Vec::new();
        for new in candidates.iter().take(MOST_TRIALS) {
            let passes = self.run(replaced(&text, missing, &uses[self.file], new))?;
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

    /// Whether each test of the file passes with this text, if that compiles.
    fn run(&self, text: String) -> Result<Option<Vec<bool>>> {
        let mut revisions = self.check.revisions(self.generated, self.program);
        revisions.extend(self.broken.iter().map(|file| (file.clone(), Some(String::new()))));
        revisions.insert(self.file.into(), Some(text));
        let (built, said) =
            project::compile_tests(self.check.unit, self.program, &revisions, |_| ())?;
        if said.iter().any(|said| said.is_error) {
            return Ok(None);
        }
        let built = TestProgram::new(built, self.check.setup)?;
        let mut passes = Vec::new();
        for (test, is_ignored) in built.tests()? {
            if !is_ignored
                && locate(self.generated, test, self.program)
                    .is_some_and(|(file, _)| file == self.file)
            {
                passes.push(matches!(built.alone(test, 1)?.0, Ran::Passed));
            }
        }
        Ok(Some(passes))
    }
}
