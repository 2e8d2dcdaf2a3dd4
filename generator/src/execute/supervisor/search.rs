//! Runs a campaign on a pool of workers, and keeps its time.

use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{Archive, BranchId, BranchSet, Budget, Campaign, SiteId, TargetId};

use super::pool::Pool;
use crate::model::SearchSettings;
use crate::os::interrupt;

/// The backstop for a search that was given no budget, and does not stall.
const DEFAULT_TIME: Duration = Duration::from_secs(60);
/// Effort does not see a call that sleeps, so a round also ends after this long.
const SLICE: Duration = Duration::from_millis(500);
/// The share of the time that a search takes before a search for mutants, and the same if the second half of
/// that has covered nothing.
const SHARE: f64 = 0.9;
const SHARE_IF_STALLED: f64 = 0.7;

pub struct Searched {
    /// An archive for each target.
    pub archives: Vec<Archive>,
    pub evaluations: u64,
    /// The targets that were given up for crashing or hanging too often.
    pub abandoned: Vec<TargetId>,
    /// After each wave that covered more, the seconds so far and what was new.
    pub history: Vec<(f64, Vec<BranchId>)>,
}

/// Searches until the budget is spent. With `leaves_time` it ends somewhat early, so that the
/// search for mutants has some. After each wave, `progress` is told what is covered and how many
/// evaluations that took.
pub fn run_campaign(
    pool: &Pool,
    settings: SearchSettings,
    leaves_time: bool,
    mut progress: impl FnMut(&BranchSet, u64),
) -> Result<Searched> {
    let SearchSettings { algorithm, seed, time, evaluations } = settings;
    // With a number of evaluations no clock may have a say, or the result would not repeat.
    let by_clock = evaluations.is_none();
    let share = |share| time.map(|time| if leaves_time { time.mul_f64(share) } else { time });
    let deadline =
        share(SHARE).or(by_clock.then_some(DEFAULT_TIME)).map(|time| Instant::now() + time);
    interrupt::defer();
    let is_over =
        || interrupt::is_requested() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
    let budget = Budget { evaluations, until_stalled: time.is_none() && by_clock };
    let mut campaign = Campaign::new(pool.problem(), algorithm, seed, budget);
    let mut abandoned = Vec::new();
    let mut history = Vec::new();
    let started = Instant::now();
    while let Some(wave) =
        (!is_over()).then(|| campaign.next_wave()).filter(|wave| !wave.is_empty())
    {
        let before = campaign.covered().clone();
        for (target, round) in pool.run(wave, deadline, by_clock.then_some(SLICE))? {
            if pool.is_hopeless(target) {
                campaign.retire(target);
                abandoned.push(target);
            }
            if let Some(round) = round {
                campaign.merge(round);
            }
        }
        let branches = (0..pool.problem().graph.site_count() as u32)
            .flat_map(|site| [false, true].map(|side| SiteId(site).branch(side)));
        let new: Vec<_> = branches
            .filter(|&branch| campaign.covered().contains(branch) && !before.contains(branch))
            .collect();
        history.extend((!new.is_empty()).then(|| (started.elapsed().as_secs_f64(), new)));
        progress(campaign.covered(), campaign.evaluations());
        let has_stalled = history
            .last()
            .is_none_or(|(seconds, _)| 2.0 * seconds < started.elapsed().as_secs_f64());
        if by_clock
            && has_stalled
            && share(SHARE_IF_STALLED).is_some_and(|time| started.elapsed() >= time)
        {
            break;
        }
    }
    Ok(Searched {
        evaluations: campaign.evaluations(),
        archives: campaign.finish(),
        abandoned,
        history,
    })
}
