//! Searches for inputs that cover the branches of the targets.

use anyhow::Result;
use sbst_search::{BranchSet, Problem};

use super::Pipeline;
use crate::execute::{self, Harnesses, Pool, SavedSearch, Searched};
use crate::existing::ExistingTests;
use crate::instrument::ProbedCrate;
use crate::model::{SearchSettings, Target};
use crate::suite::SuiteBuilder;

impl Pipeline<'_> {
    /// What makes cases of the inputs that a search has found.
    pub fn suite_builder<'b, 'p>(
        &'b self,
        probed: &'b ProbedCrate,
        pool: &'b Pool<'p>,
        targets: &'b [Target<'b>],
        existing: &'b ExistingTests,
    ) -> SuiteBuilder<'b, 'p> {
        SuiteBuilder::new(probed, pool, targets, &existing.coverage, self.progress, self.schedule)
    }

    /// The workers that run these targets.
    pub fn workers<'p>(
        &self,
        probed: &'p ProbedCrate,
        targets: &[Target],
        problem: &'p Problem,
    ) -> Result<Pool<'p>> {
        Pool::new(&probed.setup, problem, Harnesses::of(targets), None, self.scope.jobs.get())
    }

    /// If the search `leaves_time`, it ends somewhat early, so that a search for mutants has some.
    pub fn search(
        &self,
        pool: &Pool,
        targets: &[Target],
        saved: SavedSearch,
        mut settings: SearchSettings,
        leaves_time: bool,
    ) -> Result<Searched> {
        self.progress.stage("searching");
        let own: Vec<_> = targets
            .iter()
            .filter(|it| !it.is_law)
            .flat_map(|it| it.inventory.branches(it.entry))
            .collect();
        let show = |covered: &BranchSet, evaluations| {
            let count = own.iter().filter(|&&branch| covered.contains(branch)).count();
            self.progress.searching(count, own.len(), evaluations);
        };
        show(&BranchSet::default(), 0);
        let mut starting_points = Vec::new();
        if self.scope.policy.resumes {
            starting_points = saved.starting_points(targets);
            settings.seed = saved.next_seed(settings.seed);
        }
        let searched = execute::run_campaign(
            pool,
            starting_points,
            settings,
            self.schedule,
            leaves_time,
            show,
        )?;
        saved.save(targets, &searched)?;
        Ok(searched)
    }
}
