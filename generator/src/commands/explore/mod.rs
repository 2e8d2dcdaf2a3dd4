//! `sbst explore`: visits every state that a type can reach, and writes a test for each branch.

mod rounds;

use anyhow::Result;
use sbst_search::TargetId;

pub use rounds::ExploreBudget;

use super::deliver::{Delivery, Generation};
use super::tested_crate::TestedCrate;
use crate::execute::{LONGEST_SEQUENCE, Searched};
use crate::model::{CrateOutcome, Exploration, Regression, RunOutcome, Seconds};
use crate::pipeline::{AuditedTests, Pipeline, Scope, VerifiedTests};
use crate::plan::Question;
use crate::progress::Progress;
use crate::project::Project;
use crate::suite::ExploredPaths;
use crate::summary::{ExplorationSummary, Results};
use crate::util::Stopwatch;
use rounds::RoundPlanner;

/// The name that reports give to the way in which states are visited.
const ALGORITHM: &str = "sweep-line";

pub fn run(
    project: &Project,
    scope: &Scope,
    question: &Question,
    budget: ExploreBudget,
    delivery: &Delivery,
) -> Result<()> {
    delivery.outputs.check_paths()?;
    delivery.deliver(project, scope, &explore(project, scope, question, budget)?)
}

fn explore(
    project: &Project,
    scope: &Scope,
    question: &Question,
    budget: ExploreBudget,
) -> Result<Generation> {
    let progress = Progress::new();
    let pipeline = Pipeline::new(project, scope, &progress);
    let (selected, name) = pipeline.select_type(&question.target)?;
    let (probed, machine) = pipeline.add_machine(&selected.crates[0], question, &name)?;
    let (audited, preparation) = pipeline.audit(&selected, std::slice::from_ref(&probed))?;

    let mut exploration = None;
    let work = || {
        let planner = RoundPlanner { pipeline, probed: &probed, machine: &machine, budget };
        let (tested, explored) = test_type(&planner, &audited[0], &preparation.regressions)?;
        exploration = Some(explored);
        Ok(tested)
    };
    let TestedCrate { outcome, changes } = match preparation.stops_the_run() {
        true => TestedCrate::default(),
        false => TestedCrate::contained(&probed, work)?,
    };
    let outcome =
        RunOutcome::new(budget.seed, ALGORITHM, scope.sandbox, preparation, vec![outcome]);
    Ok(Generation { outcome: RunOutcome { exploration, ..outcome }, changes })
}

fn test_type(
    planner: &RoundPlanner,
    tests: &AuditedTests,
    regressions: &[Regression],
) -> Result<(TestedCrate, Exploration)> {
    let RoundPlanner { pipeline, probed, machine, .. } = *planner;
    let mut watch = Stopwatch::start();
    let mut seconds = Seconds::default();
    let targets = &probed.targets();
    let existing = &pipeline.trace(probed, targets, tests)?;
    let problem = &probed.problem_of_paths(targets, LONGEST_SEQUENCE);
    let pool = pipeline.workers(probed, targets, problem)?;
    seconds.verify += watch.lap();

    let rounds = &planner.make_rounds(&pool)?;
    let paths = ExploredPaths { machine, rounds, targets, problem };
    let archives =
        (0..).map(TargetId).zip(paths.inputs()).map(|(id, inputs)| pool.score(id, inputs));
    let searched = &Searched {
        archives: archives.collect::<Result<_>>()?,
        evaluations: rounds.calls(),
        ..Searched::default()
    };
    let explored = ExplorationSummary::new(probed, machine, rounds, searched);
    seconds.search = watch.lap();

    let builder = pipeline.suite_builder(probed, &pool, targets, existing);
    let candidates = builder.gather(&searched.archives)?;
    let suite = builder.finish(candidates, paths.replays(), None)?;
    let VerifiedTests { suite, files, changes } =
        pipeline.verify(probed, targets, existing, suite)?;
    seconds.verify += watch.lap();

    let results = Results {
        of: probed,
        targets,
        problem,
        searched,
        suite: &suite,
        files: &files,
        existing,
        regressions,
    };
    let outcome = CrateOutcome { seconds, ..results.of_exploration(&explored) };
    Ok((TestedCrate { outcome, changes }, explored.exploration))
}
