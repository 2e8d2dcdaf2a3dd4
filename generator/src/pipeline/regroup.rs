//! Works out how each crate's files of formats 1 and 2 become files of format 3.

use std::path::PathBuf;

use anyhow::Result;

use super::Pipeline;
use super::parse::ParsedCrate;
use crate::existing::{RegressionCheck, Subjects};
use crate::files::{self, Regrouping};
use crate::project::Crates;

impl Pipeline<'_> {
    pub fn regroup(&self) -> Result<Vec<Regrouping>> {
        let crates = self.parse(Crates::Every)?;
        self.progress.stage("regrouping the tests");
        let regroup = |parsed: &ParsedCrate| {
            let ParsedCrate { unit, catalogue, generated, .. } = parsed;
            // Only test programs are run, so there is no library with probes.
            let setup = &self.run_setup(parsed, PathBuf::new());
            let jobs = self.scope.jobs.get();
            let check = RegressionCheck { project: self.project, unit, setup, masked: None, jobs };
            files::regroup(&check, &Subjects::of(catalogue), generated)
        };
        crates.iter().map(regroup).collect()
    }
}
