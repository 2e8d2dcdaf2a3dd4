//! Attacks the best of the plausible candidates, and confirms those that are left.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::build::Build;
use super::confirm;
use super::oracle::Role;
use super::plausible::{Attacked, Plausible, rank};
use super::state::{State, is_over};
use crate::model::Patch;

const MOST_PATCHES: usize = 3;
pub(super) const MOST_ATTACKS: usize = 8;
/// Once there is a patch and the run has taken this long, only one that may be better is attacked.
const PATIENCE: Duration = Duration::from_secs(15);

impl State<'_> {
    /// Attacks candidates until the best have all been attacked, and then confirms those.
    pub(super) fn attack_the_best(&mut self, build: &mut Build) -> Result<()> {
        let mut longest = Duration::ZERO;
        loop {
            let mut all = std::mem::take(&mut self.plausible);
            rank(&mut all, &self.survey.tests, |edits| self.size(edits));
            self.plausible = all;
            let next =
                self.plausible.iter().take(MOST_PATCHES).position(|it| it.attacked.is_none());
            let is_late = self.of.workspace.project.clock.elapsed() > PATIENCE;
            let is_worth_it = |&at: &usize| {
                let has_time = self.of.schedule.left().is_none_or(|left| left > 2 * longest);
                self.attacks < MOST_ATTACKS && has_time && !is_over(None) && (at == 0 || !is_late)
            };
            let started = Instant::now();
            match next.filter(is_worth_it) {
                Some(at) => self.attack(at, build)?,
                None if self.confirm()? => return Ok(()),
                None => {}
            }
            longest = longest.max(started.elapsed());
        }
    }

    fn attack(&mut self, at: usize, build: &mut Build) -> Result<()> {
        let workspace = self.of.workspace;
        let edits = Vec::from_iter(self.plausible[at].edits.iter().map(|id| &self.edits[id.0]));
        log::info!("attacking {edits:?}");
        let texts = workspace.formatted(workspace.code.patched(&edits))?;
        let is_a_repeat =
            self.plausible.iter().flat_map(|it| &it.attacked).any(|it| it.texts == texts);
        if is_a_repeat || workspace.draws_a_warning(&texts)? {
            self.plausible.remove(at);
            return Ok(());
        }
        self.attacks += 1;
        let mut attacked = Attacked { texts, ..Attacked::default() };
        match (self.of.attacker)(confirm::after(&attacked.texts)) {
            Err(error) => attacked.not_searched = Some(format!("{error:#}")),
            Ok(attacks) => {
                for (of, mut attack) in attacks {
                    attacked.unreached.append(&mut attack.unreached);
                    attacked.calls += attack.calls;
                    attacked.findings.extend(self.survey.add(workspace, build, of, attack)?);
                }
            }
        }
        self.of.progress.stage("trying edits");
        let before = self.plausible.len();
        if attacked.untested().any(Role::is_binding) {
            self.plausible.remove(at);
        } else {
            self.plausible[at].attacked = Some(attacked);
        }
        let all = std::mem::take(&mut self.plausible);
        self.plausible = self.judge(build, all, None)?;
        self.result.refuted += before - self.plausible.len();
        Ok(())
    }

    /// Confirms the best candidates that have been attacked. Returns false if there were some, and all are dropped.
    fn confirm(&mut self) -> Result<bool> {
        self.of.progress.stage("confirming the patches");
        let best = Vec::from_iter(self.plausible.extract_if(.., |it| it.attacked.is_some()));
        let has_none = best.is_empty();
        for Plausible { edits, attacked, .. } in best {
            let Some(attacked) = attacked.filter(|_| self.result.patches.len() < MOST_PATCHES)
            else {
                break;
            };
            if let Some(failed) = self.of.workspace.confirm(&self.survey.tests, &attacked.texts)? {
                let edits_unsafe_code = edits.iter().any(|id| self.edits[id.0].is_unsafe);
                let patch =
                    Patch { edits_unsafe_code, ..attacked.describe(&self.survey.tests, &failed) };
                self.result.patches.push((patch, attacked.texts));
            }
        }
        Ok(has_none || !self.result.patches.is_empty())
    }
}
