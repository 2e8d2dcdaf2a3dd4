//! The jobs of a pool whose workers run each input on two versions of the crate.

use std::time::{Duration, Instant};

use anyhow::Result;
use sbst_search::{Archive, DivergenceSearch, Promote, Standing, TargetId, Value};

use super::pool::Pool;
use super::process::Deadline;
use crate::execute::protocol::{Compared, Job, Reply, Request, Suspect};
use crate::model::SearchSettings;
use crate::os::interrupt;
use crate::util;

/// Effort does not see a call that sleeps, so a job also ends after this long.
const SLICE: Duration = Duration::from_millis(300);
/// The inputs that have killed a worker mostly have one cause.
const MOST_DEATHS: usize = 3;

impl Pool<'_> {
    /// Mutates the inputs that are near a change, until the `settings`' budget is spent.
    pub fn search_divergence(
        &self,
        archives: &[Archive],
        settings: SearchSettings,
        promote: Promote,
    ) -> Result<()> {
        let end = settings.time.map(|time| Instant::now() + time);
        let mut search = DivergenceSearch::new(
            self.problem(),
            archives,
            settings.seed,
            settings.evaluations,
            promote,
        );
        while !interrupt::is_requested() && !util::has_passed(end) {
            let wave = search.next_wave(|target| match self.is_hopeless(target) {
                true => Standing::Retired,
                false if self.supervisor.record(target).compared.suspects.is_empty() => {
                    Standing::Alike
                }
                false => Standing::Differs,
            });
            let replies = self.each(wave, |supervisor, worker, job| {
                if util::has_passed(end) {
                    return Ok(None);
                }
                let slice = settings.evaluations.is_none().then(|| Instant::now() + SLICE);
                let soft = util::earliest(end, slice);
                let deadline =
                    Deadline { soft, hard: end, is_interruptible: true, ..self.deadline() };
                let mut request = Request::new(job.target, Job::SearchDivergence(Box::new(job)));
                supervisor.perform(worker, &mut request, deadline)
            })?;
            if replies.iter().all(Option::is_none) {
                break;
            }
            for reply in replies {
                if let Some(Reply::DivergenceSearched(job)) = reply {
                    search.merge(*job);
                }
            }
        }
        Ok(())
    }

    /// What has come of each target's calls so far.
    pub fn compared(&self) -> Vec<Compared> {
        let targets = (0..self.problem().targets.len()).map(TargetId);
        targets.map(|target| self.supervisor.record(target).compared.clone()).collect()
    }

    /// The smallest inputs that have killed a worker, in whichever version.
    pub fn fatal_inputs(&self) -> Vec<(TargetId, Value)> {
        let of_target = |target| {
            let mut inputs = Vec::from_iter(self.supervisor.record(target).deaths.keys().cloned());
            inputs.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            inputs
                .into_iter()
                .take(MOST_DEATHS)
                .map(move |words| (target, self.problem().decode(target, &words)))
        };
        (0..self.problem().targets.len()).map(TargetId).flat_map(of_target).collect()
    }

    /// The suspects' inputs, each as small as there is time to make it before the `end`.
    pub fn shrink_suspects(
        &self,
        suspects: Vec<(TargetId, Suspect)>,
        end: Option<Instant>,
    ) -> Result<Vec<(TargetId, Value)>> {
        self.each(suspects, |supervisor, worker, (target, suspect)| {
            let whole = supervisor.problem.decode(target, &suspect.input);
            if util::has_passed(end) {
                return Ok((target, whole));
            }
            let mut request = Request::new(target, Job::ShrinkSuspect(suspect));
            let deadline = Deadline { soft: end, hard: end, ..self.deadline() };
            Ok(match supervisor.perform(worker, &mut request, deadline)? {
                Some(Reply::Shrunk(input)) => (target, input),
                _ => (target, whole),
            })
        })
    }
}
