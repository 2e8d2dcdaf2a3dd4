//! Finds the failing tests that no switch can reach, such as one that calls a `const fn` at compile time.
//!
//! With a switch, even the right edit fails those. So a candidate that passes all the others is tried
//! on the real build. If it passes there, the tests that it had failed are left to that build.

use std::time::Instant;

use anyhow::Result;

use super::build::Build;
use super::oracle::Role;
use super::state::State;
use crate::edits::EditId;

/// Each takes a build, and shows nothing where the tests fail of several bugs.
pub(super) const MOST_REAL_TRIALS: usize = 3;

impl State<'_> {
    /// Whether one of these edits has shown that there are such tests.
    pub(super) fn excuse_unswitched_tests(
        &mut self,
        build: &Build,
        promising: &[EditId],
        end: Option<Instant>,
    ) -> Result<bool> {
        let (trials, tests) = (self.trials(build), &self.survey.tests);
        let [bugs, required] =
            [Role::Bug, Role::Required].map(|role| tests.that(|it| it.role == role));
        if bugs.len() < 2 || self.real_trials == 0 {
            return Ok(false);
        }
        let candidates = promising.iter().map(|&id| (id, Vec::new())).collect();
        let mut near = self.keep(candidates, end, |(id, failed)| {
            if !trials.passes(&[*id], &required)? {
                return Ok(false);
            }
            *failed = trials.failures(&[*id], &bugs)?;
            Ok(2 * failed.len() <= bugs.len())
        })?;
        near.sort_by_cached_key(|(id, failed)| (failed.len(), self.size(&[*id])));
        let workspace = self.of.workspace;
        // Those that fail the same tests most likely do so for the same reason.
        near.dedup_by(|a, b| a.1 == b.1);
        for (id, failed) in near.into_iter().take(self.real_trials) {
            self.real_trials -= 1;
            let texts = workspace.code.patched(&[&self.edits[id.0]]);
            if workspace.confirm(&self.survey.tests, &texts)?.is_some() {
                failed.iter().for_each(|it| self.survey.tests.all[it.0].most_steps = None);
                return Ok(true);
            }
        }
        Ok(false)
    }
}
