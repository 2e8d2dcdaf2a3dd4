//! Compiles the new tests against the real, uninstrumented crate, and runs them.
//!
//! Only what passes is written. A case that does not is left out, and the rest are compiled and
//! run again, so the tests that are written are exactly the ones that passed.

mod compile;
mod variants;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use sbst_search::{TargetId, Value};

use super::layout::{Draft, Layout, TestFile};
use crate::analysis::Secrets;
use crate::execute::TestProgram;
use crate::model::{Outcome, RunSetup, Suite, TestCase};
use crate::project::Project;
use crate::util;
use variants::Variants;
use verdict::{Verdict, blame, judge, tests_of};

/// Each pass that is not the last changes or removes a case, and few passes find anything new.
const MOST_PASSES: usize = 16;
const PANICS_WITH_A_STATIC: &str = "it panics, and uses a static that other tests share";

pub struct Verifier<'a> {
    pub project: &'a Project,
    pub layout: &'a Layout<'a>,
    pub setup: &'a RunSetup,
    pub secrets: &'a Secrets,
    pub jobs: usize,
}

impl Verifier<'_> {
    /// Leaves the cases that pass in the suite, in the order of the files that it returns.
    pub fn verify(&self, suite: &mut Suite) -> Result<Vec<TestFile>> {
        let is_public = |case: &TestCase| self.layout.targets[case.target.0].call.home.is_none();
        let mut cases = Vec::new();
        for mut case in std::mem::take(&mut suite.cases) {
            // Only the new tests are run together below, so a test that shares state must not meet
            // any others.
            let has_neighbours = !is_public(&case)
                || self.layout.is_shared
                || !self.layout.generated.files.is_empty();
            let inventory = self.layout.targets[case.target.0].inventory;
            case.runs_apart =
                has_neighbours && !case.is_ignored() && inventory.shares_state(&case.covered);
            match case.runs_apart && case.failure().is_some() {
                true => suite.left_out.push(case.left_out(PANICS_WITH_A_STATIC.into())),
                false => cases.push(case),
            }
        }
        let variants = if cases.is_empty() { Variants::default() } else { self.variants()? };
        let (public, private) = cases.into_iter().partition(is_public);
        Ok([
            self.verify_together(public, true, &variants, suite)?,
            self.verify_together(private, false, &variants, suite)?,
        ]
        .concat())
    }

    /// Verifies cases that are compiled into one program.
    fn verify_together(
        &self,
        mut cases: Vec<TestCase>,
        is_public: bool,
        variants: &Variants,
        suite: &mut Suite,
    ) -> Result<Vec<TestFile>> {
        if cases.is_empty() {
            return Ok(Vec::new());
        }
        let mut deprecated = BTreeSet::new();
        // Confirming a hang takes seconds, so it is done once.
        let mut confirmed: Vec<(TargetId, Value)> = Vec::new();
        let compiler = compile::Compiler::new(self.project, self.layout, is_public)?;
        for _ in 0..MOST_PASSES {
            if cases.is_empty() {
                return Ok(Vec::new());
            }
            let draft = self.layout.draft(&cases, &deprecated)?;
            let verdicts = match compiler.compile(&draft)? {
                Ok(program) => self.run(
                    &TestProgram::new(program, self.setup)?,
                    &draft,
                    &cases,
                    &mut confirmed,
                )?,
                Err(verdicts) => verdicts,
            };
            let verdicts = match verdicts.is_empty() {
                true => self.run_variants(variants, &compiler, &draft, &cases)?,
                false => verdicts,
            };
            if verdicts.is_empty() {
                suite.cases.extend(cases);
                return Ok(draft.files);
            }
            for (at, verdict) in verdicts.into_iter().rev() {
                match verdict {
                    Verdict::Correct(failure) => cases[at].outcome = Outcome::Failed(failure),
                    Verdict::Uncheck(remark) => cases[at].uncheck(remark),
                    Verdict::DebugOnly => cases[at].is_debug_only = true,
                    Verdict::Allow(lints) => cases[at].lints.extend(lints),
                    Verdict::AllowDeprecated => drop(deprecated.insert(cases[at].target)),
                    Verdict::Retry(_) if !cases[at].is_cautious => cases[at].is_cautious = true,
                    Verdict::Drop(reason) | Verdict::Retry(reason) => {
                        suite.left_out.push(cases.remove(at).left_out(reason))
                    }
                }
            }
        }
        bail!("the generated tests keep failing in new ways, so nothing was written")
    }

    /// Runs each test in a process of its own, and then the ones that pass in one process.
    fn run(
        &self,
        program: &TestProgram,
        draft: &Draft,
        cases: &[TestCase],
        confirmed: &mut Vec<(TargetId, Value)>,
    ) -> Result<BTreeMap<usize, Verdict>> {
        let mut tests = tests_of(draft);
        let is_confirmed = |case: &TestCase| {
            confirmed.iter().any(|(target, input)| *target == case.target && *input == case.input)
        };
        let pending: Vec<_> =
            tests.iter().filter(|(_, members)| !is_confirmed(&cases[members[0]])).collect();
        let ran = util::in_parallel(&mut vec![(); self.jobs], pending, |(), (path, members)| {
            Ok((members, program.alone(path, 1)?.0))
        });
        let mut verdicts = BTreeMap::new();
        for (members, ran) in ran.into_iter().collect::<Result<Vec<_>>>()? {
            let first = &cases[members[0]];
            match judge(first, ran) {
                Some(verdict) => blame(members, verdict, &mut verdicts),
                None if first.is_reproduction() => {
                    confirmed.push((first.target, first.input.clone()))
                }
                None => {}
            }
        }
        tests.retain(|_, members| {
            !verdicts.contains_key(&members[0])
                && !cases[members[0]].is_ignored()
                && !cases[members[0]].runs_apart
        });
        let passing: Vec<_> = tests.keys().copied().collect();
        for failed in program.together(&passing)? {
            blame(
                &tests[passing[failed]],
                Verdict::Drop("it depends on which tests ran before it".into()),
                &mut verdicts,
            );
        }
        Ok(verdicts)
    }
}
