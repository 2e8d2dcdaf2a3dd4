//! Runs a campaign on a pool of workers, and keeps its time.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{Archive, BranchId, BranchSet, Budget, Campaign, SiteId, TargetId};

use super::pool::Pool;
use crate::model::SearchSettings;
use crate::os::interrupt;
use crate::schedule::{Schedule, fair_time};
use crate::util;

/// The backstop for a search that was given no budget, and does not stall.
const DEFAULT_TIME: Duration = Duration::from_secs(60);
/// Effort does not see a call that sleeps, so a round also ends after this long.
const SLICE: Duration = Duration::from_millis(500);
/// One round in so many is expected to need all of its slice.
const SLOW_ROUNDS: usize = 4;
/// The share of the time that a search takes before a search for mutants, and the same if the second half of
/// that has covered nothing.
const SHARE: f64 = 0.9;
const SHARE_IF_STALLED: f64 = 0.7;

#[derive(Default)]
pub struct Searched {
    /// An archive for each target.
    pub archives: Vec<Archive>,
    pub evaluations: u64,
    /// The targets that were given up for crashing or hanging too often.
    pub abandoned: Vec<TargetId>,
    /// The targets whose turn had not come when the search ended.
    pub unsearched: BTreeSet<TargetId>,
    /// What is left of the search's time, if it had a limit.
    pub time_left: Option<Duration>,
    /// After each wave that covered more, the seconds so far and what was new.
    pub history: Vec<(f64, Vec<BranchId>)>,
}

/// Searches until the budget is spent, or the time that the `schedule` has for it. With
/// `leaves_time` it ends somewhat early, so that the search for mutants has some. After each wave,
/// `progress` is told what is covered and how many evaluations that took.
pub fn run_campaign(
    pool: &Pool,
    settings: SearchSettings,
    schedule: Schedule,
    leaves_time: bool,
    mut progress: impl FnMut(&BranchSet, u64),
) -> Result<Searched> {
    let SearchSettings { algorithm, seed, time, evaluations } = settings;
    // With a number of evaluations no clock may have a say, or the result would not repeat.
    let by_clock = evaluations.is_none();
    let started = Instant::now();
    let time_to_search = schedule.time_to_search();
    let end = |share: f64, covered: usize| {
        let time = util::earliest(time, time_to_search(covered));
        time.map(|time| started + if leaves_time { time.mul_f64(share) } else { time })
    };
    let backstop = (by_clock && time.is_none()).then(|| started + DEFAULT_TIME);
    interrupt::defer();
    let budget = Budget { evaluations, until_stalled: time.is_none() && by_clock };
    let mut campaign = Campaign::new(pool.problem(), algorithm, seed, budget);
    let mut abandoned = Vec::new();
    let mut history = Vec::new();
    let mut covered = 0;
    loop {
        let deadline = util::earliest(end(SHARE, covered), backstop);
        let is_over = interrupt::is_requested() || util::has_passed(deadline);
        let wave = if is_over { Vec::new() } else { campaign.next_wave() };
        if wave.is_empty() {
            break;
        }
        let rounds = wave.len() + campaign.rounds_waiting();
        let fair_slice = deadline.map(|end| fair_time(end, rounds, pool.size(), SLOW_ROUNDS));
        let slice = util::earliest(fair_slice, Some(SLICE)).filter(|_| by_clock);
        let before = campaign.covered().clone();
        for (target, round) in pool.run(wave, deadline, slice)? {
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
        covered += new.len();
        history.extend((!new.is_empty()).then(|| (started.elapsed().as_secs_f64(), new)));
        progress(campaign.covered(), campaign.evaluations());
        let has_stalled = history
            .last()
            .is_none_or(|(seconds, _)| 2.0 * seconds < started.elapsed().as_secs_f64());
        if by_clock && has_stalled && util::has_passed(end(SHARE_IF_STALLED, covered)) {
            break;
        }
    }
    Ok(Searched {
        evaluations: campaign.evaluations(),
        unsearched: campaign.unsearched().collect(),
        time_left: util::earliest(time, time_to_search(covered))
            .map(|time| time.saturating_sub(started.elapsed())),
        archives: campaign.finish(),
        abandoned,
        history,
    })
}
