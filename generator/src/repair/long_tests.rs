//! Finds a patch for a test that fails early and runs long once it passes, such as one that tries every input.
//!
//! With the right edit, such a test is stopped as if it hung. Only the real build can tell the two
//! apart, and a hang costs seconds there, so this comes when nothing else has given a patch.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::best::MOST_ATTACKS;
use super::oracle::Role;
use super::plausible::Plausible;
use super::state::{State, is_over};
use crate::model::FailureKind;

const MOST_EDITS: usize = 200;
const MOST_TIME: Duration = Duration::from_secs(30);

impl State<'_> {
    /// Tries the edits with which a failing test does not finish on the real build, the smallest first.
    pub(super) fn try_long_tests(&mut self) -> Result<()> {
        let left = self.of.schedule.part(0.5).left().unwrap_or(MOST_TIME);
        let end = Some(Instant::now() + left.min(MOST_TIME));
        // The test of a finding is short, and one that hangs now is stopped with most edits.
        let mut bugs = self.survey.bugs.iter();
        let may_be_long =
            bugs.all(|it| it.finding.is_none() && it.failure.kind == FailureKind::Panic);
        if !may_be_long || self.screened.is_empty() || self.attacks >= MOST_ATTACKS || is_over(end)
        {
            return Ok(());
        }
        self.of.progress.stage("trying edits on long tests");
        let (workspace, tests) = (self.of.workspace, &self.survey.tests);
        let mut edits = std::mem::take(&mut self.screened);
        edits.sort_by_cached_key(|id| self.size(&[*id]));
        let mut chosen = BTreeSet::from_iter(edits.iter().take(MOST_EDITS).copied());
        let mut build = workspace.switched(&self.edits, &mut chosen)?;
        build.compile(&tests.programs, tests.all.iter().map(|it| it.program))?;
        let [bugs, required] =
            [Role::Bug, Role::Required].map(|role| tests.that(|it| it.role == role));
        for id in edits.into_iter().filter(|id| chosen.contains(id)).take_while(|_| !is_over(end)) {
            let trials = self.trials(&build);
            if !(trials.passes(&[id], &required)? && trials.leaves_unfinished(&[id], &bugs)?) {
                continue;
            }
            let texts = workspace.code.patched(&[&self.edits[id.0]]);
            if let Some(failed) = workspace.confirm(tests, &texts)? {
                let (met, failed) = (tests.all.len(), failed.into_iter().collect());
                self.plausible = vec![Plausible { met, failed, ..Plausible::new(vec![id]) }];
                return self.attack_the_best(&mut build);
            }
        }
        Ok(())
    }
}
