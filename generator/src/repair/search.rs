//! The course of a repair: waves of edits are tried, and the best of those that pass are attacked.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::best::MOST_ATTACKS;
use super::build::Build;
use super::combine::{Combination, twins};
use super::failing::Survey;
use super::oracle::Role;
use super::plausible::Plausible;
use super::state::{Repaired, Search, State, is_over};
use super::trials::Candidate;
use super::unswitched::MOST_REAL_TRIALS;
use super::waves::Waves;
use crate::edits::EditId;
use crate::model::FailureKind;
use crate::util;

/// So often, a candidate may make a test take much longer than it does now.
const REPRIEVES: usize = 3;
/// A wave costs less than an attack, so a few more are tried for a better patch than the first.
const LEAST_WAVES: usize = 2;
/// So many edits that pass some failing test are kept for the search of combinations.
const MOST_PROMISING: usize = 64;
/// Where the bug is a hang, most edits take all their steps. So each is first allowed so many times fewer.
const HASTE: u64 = 16;
/// With no deadline, no wave starts after this long.
const USUAL_TIME: Duration = Duration::from_secs(120);
const TIME_TO_COMBINE: Duration = Duration::from_secs(10);

impl<'a> Search<'a> {
    pub fn run(&'a self, survey: Survey) -> Result<Repaired> {
        let mut edits = self.workspace.code.edits(&|location| self.suspicion.of(location) > 0.0);
        edits.retain(|edit| {
            self.workspace.crates.iter().all(|it| edit.suits(it.unit.rust_version()))
        });
        log::info!("there are {} edits", edits.len());
        let mut waves = Waves::new(&edits, self.suspicion);
        let end = Some(Instant::now() + self.schedule.part(0.5).left().unwrap_or(USUAL_TIME));
        let (plausible, promising, screened, result) = Default::default();
        let mut state = State {
            of: self,
            survey,
            edits,
            plausible,
            promising,
            screened,
            is_worth_combining: false,
            reprieves: REPRIEVES.into(),
            real_trials: MOST_REAL_TRIALS,
            attacks: 0,
            result,
        };
        for count in 1.. {
            let wave = waves.next(&self.workspace.code, &state.edits);
            let mut build = state.try_wave(wave, (count >= LEAST_WAVES, waves.is_empty()), end)?;
            let is_last = waves.is_empty() || is_over(end);
            if is_last || count >= LEAST_WAVES {
                state.attack_the_best(&mut build)?;
            }
            if is_last || !state.result.patches.is_empty() || state.attacks >= MOST_ATTACKS {
                break;
            }
        }
        if state.result.patches.is_empty() {
            state.try_long_tests()?;
        }
        Ok(Repaired { has_untried: !waves.is_empty(), ..state.result })
    }
}

impl<'a> State<'a> {
    /// Builds a wave, with the edits that are still of use, and adds its plausible candidates.
    fn try_wave(
        &mut self,
        wave: BTreeSet<EditId>,
        (is_later, is_last): (bool, bool),
        end: Option<Instant>,
    ) -> Result<Build<'a>> {
        self.of.progress.stage("compiling edits");
        let kept = self.plausible.iter().flat_map(|it| &it.edits).chain(&self.promising);
        let mut chosen = wave.iter().chain(kept).copied().collect();
        let mut build = self.of.workspace.switched(&self.edits, &mut chosen)?;
        self.plausible.retain(|it| it.edits.iter().all(|id| chosen.contains(id)));
        self.promising.retain(|id| chosen.contains(id));
        let tests = &self.survey.tests;
        build.compile(
            &tests.programs,
            tests.all.iter().filter(|it| it.role == Role::Bug).map(|it| it.program),
        )?;

        self.of.progress.stage("trying edits");
        let mut new = Vec::from_iter(wave.intersection(&chosen).copied());
        let suspicion = |id: &EditId| self.of.suspicion.of(self.edits[id.0].location);
        new.sort_by(|a, b| suspicion(b).total_cmp(&suspicion(a)));
        self.result.candidates += new.len();
        let mut twins = twins(&self.of.workspace.code, &self.edits, &chosen);
        twins.retain(|it| it.iter().any(|id| wave.contains(id)));
        self.result.candidates += twins.len();
        let hangs = self.survey.bugs.iter().any(|it| it.failure.kind == FailureKind::Hang);
        let mut promising =
            self.try_edits(&mut build, (&new, &twins), if hangs { HASTE } else { 1 }, end)?;
        if hangs && self.plausible.is_empty() {
            promising = self.try_edits(&mut build, (&new, &twins), 1, end)?;
        }
        let may_have_parts = self.survey.bugs.len() > 1 && !promising.is_empty();
        self.promising.extend(promising);
        self.promising.truncate(MOST_PROMISING);

        self.is_worth_combining |= may_have_parts;
        if self.plausible.is_empty()
            && !self.promising.is_empty()
            && (is_last || (is_later && self.is_worth_combining))
        {
            self.is_worth_combining = false;
            self.of.progress.stage("combining edits");
            let end = util::earliest(end, Some(Instant::now() + TIME_TO_COMBINE));
            let available = &Vec::from_iter(chosen);
            let combination = Combination {
                trials: self.trials(&build),
                promising: &self.promising,
                available,
                end,
            };
            let (found, tried) = combination.search(self.of.seed)?;
            self.result.candidates += tried;
            self.plausible =
                self.judge(&build, found.into_iter().map(Plausible::new).collect(), None)?;
        }
        Ok(build)
    }

    /// Adds the plausible ones of some edits and twins. Returns the edits that pass some failing test.
    fn try_edits(
        &mut self,
        build: &mut Build,
        (edits, twins): (&[EditId], &[Candidate]),
        haste: u64,
        end: Option<Instant>,
    ) -> Result<Vec<EditId>> {
        let (trials, tests) = (self.trials(build), &self.survey.tests);
        let unscreened = edits.iter().map(|&id| (id, None)).collect();
        let screened = self.keep(unscreened, end, |(id, is_promising)| {
            *is_promising = trials.is_promising(&[*id], haste)?;
            Ok(*is_promising != Some(false))
        })?;
        let promising = Vec::from_iter(screened.iter().filter_map(|(id, it)| it.and(Some(*id))));
        log::info!("{} of {} edits pass some failing test", promising.len(), edits.len());
        let twins = twins.iter().filter(|it| it.iter().all(|id| !promising.contains(id)));
        let twins = self.keep(twins.cloned().collect(), end, |it| {
            Ok(trials.is_promising(it, haste)? == Some(true))
        })?;
        if !(promising.is_empty() && twins.is_empty() && self.promising.is_empty()) {
            build.compile(&tests.programs, tests.all.iter().map(|it| it.program))?;
        }
        let singles = || promising.iter().map(|&id| Plausible::new(vec![id]));
        let soon = self.of.schedule.part(0.6).left().map(|it| Instant::now() + it);
        let all = singles().chain(twins.into_iter().map(Plausible::new)).collect();
        let mut new = self.judge(build, all, soon)?;
        if new.is_empty()
            && self.plausible.is_empty()
            && self.excuse_unswitched_tests(build, &promising, end)?
        {
            new = self.judge(build, singles().collect(), soon)?;
        }
        log::info!("{} edits are plausible", new.len());
        self.plausible.extend(new);
        self.screened.extend(screened.iter().map(|(id, _)| id));
        Ok(promising)
    }
}
