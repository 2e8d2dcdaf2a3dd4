//! The second half of the work on one crate: the search, and the tests that it adds.

use std::time::Instant;

use anyhow::Result;
use sbst_search::BranchSet;

use super::existing::Audited;
use super::{Effort, Instrumented, Scope};
use crate::execute::{self, Pool, SearchSettings, Searched};
use crate::output::{Change, Layout};
use crate::project::Project;
use crate::report::{Progress, Report, Results};
use crate::source;
use crate::suite::{SuiteBuilder, Target};
use crate::verify::Verifier;

/// One crate's part of a run.
pub struct Run<'a> {
    pub project: &'a Project,
    pub scope: &'a Scope,
    pub effort: Effort,
    pub progress: &'a Progress,
    /// The crate's name, if the run has several.
    pub prefix: Option<String>,
}

/// Tells the seconds since it was last asked.
struct Stopwatch(Instant);

impl Stopwatch {
    fn lap(&mut self) -> f64 {
        std::mem::replace(&mut self.0, Instant::now()).elapsed().as_secs_f64()
    }
}

impl Instrumented<'_> {
    pub(super) fn extend(
        &self,
        run: &Run,
        audited: &Audited,
        report: &mut Report,
    ) -> Result<Vec<Change>> {
        let (Run { project, effort, progress, .. }, generated, mut watch) =
            (run, &audited.generated, Stopwatch(Instant::now()));
        let (targets, jobs) = (self.targets(), effort.jobs.get());
        let traced = self.trace(run, audited, report)?;
        let known = self.known(&traced, generated, &targets, run);
        let from_tests = effort
            .seeds_from_tests
            .then(|| source::test_literals(&self.unit.package_root(), &self.secrets.hidden));
        let problem = self.problem(&targets, effort.seeding, &from_tests.unwrap_or_default());
        let pool =
            Pool::new(&self.setup, &problem, targets.iter().map(|s| s.harness).collect(), jobs)?;
        report.seconds.verify += watch.lap();

        // A mutant may do what the real code never would, so none runs unconfined.
        let (searches_mutants, started) =
            (effort.searches_mutants && self.setup.is_confined, Instant::now());
        let (searched, replays) = match &self.plan.machine {
            Some(machine) => self.explore(machine, (&pool, &targets), run, report)?,
            None => (
                self.search(&pool, &targets, (effort.search, searches_mutants), progress)?,
                Vec::new(),
            ),
        };
        let time = effort.search.time.map(|time| time.saturating_sub(started.elapsed()));
        report.seconds.search += watch.lap();

        progress.stage("looking for inputs that catch bugs");
        let builder = SuiteBuilder {
            pool: &pool,
            targets: &targets,
            known: &known,
            build: &self.build,
            invocation: &self.unit.invocation,
        };
        let mut candidates = builder.gather(&searched.archives)?;
        report.seconds.verify += watch.lap();
        if searches_mutants {
            builder.search_mutants(
                &mut candidates,
                &searched.archives,
                SearchSettings { time, ..effort.search },
            )?;
        }
        report.seconds.mutation += watch.lap();

        progress.stage("shrinking");

        let mut suite = builder.finish(candidates, replays)?;
        progress.stage("verifying");
        let others = run.scope.shard.map(|_| self.callable(true));
        let layout = Layout::new(self.unit, self.planner, &targets, others.as_deref(), generated)?;
        let verifier =
            Verifier { project, layout: &layout, setup: &self.setup, secrets: self.secrets, jobs };
        let mut files = verifier.verify(&mut suite)?;
        if self.planner.sources.depend_on_test()
            && self.tracer(run, generated).correct(&mut suite, &files, &layout, &known)?
        {
            files = verifier.verify(&mut suite)?;
        }
        let changes = layout.changes(&files)?;
        report.seconds.verify += watch.lap();

        let prefix = run.prefix.as_deref();
        report.add(&Results {
            of: self,
            prefix,
            targets: &targets,
            problem: &problem,
            searched: &searched,
            suite: &suite,
            files: &files,
            traced: &traced,
            generated,
        });
        Ok(changes)
    }

    fn search(
        &self,
        pool: &Pool,
        targets: &[Target],
        (settings, searches_mutants): (SearchSettings, bool),
        progress: &Progress,
    ) -> Result<Searched> {
        let own: Vec<_> =
            targets.iter().flat_map(|target| self.inventory.branches(target.entry)).collect();
        let show = |covered: &BranchSet, evaluations| {
            progress.searching(
                own.iter().filter(|&&branch| covered.contains(branch)).count(),
                own.len(),
                evaluations,
            );
        };
        show(&BranchSet::default(), 0);
        execute::search(pool, settings, searches_mutants, show)
    }
}
