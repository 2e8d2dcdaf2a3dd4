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
use crate::suite::{Subject, SuiteBuilder};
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
        let (Run { project, effort, progress, .. }, shelf, mut watch) =
            (run, &audited.shelf, Stopwatch(Instant::now()));
        let (subjects, jobs) = (self.subjects(), effort.jobs.get());
        let traced = self.trace(run, audited, report)?;
        let known = self.known(&traced, shelf, &subjects, run);
        let from_tests = effort
            .seeds_from_tests
            .then(|| source::test_literals(&self.unit.package_root(), &self.secrets.hidden));
        let problem = self.problem(&subjects, effort.seeding, &from_tests.unwrap_or_default());
        let pool =
            Pool::new(&self.setting, &problem, subjects.iter().map(|s| s.harness).collect(), jobs)?;
        report.seconds.verify += watch.lap();

        // A mutant may do what the real code never would, so none runs unconfined.
        let (hunts, started) = (effort.hunts_mutants && self.setting.is_confined, Instant::now());
        let (searched, replays) = match &self.agenda.machine {
            Some(machine) => self.explore(machine, (&pool, &subjects), run, report)?,
            None => (self.search(&pool, &subjects, (effort.search, hunts), progress)?, Vec::new()),
        };
        let time = effort.search.time.map(|time| time.saturating_sub(started.elapsed()));
        report.seconds.search += watch.lap();

        progress.stage("looking for inputs that catch bugs");
        let builder = SuiteBuilder {
            pool: &pool,
            subjects: &subjects,
            known: &known,
            build: &self.build,
            invocation: &self.unit.invocation,
        };
        let mut harvest = builder.gather(&searched.archives)?;
        report.seconds.verify += watch.lap();
        if hunts {
            builder.hunt(
                &mut harvest,
                &searched.archives,
                SearchSettings { time, ..effort.search },
            )?;
        }
        report.seconds.mutation += watch.lap();

        progress.stage("shrinking");

        let mut suite = builder.finish(harvest, replays)?;
        progress.stage("verifying");
        let others = run.scope.shard.map(|_| self.callable(true));
        let layout = Layout::new(self.unit, self.planner, &subjects, others.as_deref(), shelf)?;
        let verifier = Verifier {
            project,
            layout: &layout,
            setting: &self.setting,
            secrets: self.secrets,
            jobs,
        };
        let mut files = verifier.verify(&mut suite)?;
        if self.planner.sources.depend_on_test()
            && self.tracer(run, shelf).correct(&mut suite, &files, &layout, &known)?
        {
            files = verifier.verify(&mut suite)?;
        }
        let changes = layout.changes(&files)?;
        report.seconds.verify += watch.lap();

        let prefix = run.prefix.as_deref();
        report.add(&Results {
            of: self,
            prefix,
            subjects: &subjects,
            problem: &problem,
            searched: &searched,
            suite: &suite,
            files: &files,
            traced: &traced,
            shelf,
        });
        Ok(changes)
    }

    fn search(
        &self,
        pool: &Pool,
        subjects: &[Subject],
        (settings, hunts): (SearchSettings, bool),
        progress: &Progress,
    ) -> Result<Searched> {
        let own: Vec<_> =
            subjects.iter().flat_map(|subject| self.inventory.branches(subject.entry)).collect();
        let show = |covered: &BranchSet, evaluations| {
            progress.searching(
                own.iter().filter(|&&branch| covered.contains(branch)).count(),
                own.len(),
                evaluations,
            );
        };
        show(&BranchSet::default(), 0);
        execute::search(pool, settings, hunts, show)
    }
}
