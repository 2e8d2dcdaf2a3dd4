//! Runs tests with some edits switched on.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;

use super::build::Build;
use super::oracle::{Role, Test, TestId, Tests};
use crate::edits::{Edit, EditId};
use crate::execute::Switches;
use crate::model::HANG_SECONDS;

/// How many failing tests a candidate meets first.
const SCREENED: usize = 3;
/// Most wrong candidates fail one of the first few tests, so each further batch is so many times as large.
const GROWTH: usize = 4;
/// Tests may take so many times as long as they do with no edit.
const SLOWDOWN: u32 = 5;
/// The time that a reprieve adds, with no limit on steps.
const REPRIEVE: Duration = Duration::from_secs(6);

/// Some edits that do not conflict, in order.
pub type Candidate = Vec<EditId>;

/// What tests may take.
#[derive(Clone, Copy)]
enum Allowance {
    /// One of so many parts of their steps.
    Part(u64),
    Reprieve,
}

#[derive(Clone, Copy)]
pub struct Trials<'t> {
    pub build: &'t Build<'t>,
    pub tests: &'t Tests,
    pub edits: &'t [Edit],
    /// How many more times tests that pass now may go past their limits. The bug may have cut their work short.
    pub reprieves: &'t AtomicUsize,
}

impl Trials<'_> {
    fn is_affected(&self, test: &Test, candidate: &[EditId]) -> bool {
        let reaches = |id: &EditId| test.reached.contains(&self.edits[id.0].location);
        test.most_steps.is_some()
            && self.build.program(test.program).is_some()
            && candidate.iter().any(reaches)
    }

    /// The tests with such a role whose result a candidate could change, the quickest first.
    pub fn affected(&self, candidate: &[EditId], role: Role) -> Vec<TestId> {
        self.tests.that(|it| it.role == role && self.is_affected(it, candidate))
    }

    /// Whether a candidate makes one of the quickest failing tests pass, with `haste` times fewer steps than they may take.
    /// There is no answer if they do not finish.
    pub fn is_promising(&self, candidate: &[EditId], haste: u64) -> Result<Option<bool>> {
        let ids = self.affected(candidate, Role::Bug);
        let ids = &ids[..ids.len().min(SCREENED)];
        let failed = self.run_within(candidate, ids, Allowance::Part(haste))?;
        Ok(failed.map(|failed| failed.len() < ids.len()))
    }

    /// Whether a candidate fails none of these tests, and some of them do not finish.
    pub fn leaves_unfinished(&self, candidate: &[EditId], ids: &[TestId]) -> Result<bool> {
        let mut is_unfinished = false;
        for &id in ids.iter().filter(|&&id| self.tests[id].most_steps.is_some()) {
            match self.run(candidate, &[id])? {
                Some(failed) if !failed.is_empty() => return Ok(false),
                ran => is_unfinished |= ran.is_none(),
            }
        }
        Ok(is_unfinished)
    }

    /// Whether a candidate passes each of these tests, but for those that only the real build can judge.
    pub fn passes(&self, candidate: &[EditId], ids: &[TestId]) -> Result<bool> {
        let (affected, others): (Vec<_>, Vec<_>) =
            ids.iter().partition(|&&id| self.is_affected(&self.tests[id], candidate));
        let stays_failing = |it: &Test| !it.role.passes_now() && it.most_steps.is_some();
        if others.iter().any(|&id| stays_failing(&self.tests[id])) {
            return Ok(false);
        }
        let (mut rest, mut size) = (&affected[..], GROWTH);
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(size.min(rest.len()));
            size *= GROWTH;
            let is_reprieved = || {
                batch
                    .iter()
                    .any(|&id| self.tests[id].role == Role::Required && !self.tests[id].is_added)
                    && self.reprieves.fetch_update(Relaxed, Relaxed, |it| it.checked_sub(1)).is_ok()
            };
            let failed = match self.run(candidate, batch)? {
                None if is_reprieved() => self.run_within(candidate, batch, Allowance::Reprieve)?,
                ran => ran,
            };
            let Some(failed) = failed else { return Ok(false) };
            // A test may fail only because of those that have shared its process.
            for id in failed {
                if batch.len() == 1 || self.fails_alone(candidate, id)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// Those of some tests that fail with a candidate.
    pub fn failures(&self, candidate: &[EditId], ids: &[TestId]) -> Result<Vec<TestId>> {
        let (affected, mut others): (Vec<_>, Vec<_>) =
            ids.iter().partition(|&&id| self.is_affected(&self.tests[id], candidate));
        others.retain(|&id| !self.tests[id].role.passes_now());
        match self.run(candidate, &affected)? {
            Some(failed) => others.extend(failed),
            None => {
                for id in affected {
                    others.extend(self.fails_alone(candidate, id)?.then_some(id));
                }
            }
        }
        Ok(others)
    }

    fn fails_alone(&self, candidate: &[EditId], id: TestId) -> Result<bool> {
        Ok(self.run(candidate, &[id])?.is_none_or(|failed| !failed.is_empty()))
    }

    /// The tests that fail, as those of each program share a process. There is no answer if one of those dies.
    fn run(&self, candidate: &[EditId], ids: &[TestId]) -> Result<Option<Vec<TestId>>> {
        self.run_within(candidate, ids, Allowance::Part(1))
    }

    fn run_within(
        &self,
        candidate: &[EditId],
        ids: &[TestId],
        allowance: Allowance,
    ) -> Result<Option<Vec<TestId>>> {
        let edits = &Vec::from_iter(candidate.iter().map(|it| it.switch()));
        let mut ids = ids.to_vec();
        ids.sort_by_key(|&id| self.tests[id].program);
        let mut failed = Vec::new();
        for ids in ids.chunk_by(|&a, &b| self.tests[a].program == self.tests[b].program) {
            let tests = || ids.iter().map(|&id| &self.tests[id]);
            let Some(program) = self.build.program(self.tests[ids[0]].program) else { continue };
            let time = |it: &Test| {
                if it.role.passes_now() {
                    it.time * SLOWDOWN
                } else {
                    it.time.min(Duration::from_secs(1))
                }
            };
            let steps = tests().flat_map(|it| it.most_steps).fold(0, u64::saturating_add);
            let (most_steps, more_time) = match allowance {
                Allowance::Part(parts) => (steps / parts, Duration::ZERO),
                Allowance::Reprieve => (u64::MAX, REPRIEVE),
            };
            let switches = Switches {
                edits,
                most_steps,
                timeout: Duration::from_secs(HANG_SECONDS) + more_time + tests().map(time).sum(),
            };
            let paths = Vec::from_iter(tests().map(|it| it.path.as_str()));
            let Some(results) = program.results(&paths, &switches)? else { return Ok(None) };
            failed.extend(ids.iter().zip(results).filter(|(_, passes)| !passes).map(|(id, _)| id));
        }
        Ok(Some(failed))
    }
}
