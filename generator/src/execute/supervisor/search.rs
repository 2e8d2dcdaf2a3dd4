//! Runs a campaign on a pool of workers, and keeps its time.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{
    Aim, Archive, BranchId, BranchSet, Budget, Campaign, Input, Round, SiteId, TargetId,
};

use super::pool::Pool;
use crate::model::SearchSettings;
use crate::os::interrupt;
use crate::schedule::{Schedule, fair_time};
use crate::util;

/// The backstops for each turn of a search that was given no budget, and does not stall.
const DEFAULT_TIME: Duration = Duration::from_secs(30);
const DEFAULT_TIME_FOR_FAILURES: Duration = Duration::from_secs(5);
/// Slow calls, such as those on files, take long to stall by their effort. So such a search is also over
/// once it has covered nothing for this many times as long as it had run before, and for at least so long.
const PLATEAU: (f64, Duration) = (2.0, Duration::from_secs(8));
/// Effort does not see a call that sleeps, so a round also ends after this long.
const SLICE: Duration = Duration::from_millis(500);
/// One round in so many is expected to need all of its slice.
const SLOW_ROUNDS: usize = 4;
/// The share of the time that a search takes before a search for mutants, and the same if the second half of
/// that has covered nothing.
const SHARE: f64 = 0.85;
const SHARE_IF_STALLED: f64 = 0.72;
/// The aims in turn, each with the share of the search's budget by which its turn ends. What one
/// does not need goes to the next.
const TURNS: [(Aim, f64); 4] =
    [(Aim::Branches, 0.55), (Aim::Failures, 0.75), (Aim::Branches, 1.0), (Aim::Failures, 1.0)];
/// The effort that a target may spend on failures in vain, with no budget and at most.
const PATIENCE: (u64, u64) = (16_000, 2_000_000);
/// With a budget, the targets may spend this share of it in vain. A second is about so much effort.
const SHARE_IN_VAIN: f64 = 0.25;
const EFFORT_OF_A_SECOND: f64 = 6e6;

#[derive(Default)]
pub struct Searched {
    /// An archive for each function, and one for each of the laws that follow those as targets.
    pub archives: Vec<Archive>,
    pub archives_of_laws: Vec<Archive>,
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
/// `progress` is told what is covered and how many evaluations that took. Each target begins with
/// its `starting_points`, if there are any.
pub fn run_campaign(
    pool: &Pool,
    starting_points: Vec<Vec<Input>>,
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
        time.map(|time| started + time.mul_f64(share))
    };
    let whole = if leaves_time { SHARE } else { 1.0 };
    interrupt::defer();
    let budget = Budget { evaluations, until_stalled: time.is_none() && by_clock };
    let mut campaign = Campaign::new(pool.problem(), algorithm, seed, budget);
    for (at, inputs) in starting_points.into_iter().enumerate() {
        campaign.resume(TargetId(at), inputs);
    }
    let mut abandoned = Vec::new();
    let mut history: Vec<(f64, _)> = Vec::new();
    let mut covered = 0;
    for (aim, share) in TURNS {
        let most = evaluations.map(|most| (most as f64 * share).ceil() as u64);
        let backstop = match aim {
            Aim::Branches => {
                campaign.seek_branches(most);
                DEFAULT_TIME
            }
            // Each function has a first turn before any has one for failures.
            Aim::Failures if campaign.unsearched().next().is_some() => continue,
            Aim::Failures => {
                campaign.seek_failures(most, patience(settings, pool.problem().targets.len()));
                DEFAULT_TIME_FOR_FAILURES
            }
        };
        let backstop = budget.until_stalled.then(|| Instant::now() + backstop);
        loop {
            let deadline = util::earliest(end(whole * share, covered), backstop);
            let last_gain = Duration::from_secs_f64(history.last().map_or(0.0, |it| it.0));
            let has_stalled = 2 * last_gain < started.elapsed();
            let is_over = interrupt::is_requested()
                || util::has_passed(deadline)
                || (budget.until_stalled
                    && aim == Aim::Branches
                    && is_on_a_plateau(last_gain, started.elapsed())
                    && campaign.unsearched().next().is_none())
                || (leaves_time
                    && by_clock
                    && has_stalled
                    && util::has_passed(end(SHARE_IF_STALLED, covered)));
            let wave = if is_over { Vec::new() } else { campaign.next_wave() };
            if wave.is_empty() {
                break;
            }
            let new = run_wave(pool, &mut campaign, wave, (deadline, by_clock), &mut abandoned)?;
            covered += new.len();
            history.extend((!new.is_empty()).then(|| (started.elapsed().as_secs_f64(), new)));
            progress(campaign.covered(), campaign.evaluations());
        }
    }
    let (evaluations, unsearched) = (campaign.evaluations(), campaign.unsearched().collect());
    let mut archives = campaign.finish();
    Ok(Searched {
        evaluations,
        unsearched,
        time_left: util::earliest(time, time_to_search(covered))
            .map(|time| time.saturating_sub(started.elapsed())),
        archives_of_laws: archives.split_off(archives.len() - pool.problem().laws),
        archives,
        abandoned,
        history,
    })
}

fn is_on_a_plateau(last_gain: Duration, elapsed: Duration) -> bool {
    let (factor, least) = PLATEAU;
    elapsed.saturating_sub(last_gain) > last_gain.mul_f64(factor).max(least)
}

fn patience(SearchSettings { time, evaluations, .. }: SearchSettings, targets: usize) -> u64 {
    let of_time = time.map(|time| time.as_secs_f64() * EFFORT_OF_A_SECOND);
    let effort = evaluations.map(|most| most as f64).or(of_time).unwrap_or(0.0);
    ((effort * SHARE_IN_VAIN / targets.max(1) as f64) as u64).clamp(PATIENCE.0, PATIENCE.1)
}

/// Runs a wave and merges its rounds. Returns the branches that it has added.
fn run_wave(
    pool: &Pool,
    campaign: &mut Campaign,
    wave: Vec<Round>,
    (deadline, by_clock): (Option<Instant>, bool),
    abandoned: &mut Vec<TargetId>,
) -> Result<Vec<BranchId>> {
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
    Ok(branches.filter(|&it| campaign.covered().contains(it) && !before.contains(it)).collect())
}

#[test]
fn a_search_that_gained_for_longer_waits_longer_for_the_next_gain() {
    let is_over =
        |(gain, now)| is_on_a_plateau(Duration::from_secs(gain), Duration::from_secs(now));
    assert_eq!([(1, 8), (1, 10), (6, 17), (6, 19)].map(is_over), [false, true, false, true]);
}
