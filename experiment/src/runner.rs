//! Makes the runs, one at a time.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use sbst_search::optimise::Random;

use crate::configuration::Budget;
use crate::manifest::Manifest;
use crate::run::{Fault, Finish, Run, Status};
use crate::solver::Solver;
use crate::store::{MOST_FAILURES, Results, Store};

/// Runs solvers, and checks what they claim.
pub trait Runner {
    /// Makes one run of a solver on an instance, both given by index. An outer error is the
    /// runner's own, and ends the experiment.
    fn run(
        &mut self,
        solver: usize,
        instance: usize,
        seed: u64,
        budget: Budget,
    ) -> Result<Result<Finish, Fault>>;
}

/// Makes the runs that the store lacks, and calls `on_run` after each.
pub fn conduct(
    store: &mut Store,
    solvers: &[Solver],
    runner: &mut dyn Runner,
    mut on_run: impl FnMut(&Run),
) -> Result<()> {
    let manifest = store.results.manifest.clone();
    let configuration = &manifest.configuration;
    let instances = &manifest.instances;
    let seeds = configuration.first_seed..configuration.first_seed + configuration.runs;
    let mut failures: Vec<_> =
        solvers.iter().map(|solver| store.results.failures(&solver.name).count()).collect();
    for (at, solver) in solvers.iter().enumerate().filter(|(at, _)| failures[*at] < MOST_FAILURES) {
        for (instance, seed) in
            (0..instances.len()).cycle().zip(seeds.end..seeds.end + configuration.warmup_runs)
        {
            if runner.run(at, instance, seed, solver.share_of(configuration.budget))?.is_err() {
                break;
            }
        }
    }

    for PlannedRun { solver, instance, seed } in missing_runs(&store.results) {
        let outcome = match failures[solver] {
            MOST_FAILURES.. => Err(Fault(Status::Skipped, "its solver is disqualified".into())),
            _ => runner.run(
                solver,
                instance,
                seed,
                solvers[solver].share_of(configuration.budget),
            )?,
        };
        let run = Run::new(&instances[instance].name, &solvers[solver].name, seed, outcome);
        failures[solver] += usize::from(run.status.is_failure());
        on_run(&run);
        store.append(run)?;
    }
    Ok(())
}

/// A run that has yet to be made, by the indices of its solver and its instance.
struct PlannedRun {
    solver: usize,
    instance: usize,
    seed: u64,
}

/// The runs that `results` lacks. They are shuffled, so that a slow spell of the machine hits no
/// solver more than another.
fn missing_runs(results: &Results) -> Vec<PlannedRun> {
    let Manifest { configuration, instances, solvers, .. } = &results.manifest;
    let mut order = Vec::new();
    for solver in 0..solvers.len() {
        for instance in 0..instances.len() {
            let seeds = configuration.first_seed..configuration.first_seed + configuration.runs;
            order.extend(seeds.map(|seed| PlannedRun { solver, instance, seed }));
        }
    }
    Random::new(configuration.first_seed).shuffle(&mut order);
    let mut done: HashMap<_, HashSet<_>> = HashMap::new();
    for run in &results.runs {
        done.entry((&run.solver, &run.instance)).or_default().insert(run.seed);
    }
    order.retain(|run| {
        let seeds = done.get(&(&solvers[run.solver].name, &instances[run.instance].name));
        !seeds.is_some_and(|seeds| seeds.contains(&run.seed))
    });
    order
}
