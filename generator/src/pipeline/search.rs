//! Searches for inputs that cover the branches of the targets.

use anyhow::Result;
use sbst_search::{BranchSet, Problem};

use super::Pipeline;
use crate::execute::{self, Harnesses, Pool, Searched};
use crate::instrument::ProbedCrate;
use crate::model::{SearchSettings, Target};

impl Pipeline<'_> {
    /// The workers that run these targets.
    pub fn workers<'p>(
        &self,
        probed: &'p ProbedCrate,
        targets: &[Target],
        problem: &'p Problem,
    ) -> Result<Pool<'p>> {
        Pool::new(&probed.setup, problem, Harnesses::of(targets), self.scope.jobs.get())
    }

    /// If the search `leaves_time`, it ends somewhat early, so that a search for mutants has some.
    pub fn search(
        &self,
        pool: &Pool,
        targets: &[Target],
        settings: SearchSettings,
        leaves_time: bool,
    ) -> Result<Searched> {
        self.progress.stage("searching");
        let own: Vec<_> =
            targets.iter().flat_map(|target| target.inventory.branches(target.entry)).collect();
        let show = |covered: &BranchSet, evaluations| {
            let count = own.iter().filter(|&&branch| covered.contains(branch)).count();
            self.progress.searching(count, own.len(), evaluations);
        };
        show(&BranchSet::default(), 0);
        execute::run_campaign(pool, settings, leaves_time, show)
    }
}
