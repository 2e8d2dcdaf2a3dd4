//! Runs a campaign on a pool of workers, and keeps its time.

use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{Algorithm, Archive, BranchSet, Budget, Campaign, TargetId};

use super::Pool;
use crate::os::interrupt;

/// The backstop for a search that was given no budget, and does not stall.
const DEFAULT_TIME: Duration = Duration::from_secs(60);
/// Effort does not see a call that sleeps, so a round also ends after this long.
const SLICE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub struct SearchSettings {
    pub algorithm: Algorithm,
    pub seed: u64,
    pub time: Option<Duration>,
    pub evaluations: Option<u64>,
}

pub struct Searched {
    /// One for each target.
    pub archives: Vec<Archive>,
    pub evaluations: u64,
    /// The targets that were given up for crashing or hanging too often.
    pub abandoned: Vec<TargetId>,
}

/// After each wave, `progress` is told what is covered and how many evaluations that took.
pub fn search(
    pool: &mut Pool,
    settings: SearchSettings,
    mut progress: impl FnMut(&BranchSet, u64),
) -> Result<Searched> {
    let SearchSettings { algorithm, seed, time, evaluations } = settings;
    // With a number of evaluations no clock may have a say, or the result would not repeat.
    let by_clock = evaluations.is_none();
    let deadline = time.or(by_clock.then_some(DEFAULT_TIME)).map(|time| Instant::now() + time);
    interrupt::defer();
    let is_over =
        || interrupt::is_requested() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
    let budget = Budget { evaluations, until_stalled: time.is_none() && by_clock };
    let mut campaign = Campaign::new(pool.problem(), algorithm, seed, budget);
    let mut abandoned = Vec::new();
    while let Some(wave) =
        (!is_over()).then(|| campaign.next_wave()).filter(|wave| !wave.is_empty())
    {
        for (target, round) in pool.run(wave, deadline, by_clock.then_some(SLICE))? {
            if pool.is_hopeless(target) {
                campaign.retire(target);
                abandoned.push(target);
            }
            if let Some(round) = round {
                campaign.merge(round);
            }
        }
        progress(campaign.covered(), campaign.evaluations());
    }
    Ok(Searched { evaluations: campaign.evaluations(), archives: campaign.finish(), abandoned })
}
