//! Shares out the time of a run among its stages.
//!
//! Each stage asks for its time as it begins. So what one stage leaves goes to the later ones, and
//! one that runs over shortens them all in proportion.

use std::time::{Duration, Instant};

use crate::model::Pacing;
use crate::util::Clock;

/// What is kept back from a deadline to write the files and the reports: a share, and at least this.
const RESERVE: (f64, Duration) = (0.02, Duration::from_millis(200));
/// About what all the stages after the search take: once, and for each branch that it has covered.
const AFTER_THE_SEARCH: (Duration, Duration) = (Duration::from_secs(6), Duration::from_millis(40));
/// What the stages before verifying leave to it, however few tests there are.
const FOR_VERIFYING: Duration = Duration::from_secs(4);
/// The least and the most that a search gets of the time that is left.
const SHARE_OF_THE_SEARCH: (f64, f64) = (0.25, 0.75);

#[derive(Clone, Copy)]
pub struct Schedule<'a> {
    clock: &'a Clock,
    /// The reading of the clock by which the work must be done.
    end: Option<Duration>,
    pacing: Pacing,
}

/// Work that can stop early, and still leave something of use.
#[derive(Clone, Copy)]
pub enum Stage {
    /// Finding the mutants that each candidate kills.
    Choosing,
    Shrinking,
    Enriching,
    Rerunning,
    /// Running the inputs that were not chosen, to see whether the chosen ones depend on them.
    Disturbing,
    /// Finding the parts of each result in which a mutant shows.
    Asserting,
    /// Running the reproductions of hangs and crashes, each of which may take seconds.
    Confirming,
}

struct Budget {
    /// Under a deadline, its share of the time that is left.
    share: f64,
    /// What it leaves out of that time, for the stages after it.
    kept_back: Duration,
    /// With no deadline and no number of evaluations, the seconds that it gets once and for each
    /// item. Few crates need that much.
    seconds: (f64, f64),
}

impl Stage {
    fn budget(self) -> Budget {
        let (share, kept_back, seconds) = match self {
            Self::Choosing => (0.1, FOR_VERIFYING, (8.0, 0.0005)),
            Self::Shrinking => (0.25, FOR_VERIFYING, (16.0, 0.003)),
            Self::Enriching => (0.06, FOR_VERIFYING, (6.0, 0.002)),
            Self::Rerunning => (0.35, FOR_VERIFYING, (30.0, 0.04)),
            Self::Disturbing => (0.1, FOR_VERIFYING, (30.0, 0.01)),
            Self::Asserting => (0.15, FOR_VERIFYING, (10.0, 0.01)),
            Self::Confirming => (0.3, Duration::ZERO, (12.0, 0.05)),
        };
        Budget { share, kept_back, seconds }
    }
}

impl<'a> Schedule<'a> {
    pub fn new(clock: &'a Clock, deadline: Option<Duration>, pacing: Pacing) -> Self {
        let (share, least) = RESERVE;
        let end = deadline.map(|time| time.saturating_sub(time.mul_f64(share).max(least)));
        Self { clock, end, pacing }
    }

    /// The time until the deadline, if there is one.
    pub fn left(&self) -> Option<Duration> {
        self.end.map(|end| end.saturating_sub(self.clock.elapsed()))
    }

    /// A schedule for work that gets this share of what is left.
    pub fn part(self, share: f64) -> Self {
        let end = self.left().map(|left| self.clock.elapsed() + left.mul_f64(share));
        Self { end, ..self }
    }

    /// Whether the clock may change a result even where there is no deadline.
    pub fn is_by_the_clock(&self) -> bool {
        self.pacing == Pacing::Clock
    }

    /// When a stage must end that begins now, and has so many items to work on.
    pub fn end_of(&self, stage: Stage, items: usize) -> Option<Instant> {
        let Budget { share, kept_back, seconds: (once, each) } = stage.budget();
        let usual = Duration::from_secs_f64(once + each * items as f64);
        let time = match self.left() {
            Some(left) => Some(left.saturating_sub(kept_back).max(left / 2).mul_f64(share)),
            None => self.is_by_the_clock().then_some(usual),
        };
        time.map(|time| Instant::now() + time)
    }

    /// The time for a search that begins now. It is less the more the search covers, because each
    /// branch will need a test.
    pub fn time_to_search(&self) -> impl Fn(usize) -> Option<Duration> + use<> {
        let left = self.left();
        move |covered| {
            let ((once, each), (least, most)) = (AFTER_THE_SEARCH, SHARE_OF_THE_SEARCH);
            let spare = left?.saturating_sub(once + each.mul_f64(covered as f64));
            Some(spare.clamp(left?.mul_f64(least), left?.mul_f64(most)))
        }
    }

    /// How many of `count` items fit in what is left, if all of them would take this long.
    pub fn affordable(&self, count: usize, time: Duration) -> usize {
        let share = self.left().map_or(1.0, |left| left.div_duration_f64(time));
        ((count as f64 * share) as usize).max(1).min(count)
    }
}

/// The time for each of the `jobs` that remain, so that a few slow ones do not take that of all the
/// rest. The `workers` run them side by side, and one job in `slow` is expected to need all of it.
pub fn fair_time(end: Instant, jobs: usize, workers: usize, slow: usize) -> Duration {
    end.saturating_duration_since(Instant::now()) / jobs.div_ceil(workers * slow) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_seconds<T>(seconds: Option<u64>, pacing: Pacing, ask: impl Fn(Schedule) -> T) -> T {
        let clock = Clock::start();
        clock.paused(|| ask(Schedule::new(&clock, seconds.map(Duration::from_secs), pacing)))
    }

    #[test]
    fn only_a_deadline_limits_a_run_that_has_to_repeat() {
        let end = |schedule: Schedule| schedule.end_of(Stage::Shrinking, 10).is_some();
        assert!(!with_seconds(None, Pacing::Steps, end));
        assert!(with_seconds(None, Pacing::Clock, end));
        assert!(with_seconds(Some(9), Pacing::Steps, end));
    }

    #[test]
    fn a_search_gets_less_time_as_it_covers_more_but_never_none() {
        let seconds = with_seconds(Some(100), Pacing::Clock, |schedule| {
            [0, 990, 100_000].map(|covered| schedule.time_to_search()(covered).unwrap().as_secs())
        });
        assert_eq!(seconds, [73, 52, 24]);
    }

    #[test]
    fn work_is_cut_in_proportion_and_never_to_nothing() {
        let fit = |deadline, seconds| {
            with_seconds(deadline, Pacing::Clock, |it| {
                it.affordable(10, Duration::from_secs(seconds))
            })
        };
        assert_eq!(
            [fit(None, 900), fit(Some(100), 9), fit(Some(100), 200), fit(Some(1), 900)],
            [10, 10, 4, 1]
        );
    }
}
