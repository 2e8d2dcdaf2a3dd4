//! Explores the states of a type in a worker, and keeps the trail that it sends on disk.
//!
//! An exploration always makes the same calls in the same order. So after a death it is run again,
//! and told the number of the call that it must not make.

mod budget;
mod driver;
mod explorer;
mod round;
mod shorten;
mod witnesses;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use sbst_search::sweep::{self, Label, Visit};
use sbst_search::{Archive, BranchSet, Input, TargetId};
use serde::{Deserialize, Serialize};

pub(super) use explorer::run;
pub use round::{Round, Rounds};
pub(super) use shorten::shorten;

use super::process::{Deadline, Process};
use super::protocol::{Job, Reply, Request};
use super::{Pool, RunSetup};
use crate::os::{self, interrupt};
use crate::plan::explore::Role;

/// A longer sequence would not fit in an input.
pub const LONGEST_SEQUENCE: usize = 50_000;
/// Each death costs a whole run, so after this many the exploration ends at the next.
const MOST_DEATHS: usize = 8;

/// What to explore, and how far.
#[derive(Clone, Serialize, Deserialize)]
pub struct ExploreJob {
    /// The makers, and the steps.
    pub calls: [Vec<Input>; 2],
    pub roles: Vec<Role>,
    pub fields: usize,
    pub seed: u64,
    pub max_visits: u64,
    /// In bytes.
    pub max_memory: u64,
    /// The most calls of a round that may be given up.
    pub budget: Option<u64>,
    /// Whether states are told apart by their keys as well as by `==`.
    pub has_key: bool,
    /// Whether the steps are all the ways out of a state. If not, none is called a dead end.
    pub has_every_step: bool,
    /// The numbers of the calls that have killed a worker.
    pub fatal: Vec<u64>,
    /// It ends after this many calls.
    pub max_calls: u64,
}

/// A constructor or a method with its arguments, or a query.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Move {
    Make(Label),
    Step(Label),
    Ask(Label),
}

/// What ended an exploration early.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Limit {
    States,
    Memory,
    Budget,
    /// The time ran out, or the user asked it to stop.
    Told,
    /// Its worker died too often, or outside any call.
    Deaths,
}

/// Why the state that a call leads to is not known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Flaw {
    /// It ran into a limit of one call.
    Cut,
    Fatal,
    /// It met the world, in these ways.
    SideEffects(u32),
    Unsteady,
}

/// A call in some state. A constructor has none.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Witness(Option<Visit>, Label);

/// The states of which something is true.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tally {
    pub count: u64,
    examples: Vec<Visit>,
}

impl Tally {
    /// Whether there is any, even if the count was cut short.
    pub fn is_met(&self) -> bool {
        !self.examples.is_empty()
    }
}

/// What a worker found.
#[derive(Default, Serialize, Deserialize)]
pub struct Explored {
    /// What ended the sweeps.
    pub limit: Option<Limit>,
    pub flaws: BTreeMap<Move, Flaw>,
    /// There is none unless the sweeps and the count both came to their end.
    pub states: Option<u64>,
    pub visits: u64,
    pub peak_stored: u64,
    pub sweeps: u64,
    pub calls: u64,
    pub panics: u64,
    /// How many numbers each field has, and the weight of each number.
    pub widths: Vec<usize>,
    pub weights: Vec<i64>,
    /// The branches that any call took, however it then ended.
    pub reached: BranchSet,
    witnesses: Vec<Witness>,
    failures: Vec<Witness>,
    /// Those that have panicked.
    pub failed_queries: BTreeSet<Label>,
    pub dead_ends: Tally,
    /// One for each query. Only those of invariants count anything.
    pub violations: Vec<Tally>,
    /// For the measure and the sweeps, without the count.
    pub seconds: f64,
}

/// A path to a state in which something is wrong.
#[derive(Clone, Serialize, Deserialize)]
pub struct Counterexample {
    pub path: Vec<Label>,
    /// The query that fails. Without one, it is a dead end.
    pub broken: Option<Label>,
    /// The steps that return in a dead end.
    pub idle: Vec<Label>,
}

/// An exploration, with the paths that its trail gives.
pub struct Traversal {
    pub explored: Explored,
    /// Each ends with a call that came nearest to a branch, or was the first to fail in some way.
    pub paths: Vec<Vec<Label>>,
    pub counterexamples: Vec<Counterexample>,
    /// Whether a path was left out for its length.
    pub has_longer_paths: bool,
    /// Whether such a path ends in a failure.
    pub has_distant_failures: bool,
    pub peak_memory: Option<u64>,
}

impl Pool<'_> {
    /// The trail goes into `folder`, and `progress` is told how many bytes it has.
    pub fn explore(
        &self,
        mut job: ExploreJob,
        time: Option<Duration>,
        folder: &Path,
        progress: impl Fn(u64),
    ) -> Result<Traversal> {
        interrupt::defer();
        let deadline = Deadline {
            soft: time.map(|time| Instant::now() + time),
            is_interruptible: true,
            ..self.deadline()
        };
        // The worker stops of its own accord at the limit, and needs room to do so.
        let mut setup: RunSetup = self.setup().clone();
        setup.limits.memory_bytes *= 3;
        loop {
            let mut trail = tempfile::tempfile_in(folder).context("cannot create the trail")?;
            let (mut worker, mut written) = (self.worker(&setup)?, 0);
            let mut answer = worker.ask(&request(Job::Explore(job.clone())), deadline)?;
            while let Ok(Reply::Trail(bytes)) = answer.as_ref().map(|response| &response.reply) {
                trail
                    .write_all(bytes)
                    .with_context(|| format!("cannot write the trail in {}", folder.display()))?;
                written += bytes.len() as u64;
                progress(written);
                answer = worker.listen(deadline)?;
            }
            if let Ok(Reply::Explored(explored)) = answer.map(|response| response.reply) {
                let peak_memory = os::peak_memory_of(worker.id());
                drop(worker);
                let mut traversal = Traversal {
                    explored: *explored,
                    paths: Vec::new(),
                    counterexamples: Vec::new(),
                    has_longer_paths: false,
                    has_distant_failures: false,
                    peak_memory,
                };
                traversal.follow(&mut trail).context("cannot read the trail")?;
                self.shorten(&mut traversal.counterexamples, job)?;
                return Ok(traversal);
            }
            let calls = worker.shared.calls.load(Relaxed);
            match worker.shared.in_call.load(Relaxed) {
                true if job.fatal.len() < MOST_DEATHS => job.fatal.push(calls),
                _ if job.max_calls == 0 => bail!("the process that explores keeps dying"),
                _ => job.max_calls = calls.min(job.max_calls) / 2,
            }
        }
    }

    /// The archive of some inputs of a target.
    pub fn score(&self, target: TargetId, inputs: Vec<Input>) -> Result<Archive> {
        let reply =
            self.perform_alone(Request::new(target, Job::Score(inputs)), self.deadline())?;
        Ok(if let Some(Reply::Scored(archive)) = reply { archive } else { Archive::default() })
    }

    /// A counterexample whose shortening kills the worker stays as it is.
    fn shorten(&self, counterexamples: &mut [Counterexample], job: ExploreJob) -> Result<()> {
        let (job, mut idle) =
            (ExploreJob { fatal: Vec::new(), max_calls: u64::MAX, ..job }, None::<Process>);
        for counterexample in counterexamples {
            let mut worker = idle.take().map_or_else(|| self.worker(self.setup()), Ok)?;
            let answer = worker.ask(
                &request(Job::Shorten(job.clone(), counterexample.clone())),
                self.deadline(),
            )?;
            if let Ok(Reply::Shortened(shorter)) = answer.map(|response| response.reply) {
                (*counterexample, idle) = (shorter, Some(worker));
            }
        }
        Ok(())
    }
}

fn request(job: Job) -> Request {
    Request::new(TargetId(0), job)
}

impl Traversal {
    fn follow(&mut self, trail: &mut std::fs::File) -> std::io::Result<()> {
        let Explored { witnesses, failures, dead_ends, violations, .. } = &self.explored;
        let mut path = |visit| {
            sweep::path(trail, visit, LONGEST_SEQUENCE)
                .inspect(|path| self.has_longer_paths |= path.is_none())
        };
        for witness @ &Witness(from, call) in witnesses.iter().chain(failures) {
            let before = from.map_or(Ok(Some(Vec::new())), &mut path)?;
            self.has_distant_failures |= before.is_none() && failures.contains(witness);
            self.paths.extend(before.map(|before| [before, vec![call]].concat()));
        }
        for (broken, tally) in (0..).map(Some).zip(violations).chain([(None, dead_ends)]) {
            for &visit in &tally.examples {
                self.counterexamples.extend(path(visit)?.map(|path| Counterexample {
                    path,
                    broken,
                    idle: Vec::new(),
                }));
            }
        }
        Ok(())
    }
}
