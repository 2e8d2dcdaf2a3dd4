//! Lays a suite out as files, and keeps the tests that pass on the real crate.

use anyhow::Result;

use super::Pipeline;
use crate::existing::ExistingTests;
use crate::files::{self, FileChange, Layout, TestFile, Verifier};
use crate::instrument::ProbedCrate;
use crate::model::{Suite, Target, TestCase};

/// The share of the time that is left. The rest is for the summary.
const SHARE: f64 = 0.9;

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
        let ProbedCrate { unit, planner, setup, variants, .. } = probed;
        let others = self.scope.shard.map(|_| probed.excluded_targets());
        let revised = self.remove_excused(probed, existing, &mut suite)?;
        let generated = revised.as_ref().unwrap_or(existing.generated);
        let layout = Layout::new(unit, *planner, targets, others.as_deref(), generated)?;
        layout.sort(&mut suite.cases);
        let verifier = |share| Verifier {
            project: self.project,
            layout: &layout,
            setup,
            variants,
            known: &existing.coverage,
            schedule: self.schedule.part(share),
            jobs: self.scope.jobs.get(),
        };
        // Under `cfg(test)` a private function may take other branches, so its tests may be verified twice.
        let is_private = |case: &TestCase| targets[case.target.0].module.is_some();
        let may_differ = planner.sources.depend_on_test() && suite.cases.iter().any(is_private);
        let mut verified =
            verifier(if may_differ { SHARE / 2.0 } else { SHARE }).verify(&mut suite)?;
        let tracer = self.tracer(probed, generated);
        if planner.sources.depend_on_test()
            && files::correct_coverage(&tracer, &mut suite, &verified, &layout, &existing.coverage)?
        {
            verified = verifier(SHARE).verify(&mut suite)?;
        }
        Ok(VerifiedTests { changes: layout.changes(&verified)?, suite, files: verified })
    }
}
