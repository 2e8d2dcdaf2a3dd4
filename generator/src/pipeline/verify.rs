//! Lays a suite out as files, and keeps the tests that pass on the real crate.

use anyhow::Result;

use super::Pipeline;
use crate::existing::ExistingTests;
use crate::files::{self, FileChange, Layout, TestFile, Verifier};
use crate::instrument::ProbedCrate;
use crate::model::{Suite, Target};

/// New tests that are ready to be written.
pub struct VerifiedTests {
    /// The cases that passed, in the order of the files' tests.
    pub suite: Suite,
    pub files: Vec<TestFile>,
    /// Every change to the project, with those that the audit made to the existing tests.
    pub changes: Vec<FileChange>,
}

impl Pipeline<'_> {
    pub fn verify(
        &self,
        probed: &ProbedCrate,
        targets: &[Target],
        existing: &ExistingTests,
        mut suite: Suite,
    ) -> Result<VerifiedTests> {
        self.progress.stage("verifying");
        let ProbedCrate { unit, planner, setup, secrets, .. } = probed;
        let others = self.scope.shard.map(|_| probed.excluded_targets());
        let layout = Layout::new(unit, *planner, targets, others.as_deref(), existing.generated)?;
        layout.sort(&mut suite.cases);
        let verifier = Verifier {
            project: self.project,
            layout: &layout,
            setup,
            secrets,
            jobs: self.scope.jobs.get(),
        };
        let mut verified = verifier.verify(&mut suite)?;
        let tracer = self.tracer(probed, existing.generated);
        if planner.sources.depend_on_test()
            && files::correct_coverage(&tracer, &mut suite, &verified, &layout, &existing.coverage)?
        {
            verified = verifier.verify(&mut suite)?;
        }
        Ok(VerifiedTests { changes: layout.changes(&verified)?, suite, files: verified })
    }
}
