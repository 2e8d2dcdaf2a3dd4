//! Decides what may be told of a test that fails on a crate which has secrets compiled in.

use anyhow::Result;

use super::check::RegressionCheck;
use super::generated::GeneratedFiles;
use crate::execute::{Ran, TestProgram};
use crate::model::{Failure, FailureKind};
use crate::project::{self, Invocation};

const WITHHELD: &str = "it fails, with a value that depends on a secret";

impl RegressionCheck<'_> {
    /// A failure owes nothing to a secret if the placeholders give the same one. Any other loses
    /// its message, which has the new value in it.
    pub(super) fn withhold_secrets(
        &self,
        failures: &mut [(&str, Failure)],
        generated: &GeneratedFiles,
        program: &Invocation,
    ) -> Result<()> {
        let Some(masked) = self.masked else { return Ok(()) };
        let masked = masked.apply(self.unit, program)?;
        let revisions = super::revisions(self.unit, generated, program);
        let (built, said) = project::compile_tests(self.unit, &masked, &revisions, |_| ())?;
        let compiles = said.iter().all(|said| !said.is_error);
        let built = compiles.then(|| TestProgram::new(built, self.setup)).transpose()?;
        for (test, failure) in failures.iter_mut().filter(|(_, it)| it.kind == FailureKind::Panic) {
            let again = built.as_ref().map(|built| built.alone(test, 1)).transpose()?;
            if !matches!(again, Some((Ran::Failed(same), _)) if same == *failure) {
                *failure =
                    Failure { message: Some(WITHHELD.into()), ..Failure::of(FailureKind::Crash) };
            }
        }
        Ok(())
    }
}
