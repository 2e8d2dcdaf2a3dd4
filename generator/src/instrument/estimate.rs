//! Estimates how long rustc will take, and so how much harness and optimisation there is time for.

use std::time::Duration;

use crate::plan::Planner;
use crate::schedule::Schedule;

/// The seconds that rustc takes to check a MiB of functions with probes, and a MiB of harness.
const CHECK_SECONDS: (f64, f64) = (13.0, 3.0);
/// An attempt that took less than this share of the estimate has failed too early to tell much.
const LEAST_CORRECTION: f64 = 0.5;
/// Without a deadline, optimisation is worth so long a build, and is given up after so long.
const WORTH_OPTIMISING: Duration = Duration::from_secs(42);
const LONGEST_OPTIMISED: Duration = Duration::from_secs(60);
/// A build that is estimated to take longer than this is not optimised across its parts.
const WORTH_LINK_TIME_OPTIMISATION: Duration = Duration::from_secs(20);
/// Under a deadline, the share of its time that an optimised build may be expected to take.
const SHARE_IF_OPTIMISED: f64 = 0.7;
/// However little time there is, a harness may be this large.
const SMALLEST_HARNESS: usize = 96 << 10;
const MIB: f64 = (1 << 20) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Optimisation {
    Full,
    /// Each of rustc's codegen units is optimised by itself.
    Local,
    /// For the short search of a comparison, most of whose time goes to describing results.
    Light,
    /// The search is then about ten times slower.
    None,
}

impl Optimisation {
    pub fn flags(self) -> &'static [&'static str] {
        match self {
            Self::Full => &["-Copt-level=2"],
            Self::Local => &["-Copt-level=2", "-Clto=off"],
            Self::Light => &["-Copt-level=1", "-Clto=off"],
            Self::None => &["-Copt-level=0"],
        }
    }

    /// The time of a build, as a multiple of that of a check.
    fn cost(self) -> f64 {
        match self {
            Self::Full => 5.0,
            Self::Local => 4.0,
            Self::Light => 3.5,
            Self::None => 1.7,
        }
    }
}

pub struct Estimate<'a> {
    schedule: Schedule<'a>,
    source_bytes: usize,
    /// How much slower than usual a check has proved to be, once there has been one.
    correction: Option<f64>,
    has_run_over: bool,
}

impl<'a> Estimate<'a> {
    /// The `schedule` is for all the attempts to build a crate.
    pub fn new(schedule: Schedule<'a>, source_bytes: usize) -> Self {
        log::info!("the functions have {} KiB", source_bytes >> 10);
        Self { schedule, source_bytes, correction: None, has_run_over: false }
    }

    /// The largest harness that there is time for, if there is a deadline.
    pub fn most_harness_bytes(&self) -> Option<usize> {
        // A large harness nearly always has some guess that rustc rejects.
        let checks = Optimisation::None.cost() + if self.correction.is_none() { 1.0 } else { 0.0 };
        let seconds = self.schedule.left()?.as_secs_f64() / checks / self.correction.unwrap_or(1.0);
        let bytes = (seconds - self.usual_seconds(0)) / CHECK_SECONDS.1 * MIB;
        Some((bytes as usize).max(SMALLEST_HARNESS))
    }

    pub fn optimisation(&self, harness_bytes: usize) -> Optimisation {
        let check = self.usual_seconds(harness_bytes) * self.correction.unwrap_or(1.0);
        let time = |level: Optimisation| Duration::from_secs_f64(check * level.cost());
        let left = self.schedule.left().map(|left| left.mul_f64(SHARE_IF_OPTIMISED));
        let most = left.unwrap_or(WORTH_OPTIMISING);
        match time(Optimisation::Local) > most || self.has_run_over {
            true => Optimisation::None,
            false if time(Optimisation::Full) > most.min(WORTH_LINK_TIME_OPTIMISATION) => {
                Optimisation::Local
            }
            false => Optimisation::Full,
        }
    }

    /// How long a build may take before it is tried again with no optimisation.
    pub fn patience(&self, optimisation: Optimisation) -> Duration {
        let usual = self.schedule.is_by_the_clock().then_some(LONGEST_OPTIMISED);
        let most = self.schedule.left().or(usual).filter(|_| optimisation != Optimisation::None);
        most.unwrap_or(Duration::MAX)
    }

    pub fn note_running_over(&mut self) {
        self.has_run_over = true;
    }

    /// Learns from a build that rustc ended with errors, and so before it generated any code.
    pub fn note_check(&mut self, harness_bytes: usize, time: Duration) {
        let measured = time.as_secs_f64() / self.usual_seconds(harness_bytes);
        let may_learn = self.schedule.is_by_the_clock() || self.schedule.left().is_some();
        self.correction = may_learn.then_some(measured.max(LEAST_CORRECTION));
    }

    fn usual_seconds(&self, harness_bytes: usize) -> f64 {
        (self.source_bytes as f64 * CHECK_SECONDS.0 + harness_bytes as f64 * CHECK_SECONDS.1) / MIB
    }
}

/// The size of a crate's functions. Each that a macro makes counts, and no comment between them does.
pub fn source_bytes(Planner { catalogue, sources, .. }: Planner) -> usize {
    let spots = catalogue.functions.iter().filter_map(|it| sources.function(&it.place, &it.name));
    spots.map(|spot| spot.extent.len()).sum()
}

#[test]
fn less_time_means_less_optimisation_and_then_less_harness() {
    let clock = crate::util::Clock::start();
    let plan = |seconds: Option<u64>| {
        let deadline = seconds.map(Duration::from_secs);
        let schedule = Schedule::new(&clock, deadline, crate::model::Pacing::Clock);
        let estimate = Estimate::new(schedule, 230 << 10);
        let fits = estimate.most_harness_bytes().is_none_or(|most| most >= 1 << 20);
        (estimate.optimisation(1 << 20), estimate.optimisation(0), fits)
    };
    clock.paused(|| {
        assert_eq!(plan(None), (Optimisation::Local, Optimisation::Full, true));
        assert_eq!(plan(Some(20)), (Optimisation::None, Optimisation::Local, true));
        assert_eq!(plan(Some(10)), (Optimisation::None, Optimisation::None, false));
    });
}
