//! What a search for patches knows so far, and how its steps run candidates against the tests.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::time::Instant;

use anyhow::Result;

use super::attack::Attack;
use super::build::{Build, Workspace};
use super::confirm::Texts;
use super::failing::Survey;
use super::oracle::Role;
use super::plausible::Plausible;
use super::suspicion::Suspicion;
use super::trials::Trials;
use crate::edits::{Edit, EditId};
use crate::model::Patch;
use crate::os::interrupt;
use crate::progress::{self, Progress};
use crate::schedule::Schedule;
use crate::util;

/// Attacks the code with these texts, and gives the result for each crate, by its index.
pub type Attacker<'a> = &'a dyn Fn(BTreeMap<PathBuf, String>) -> Result<Vec<(usize, Attack)>>;

pub struct Search<'a> {
    pub workspace: &'a Workspace<'a>,
    pub suspicion: &'a Suspicion,
    pub attacker: Attacker<'a>,
    pub progress: &'a Progress,
    pub schedule: Schedule<'a>,
    pub seed: u64,
}

#[derive(Default)]
pub struct Repaired {
    /// The best first. Each has its texts, and no diff yet.
    pub patches: Vec<(Patch, Texts)>,
    pub candidates: usize,
    pub refuted: usize,
    /// Whether there were edits that there was no time for.
    pub has_untried: bool,
}

pub(super) struct State<'a> {
    pub of: &'a Search<'a>,
    pub survey: Survey,
    pub edits: Vec<Edit>,
    pub plausible: Vec<Plausible>,
    pub promising: Vec<EditId>,
    /// The edits of all waves with which the quickest failing tests did not all fail.
    pub screened: Vec<EditId>,
    /// Whether there are new edits that may each mend a part of the failing tests.
    pub is_worth_combining: bool,
    pub reprieves: AtomicUsize,
    /// How many more candidates may get a real build though they fail a test.
    pub real_trials: usize,
    pub attacks: usize,
    pub result: Repaired,
}

/// Whether the time is up, or the user has pressed Ctrl-C during an attack.
pub(super) fn is_over(end: Option<Instant>) -> bool {
    util::has_passed(end) || interrupt::is_requested()
}

impl State<'_> {
    pub(super) fn trials<'t>(&'t self, build: &'t Build<'t>) -> Trials<'t> {
        Trials { build, tests: &self.survey.tests, edits: &self.edits, reprieves: &self.reprieves }
    }

    /// Those of some items that something holds of. The rest count as false once the `end` has come.
    pub(super) fn keep<T: Send>(
        &self,
        items: Vec<T>,
        end: Option<Instant>,
        holds: impl Fn(&mut T) -> Result<bool> + Sync,
    ) -> Result<Vec<T>> {
        progress::expect_jobs(items.len());
        let judge = |(): &mut (), mut item| {
            let is_kept = !(end.is_some() && is_over(end)) && holds(&mut item)?;
            progress::finish_job();
            Ok(is_kept.then_some(item))
        };
        let kept = util::in_parallel(&mut vec![(); self.of.workspace.jobs], items, judge);
        kept.into_iter().filter_map(Result::transpose).collect()
    }

    /// A candidate's size, and then how unlikely it is.
    pub(super) fn size(&self, candidate: &[EditId]) -> (impl Ord + use<>, impl Ord + use<>) {
        let edits = || candidate.iter().map(|id| &self.edits[id.0]);
        let size: usize = edits().map(|it| self.of.workspace.code.size(it)).sum();
        let suspicion = edits().map(|it| self.of.suspicion.of(it.location).to_bits()).min();
        (
            (size, edits().map(|it| it.kind).max()),
            (Reverse(suspicion), edits().map(|it| self.of.workspace.code.rarity(it)).max()),
        )
    }

    /// Runs the tests that each candidate has yet to meet, and keeps those that pass the binding ones.
    pub(super) fn judge(
        &self,
        build: &Build,
        candidates: Vec<Plausible>,
        end: Option<Instant>,
    ) -> Result<Vec<Plausible>> {
        let (trials, tests) = (self.trials(build), &self.survey.tests);
        self.keep(candidates, end, |Plausible { edits, met, failed, .. }| {
            let mut new = tests.that(|_| true);
            new.retain(|id| id.0 >= *met);
            new.sort_by_key(|&id| tests[id].role != Role::Bug);
            *met = tests.all.len();
            let (binding, others): (Vec<_>, Vec<_>) =
                new.into_iter().partition(|&id| tests[id].role.is_binding());
            let passes = trials.passes(edits, &binding)?;
            failed.extend(if passes { trials.failures(edits, &others)? } else { Vec::new() });
            Ok(passes)
        })
    }
}
