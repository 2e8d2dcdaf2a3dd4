//! Makes the runs, one at a time.

use std::collections::HashSet;

use anyhow::Result;
use sbst_search::optimise::Random;

use crate::configuration::Budget;
use crate::run::{Fault, Finish, Run, Status};
use crate::solver::Solver;
use crate::store::{STRIKES, Store};

/// Runs solvers, and checks what they claim.
pub trait Runner {
    /// One run, of a solver and an instance by their indices. The outer error is the bench's own,
    /// and ends the experiment.
    fn run(
        &mut self,
        solver: usize,
        instance: usize,
        seed: u64,
        budget: Budget,
    ) -> Result<Result<Finish, Fault>>;
}

/// Makes the runs that the store lacks, and tells of each.
pub fn conduct(
    store: &mut Store,
    solvers: &[Solver],
    runner: &mut dyn Runner,
    mut tell: impl FnMut(&Run),
) -> Result<()> {
    let manifest = store.results.manifest.clone();
    let (configuration, instances) = (&manifest.configuration, &manifest.instances);
    let seeds = configuration.first_seed..configuration.first_seed + configuration.runs;
    let mut strikes: Vec<_> =
        solvers.iter().map(|solver| store.results.failures(&solver.name).count()).collect();
    for (at, solver) in solvers.iter().enumerate().filter(|(at, _)| strikes[*at] < STRIKES) {
        for (instance, seed) in
            (0..instances.len()).cycle().zip(seeds.end..seeds.end + configuration.warmup_runs)
        {
            if runner.run(at, instance, seed, solver.share_of(configuration.budget))?.is_err() {
                break;
            }
        }
    }

    // Shuffled, so that a slow spell of the machine hits no solver more than another.
    let pairs = (0..solvers.len())
        .flat_map(|solver| (0..instances.len()).map(move |instance| (solver, instance)));
    let mut order: Vec<_> =
        pairs.flat_map(|pair| seeds.clone().map(move |seed| (pair, seed))).collect();
    Random::new(configuration.first_seed).shuffle(&mut order);
    let done: HashSet<_> =
        store.results.runs.iter().map(|run| (&run.solver, &run.instance, run.seed)).collect();
    order.retain(|&((solver, instance), seed)| {
        !done.contains(&(&solvers[solver].name, &instances[instance].name, seed))
    });

    for ((solver, instance), seed) in order {
        let outcome = match strikes[solver] {
            STRIKES.. => Err(Fault(Status::Skipped, "its solver is disqualified".into())),
            _ => runner.run(
                solver,
                instance,
                seed,
                solvers[solver].share_of(configuration.budget),
            )?,
        };
        let run = Run::new(&instances[instance].name, &solvers[solver].name, seed, outcome);
        strikes[solver] += usize::from(run.status.is_failure());
        tell(&run);
        store.append(run)?;
    }
    Ok(())
}
