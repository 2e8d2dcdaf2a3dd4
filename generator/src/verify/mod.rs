//! Stage 8: compiles the new tests against the real, uninstrumented crate, and runs them.
//!
//! Only what passes is written. A case that does not is left out, and the rest are compiled and
//! run again, so the tests that are written are exactly the ones that passed.

mod compile;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use sbst_search::{TargetId, Value};

use crate::execute::{Failure, FailureKind, Outcome, Setting};
use crate::libtest::{Ran, TestProgram};
use crate::output::{Draft, Layout, TestFile};
use crate::project::Project;
use crate::suite::{Case, Suite};

/// Each pass that is not the last changes or removes a case, and few passes find anything new.
const MOST_PASSES: usize = 16;

/// What must happen to a case that is not yet right.
enum Verdict {
    Drop(String),
    /// It is dropped only if it was already written in the cautious way.
    Retry(String),
    /// On the real build it fails in another way than it did with probes.
    Correct(Failure),
    Allow(Vec<String>),
    AllowDeprecated,
}

pub struct Verifier<'a> {
    pub project: &'a Project,
    pub layout: &'a Layout<'a>,
    pub setting: &'a Setting,
    pub jobs: usize,
}

impl Verifier<'_> {
    /// Leaves the cases that pass in the suite, in the order of the files that it returns.
    pub fn verify(&self, suite: &mut Suite) -> Result<Vec<TestFile>> {
        let is_public = |case: &Case| self.layout.subjects[case.target.0].call.home.is_none();
        let (public, private) = std::mem::take(&mut suite.cases).into_iter().partition(is_public);
        Ok([
            self.verify_together(public, true, suite)?,
            self.verify_together(private, false, suite)?,
        ]
        .concat())
    }

    /// Verifies cases that are compiled into one program.
    fn verify_together(
        &self,
        mut cases: Vec<Case>,
        is_public: bool,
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
                    &TestProgram::new(program, self.setting)?,
                    &draft,
                    &cases,
                    &mut confirmed,
                )?,
                Err(verdicts) => verdicts,
            };
            if verdicts.is_empty() {
                suite.cases.extend(cases);
                return Ok(draft.files);
            }
            for (at, verdict) in verdicts.into_iter().rev() {
                match verdict {
                    Verdict::Correct(failure) => cases[at].outcome = Outcome::Failed(failure),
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
        cases: &[Case],
        confirmed: &mut Vec<(TargetId, Value)>,
    ) -> Result<BTreeMap<usize, Verdict>> {
        let mut tests: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (at, path) in draft.files.iter().flat_map(|file| &file.test_paths).enumerate() {
            tests.entry(path).or_default().push(at);
        }
        let is_confirmed = |case: &Case| {
            confirmed.iter().any(|(target, input)| *target == case.target && *input == case.input)
        };
        let pending: Vec<_> =
            tests.iter().filter(|(_, members)| !is_confirmed(&cases[members[0]])).collect();
        let ran =
            crate::util::in_parallel(&mut vec![(); self.jobs], pending, |(), (path, members)| {
                Ok((members, program.alone(path, 1)?.0))
            });
        let mut verdicts = BTreeMap::new();
        // Which of a test's cases is at fault shows once each has a test of its own.
        let blame = |members: &[usize], verdict, verdicts: &mut BTreeMap<_, _>| match members {
            [only] => drop(verdicts.insert(*only, verdict)),
            _ => verdicts.extend(members.iter().map(|&at| (at, Verdict::Retry(String::new())))),
        };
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
            !verdicts.contains_key(&members[0]) && !cases[members[0]].is_ignored()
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

/// A reproduction must fail as it was found to, and any other test must pass.
fn judge(case: &Case, ran: Ran) -> Option<Verdict> {
    let drop = |reason: &str| Some(Verdict::Drop(reason.into()));
    match (case.failure(), ran) {
        (_, Ran::Refused) => drop("as a test, it tries something that the sandbox forbids"),
        (_, Ran::Passed) if !case.is_reproduction() => None,
        (Some(Failure { kind: FailureKind::Hang, .. }), Ran::Passed) => {
            drop("it returns, but needs more than --max-steps or --timeout allow")
        }
        (_, Ran::Passed) => drop("it fails only with probes"),
        (Some(expected), Ran::Failed(real)) if case.is_reproduction() => match real.kind {
            kind if kind == expected.kind.as_a_test() => None,
            FailureKind::Panic => drop("it fails in another way without probes"),
            _ => Some(Verdict::Correct(real)),
        },
        (Some(expected), Ran::Failed(real))
            if expected.message.is_some() && real.kind == FailureKind::Panic =>
        {
            Some(Verdict::Correct(Failure { message: None, ..expected.clone() }))
        }
        (_, Ran::Failed(real)) if real.kind == FailureKind::Panic => {
            drop("its result is different in a real test")
        }
        (_, Ran::Failed(real)) => drop(&format!("as a test, {}", real.message.unwrap_or_default())),
    }
}
