//! Explores the states of a type in a worker, and keeps the trail that it sends on disk.
//!
//! An exploration always makes the same calls in the same order. So after a death it is run again,
//! and told the number of the call that it must not make.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use sbst_search::sweep::{self, Label};
use sbst_search::{Archive, Input, TargetId};

use super::pool::Pool;
use super::process::{Deadline, WorkerProcess};
use crate::execute::protocol::{
    Counterexample, ExploreJob, Explored, INPUT_CAPACITY, Job, Reply, Request, Witness,
};
use crate::model::RunSetup;
use crate::os::{self, interrupt};
use crate::plan::{Gap, Moves};

/// The most calls in a test, and the most words of those. An input needs some more for the rest.
pub const LONGEST_SEQUENCE: usize = 50_000;
const MOST_WORDS: usize = INPUT_CAPACITY / 8 * 7;
/// Each death costs a whole run, so after this many the exploration ends at the next.
const MOST_DEATHS: usize = 8;

/// An exploration, with the paths that its trail gives.
pub struct Traversal {
    pub explored: Explored,
    /// Paths of calls. Each ends with a call that came nearest to a branch, or was the first to
    /// fail in some way.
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
        time: Duration,
        folder: &Path,
        progress: impl Fn(u64),
    ) -> Result<Traversal> {
        interrupt::defer();
        let deadline = Deadline {
            soft: Some(Instant::now() + time),
            is_interruptible: true,
            ..self.deadline()
        };
        // The worker stops of its own accord at the limit, and needs room to do so.
        let mut setup: RunSetup = self.setup().clone();
        setup.limits.memory_bytes *= 3;
        loop {
            let mut trail = tempfile::tempfile_in(folder).context("cannot create the trail")?;
            let mut worker = self.worker(&setup)?;
            let mut written = 0;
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
                traversal.follow(&mut trail, &job.calls[1]).context("cannot read the trail")?;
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
        let job = ExploreJob { fatal: Vec::new(), max_calls: u64::MAX, ..job };
        let mut idle = None::<WorkerProcess>;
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
    fn follow(&mut self, trail: &mut std::fs::File, steps: &[Input]) -> std::io::Result<()> {
        let Explored { witnesses, failures, dead_ends, violations, .. } = &self.explored;
        let fits = |path: &Vec<Label>| {
            let inputs = path.iter().skip(1).filter_map(|&label| steps.get(label as usize));
            inputs.map(Vec::len).sum::<usize>() <= MOST_WORDS
        };
        let mut path = |visit| {
            sweep::path(trail, visit, LONGEST_SEQUENCE)
                .map(|path| path.filter(fits))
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

pub struct ExploreRound<'a> {
    pub moves: Moves<'a>,
    pub traversal: Traversal,
}

impl ExploreRound<'_> {
    pub fn is_finished(&self) -> bool {
        self.traversal.explored.limit.is_none()
    }
}

pub struct ExploreRounds<'a> {
    /// The rounds, in the order that they were made.
    pub all: Vec<ExploreRound<'a>>,
    /// The gaps that no round can close.
    pub gaps: Vec<Gap>,
    /// The calls of the search.
    pub evaluations: u64,
}

impl<'a> ExploreRounds<'a> {
    /// The calls of all the rounds, and of the search between them.
    pub fn calls(&self) -> u64 {
        self.evaluations + self.all.iter().map(|round| round.traversal.explored.calls).sum::<u64>()
    }

    /// The round that the verdict is about: the last that came to its end, or else the first.
    pub fn widest(&self) -> &ExploreRound<'a> {
        self.all.iter().rfind(|round| round.is_finished()).unwrap_or(&self.all[0])
    }
}
