//! Hands out the jobs that switch mutants on.
//!
//! A mutant can corrupt its process, so those workers never do anything else. What they find only
//! decides which inputs and assertions are kept: each expected value comes from a clean worker.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{
    FailureId, Kill, MutantId, MutantSearch, MutantSet, SiteId, TargetId, Value, Wish,
};

use super::pool::Pool;
use super::process::Deadline;
use super::search::Searched;
use super::workers::Workers;
use crate::execute::protocol::{Examination, Job, Keeps, Reply, Request};
use crate::model::{Pacing, SearchSettings, Witnesses};
use crate::os::interrupt;
use crate::schedule::fair_time;
use crate::{progress, util};

/// The backstop for a search for mutants that was given no budget.
const DEFAULT_TIME: Duration = Duration::from_secs(15);
/// The backstop for one job on a slow function.
const JOB_TIME: Duration = Duration::from_secs(3);
/// Jobs learn of each other's fatal mutants after each batch, however many workers there are. So
/// batches are small while those keep turning up.
const SMALLEST_BATCH: usize = 2;
const LARGEST_BATCH: usize = 32;
const EXAMINATIONS_PER_JOB: usize = 32;
/// One job in so many is expected to need all the time that it is given.
const SLOW_JOBS: usize = 8;
/// In a large crate a worker takes longer to start than most jobs do. So where the clock has a say,
/// one that may be corrupt serves for this long.
const LIFE_WITH_UNSAFE_CODE: Duration = Duration::from_millis(300);

/// The mutants that an input kills, each with the parts of the result in which that shows.
type Kills = Vec<(MutantId, Witnesses)>;

/// An input to shrink, and what it must go on doing.
pub struct Shrinking {
    pub target: TargetId,
    pub input: Value,
    pub keeps: Keeps,
}

pub struct MutantWorkers<'a, 'p> {
    pool: &'a Pool<'p>,
    workers: Workers,
    /// The failures that a passing test may have.
    deliberate: Vec<FailureId>,
    /// The mutants that have killed a worker. They are not run again.
    fatal: BTreeSet<MutantId>,
    batch: usize,
    /// Whether a mutant may corrupt memory unnoticed, so that workers must soon be replaced.
    has_unsafe_code: bool,
}

impl<'a, 'p> MutantWorkers<'a, 'p> {
    pub fn new(pool: &'a Pool<'p>, deliberate: Vec<FailureId>, has_unsafe_code: bool) -> Self {
        let workers = Workers::new(pool.setup().limits.pacing, pool.size());
        Self {
            pool,
            workers,
            deliberate,
            fatal: BTreeSet::new(),
            batch: SMALLEST_BATCH,
            has_unsafe_code,
        }
    }

    /// The inputs that kill mutants, and the mutants that were reached but survive. It takes what
    /// is left of the time of the search.
    pub fn search(
        &mut self,
        Searched { archives, time_left, .. }: &Searched,
        settings: SearchSettings,
        unwanted: MutantSet,
    ) -> Result<(Vec<Kill>, BTreeSet<MutantId>)> {
        let has_budget = settings.time.is_some() || settings.evaluations.is_some();
        let time = util::earliest(*time_left, (!has_budget).then_some(DEFAULT_TIME));
        let deadline = time.map(|time| Instant::now() + time);
        let problem = self.pool.problem();
        let owners: BTreeMap<_, _> = (0..)
            .map(TargetId)
            .zip(&problem.targets[..archives.len()])
            .flat_map(|(id, target)| target.functions.iter().map(move |&function| (function, id)))
            .collect();
        let owner = |mutant: MutantId| {
            owners.get(&problem.graph.function(SiteId(sbst::mutant::parts(mutant.0).0))).copied()
        };
        let mut search = MutantSearch::new(
            problem,
            archives,
            settings.seed,
            settings.evaluations,
            unwanted,
            &owner,
        );
        while !interrupt::is_requested() && !util::has_passed(deadline) {
            let wave: Vec<_> = search
                .next_wave()
                .into_iter()
                .map(|mutant_job| (mutant_job.target, Job::SearchMutants(Box::new(mutant_job))))
                .collect();
            if wave.is_empty() {
                break;
            }
            for reply in self.run(wave, deadline)? {
                if let Some(Reply::MutantsSearched(mutant_job)) = reply {
                    search.merge(*mutant_job);
                }
            }
        }
        Ok(search.finish())
    }

    /// For each input that there is time for before the `end`, the mutants that it kills.
    pub fn examine(
        &mut self,
        inputs: Vec<(TargetId, Examination)>,
        end: Option<Instant>,
    ) -> Result<Vec<Option<Kills>>> {
        let pieces =
            || inputs.chunk_by(|a, b| a.0 == b.0).flat_map(|all| all.chunks(EXAMINATIONS_PER_JOB));
        let job = |piece: &[(TargetId, Examination)]| {
            (piece[0].0, Job::Examine(piece.iter().map(|(_, one)| one.clone()).collect()))
        };
        let replies = self.run(pieces().map(job).collect(), end)?;
        let kills = pieces().zip(replies).flat_map(|(piece, reply)| {
            let done = if let Some(Reply::Examined(kills)) = reply { kills } else { Vec::new() };
            done.into_iter().map(Some).chain(std::iter::repeat(None)).take(piece.len())
        });
        Ok(kills.collect())
    }

    /// Shrinks the inputs, the first ones first. Returns how many were left as they are.
    pub fn shrink(&mut self, inputs: &mut [Shrinking], end: Option<Instant>) -> Result<usize> {
        self.change(
            inputs.iter_mut().collect(),
            |one| Job::Shrink(one.input.clone(), one.keeps.clone()),
            end,
        )
    }

    /// Gives shrunk inputs values that show something.
    pub fn enrich(
        &mut self,
        inputs: Vec<&mut Shrinking>,
        wishes: impl Fn(&Shrinking) -> Vec<Wish>,
        end: Option<Instant>,
    ) -> Result<()> {
        let job = |one: &Shrinking| Job::Enrich(one.input.clone(), one.keeps.clone(), wishes(one));
        self.change(inputs, job, end).map(drop)
    }

    fn change(
        &mut self,
        inputs: Vec<&mut Shrinking>,
        job: impl Fn(&Shrinking) -> Job,
        end: Option<Instant>,
    ) -> Result<usize> {
        let replies = self.run(inputs.iter().map(|one| (one.target, job(one))).collect(), end)?;
        let unshrunk = replies.iter().filter(|reply| reply.is_none()).count();
        for (one, reply) in inputs.into_iter().zip(replies) {
            if let Some(Reply::Shrunk(shrunk)) = reply {
                one.input = shrunk;
            }
        }
        Ok(if util::has_passed(end) { unshrunk } else { 0 })
    }

    fn run(
        &mut self,
        jobs: Vec<(TargetId, Job)>,
        end: Option<Instant>,
    ) -> Result<Vec<Option<Reply>>> {
        progress::expect_jobs(jobs.len());
        let mut replies = Vec::new();
        let mut jobs = jobs.into_iter();
        let by_clock = self.pool.setup().limits.pacing == Pacing::Clock;
        while jobs.len() > 0 {
            let fair = end.map(|end| fair_time(end, jobs.len(), self.pool.size(), SLOW_JOBS));
            let time = util::earliest(fair, Some(JOB_TIME)).filter(|_| by_clock);
            let batch = jobs.by_ref().take(self.batch).collect();
            let fatal_before = self.fatal.len();
            let done = self.workers.each(batch, |worker, (target, job)| {
                if util::has_passed(end) {
                    return (Ok(None), BTreeSet::new());
                }
                let soft = util::earliest(end, time.map(|time| Instant::now() + time));
                let deadline = Deadline {
                    soft,
                    hard: end,
                    is_interruptible: matches!(job, Job::SearchMutants(_)),
                    ..self.pool.deadline()
                };
                let mut request = Request {
                    spared: self.fatal.clone(),
                    deliberate: self.deliberate.clone(),
                    ..Request::new(target, job)
                };
                let reply = self.pool.perform(worker, &mut request, deadline);
                worker.take_if(|worker| {
                    self.has_unsafe_code
                        && (!by_clock || worker.started.elapsed() > LIFE_WITH_UNSAFE_CODE)
                });
                (reply, request.spared)
            });
            for (reply, spared) in done {
                replies.push(reply?);
                self.fatal.extend(spared);
            }
            let is_calm = self.fatal.len() <= fatal_before + 1;
            self.batch = if is_calm { LARGEST_BATCH.min(2 * self.batch) } else { SMALLEST_BATCH };
        }
        Ok(replies)
    }
}
