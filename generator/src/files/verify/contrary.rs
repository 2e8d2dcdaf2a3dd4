//! Runs the tests of one version of a crate on another, where they are meant to fail.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::compile::{Compiled, Compiler};
use super::pending::Pending;
use super::verdict::Verdict;
use super::{MOST_PASSES, Verifier};
use crate::execute::{Ran, TestProgram};
use crate::files::layout::TestFile;
use crate::model::{Suite, TestCase};
use crate::util;

impl Verifier<'_> {
    /// Leaves the cases that fail in the suite, in the order of the files that it returns. Each must
    /// have a test of its own.
    pub fn verify_failing(&self, suite: &mut Suite) -> Result<Vec<TestFile>> {
        let is_public = |case: &TestCase| self.layout.targets[case.target.0].module.is_none();
        let (public, private) = std::mem::take(&mut suite.cases).into_iter().partition(is_public);
        Ok([self.fail_together(public, true, suite)?, self.fail_together(private, false, suite)?]
            .concat())
    }

    fn fail_together(
        &self,
        cases: Vec<TestCase>,
        is_public: bool,
        suite: &mut Suite,
    ) -> Result<Vec<TestFile>> {
        if cases.is_empty() {
            return Ok(Vec::new());
        }
        let compiler = Compiler::new(self.project, self.layout, is_public)?;
        let mut pending = Pending::new(cases);
        for _ in 0..MOST_PASSES {
            if pending.cases.is_empty() {
                return Ok(Vec::new());
            }
            let draft = self.layout.draft(&pending.cases, &pending.deprecated)?;
            let Compiled { program, mut verdicts, warnings } = compiler.compile(&draft)?;
            if let Some(program) = program.filter(|_| verdicts.is_empty() && warnings.is_empty()) {
                let paths = Vec::from_iter(draft.files.iter().flat_map(|file| &file.test_paths));
                verdicts =
                    self.not_failing(&TestProgram::new(program, self.setup)?, paths, &mut pending)?;
                if verdicts.is_empty() {
                    suite.cases.extend(pending.cases);
                    return Ok(draft.files);
                }
            }
            pending.allow(warnings, &verdicts);
            pending.apply(verdicts, suite);
        }
        bail!("the tests of the differences keep failing to compile in new ways")
    }

    fn not_failing(
        &self,
        program: &TestProgram,
        paths: Vec<&String>,
        pending: &mut Pending,
    ) -> Result<BTreeMap<usize, Verdict>> {
        let new = Vec::from_iter(
            paths.into_iter().enumerate().filter(|(at, _)| !pending.checks[*at].has_run_alone),
        );
        let run = |(): &mut (), (at, path): (usize, &String)| {
            program.alone(path, 1).map(|(ran, _)| (at, ran))
        };
        let mut verdicts = BTreeMap::new();
        for ran in util::in_parallel(&mut vec![(); self.jobs], new, run) {
            match ran? {
                (at, Ran::Failed(_)) => pending.checks[at].has_run_alone = true,
                (at, Ran::Passed) => drop(
                    verdicts.insert(at, Verdict::Drop("its test passes on both versions".into())),
                ),
                (at, Ran::Refused) => drop(verdicts.insert(
                    at,
                    Verdict::Drop("its test tries something that the sandbox forbids".into()),
                )),
            }
        }
        Ok(verdicts)
    }
}
