//! What `generate` and `explore` make of one crate.

use anyhow::Result;

use crate::error::Faults;
use crate::files::FileChange;
use crate::instrument::ProbedCrate;
use crate::model::CrateOutcome;

#[derive(Default)]
pub struct TestedCrate {
    pub outcome: CrateOutcome,
    pub changes: Vec<FileChange>,
}

impl TestedCrate {
    /// Does the work on a crate. A bug in sbst then costs only this crate's new tests.
    pub fn contained(probed: &ProbedCrate, work: impl FnOnce() -> Result<Self>) -> Result<Self> {
        let faults = Faults::default();
        let tested = faults.contain("testing", || probed.unit.crate_name(), work);
        let mut tested = tested.transpose()?.unwrap_or_default();
        tested.outcome.internal_errors.extend(faults.into_errors());
        Ok(tested)
    }
}
